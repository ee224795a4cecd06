package measure

import (
	"fmt"
	"strings"
	"time"
)

// Row compares one figure of memrt's with a peer's.
type Row struct {
	Work, Peer         string
	Figure, PeerFigure float64
	Unit               Unit
	Target             Target
	// Check says how the results compare. Worse means that memrt's fall short,
	// which misses the target at any speed.
	Check string
	Worse bool
}

// Unit writes a figure.
type Unit func(float64) string

// Seconds is the unit of a time.
func Seconds(seconds float64) string {
	digit := time.Nanosecond
	for seconds >= 1000*digit.Seconds() {
		digit *= 10
	}
	return time.Duration(seconds * 1e9).Round(digit).String()
}

// PerSecond is the unit of a rate.
func PerSecond(things string) Unit {
	return func(rate float64) string { return fmt.Sprintf("%.0f %s/s", rate, things) }
}

// Bytes is the unit of a size.
func Bytes(bytes float64) string { return fmt.Sprintf("%.0f MiB", bytes/(1<<20)) }

// Target bounds the ratio of memrt's figure to the peer's, or the figure itself.
// With the zero Target, a row only reports.
type Target struct {
	bound                      float64
	atMost, inverted, absolute bool
}

// Within is the target of a cost that has no peer, in the row's own unit.
func Within(limit float64) Target { return Target{bound: limit, atMost: true, absolute: true} }

// AtLeast is the target of a rate.
func AtLeast(ratio float64) Target { return Target{bound: ratio} }

// AtMost is the target of a cost.
func AtMost(ratio float64) Target { return Target{bound: ratio, atMost: true} }

// Faster is the target of a time that must go so many times into the peer's.
func Faster(times float64) Target { return Target{bound: times, inverted: true} }

func (r Row) ratio() float64 {
	if r.Target.absolute {
		return r.Figure
	}
	if r.Target.inverted {
		return r.PeerFigure / r.Figure
	}
	return r.Figure / r.PeerFigure
}

func (r Row) met() bool {
	if r.Target.atMost {
		return !r.Worse && r.ratio() <= r.Target.bound
	}
	return !r.Worse && r.ratio() >= r.Target.bound
}

// String returns the row's line of the table.
func (r Row) String() string {
	if r.Target == (Target{}) {
		return fmt.Sprintf("| %s | %s | %s | %s | %.2f× | | |", r.Work, r.Unit(r.Figure), r.Peer, r.Unit(r.PeerFigure), r.ratio())
	}
	sign, times, verdict := "≥", "×", "**MISSED**"
	if r.Target.atMost {
		sign = "≤"
	}
	if r.Target.inverted {
		times = "× as fast"
	}
	if r.met() {
		verdict = "met"
	}
	if r.Target.absolute {
		return fmt.Sprintf("| %s | %s | | | | %s %s | %s |", r.Work, r.Unit(r.Figure), sign, r.Unit(r.Target.bound), verdict)
	}
	return fmt.Sprintf("| %s | %s | %s | %s | %.2f%s | %s %g× | %s |",
		r.Work, r.Unit(r.Figure), r.Peer, r.Unit(r.PeerFigure), r.ratio(), times, sign, r.Target.bound, verdict)
}

// Table returns the rows in Markdown, with their checks below.
func Table(rows []Row) string {
	var table, checks strings.Builder
	table.WriteString("| Work | memrt | Peer | Peer's figure | Ratio | Target | Result |\n|---|--:|---|--:|--:|--:|---|\n")
	for _, r := range rows {
		fmt.Fprintln(&table, r)
		if r.Check != "" {
			fmt.Fprintf(&checks, "- %s: %s.\n", r.Work, r.Check)
		}
	}
	return table.String() + "\n" + checks.String()
}
