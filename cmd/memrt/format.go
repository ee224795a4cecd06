package main

import (
	"fmt"
	"strings"
	"time"

	"github.com/memrt/memrt/runtime"
)

const day = 24 * time.Hour

// count writes a number with its noun, such as "1 event" or "2 events".
func count[N int | uint64](n N, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	if stem, ok := strings.CutSuffix(noun, "ry"); ok {
		noun = stem + "rie"
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

func byteSize(n uint64) string {
	switch {
	case n >= 1<<30:
		return fmt.Sprintf("%.1f GiB", float64(n)/(1<<30))
	case n >= 1<<20:
		return fmt.Sprintf("%.1f MiB", float64(n)/(1<<20))
	case n >= 1<<10:
		return fmt.Sprintf("%.1f KiB", float64(n)/(1<<10))
	default:
		return fmt.Sprintf("%d B", n)
	}
}

// moment writes a time as --since and --until read it.
func moment(t time.Time) string { return t.Local().Format(time.RFC3339) }

// clip cuts text to a number of characters, and marks the cut.
func clip(text string, most int) string {
	if fmt.Sprintf("%.*s", most, text) == text {
		return text
	}
	return fmt.Sprintf("%.*s…", max(most-1, 0), text)
}

// joinOr lists names, or gives a word for none.
func joinOr(names []string, none string) string {
	if len(names) == 0 {
		return none
	}
	return strings.Join(names, ", ")
}

// about makes sure that a remark names its plugin.
func about(plugin, remark string) string {
	if strings.HasPrefix(remark, plugin+" ") {
		return remark
	}
	return plugin + ": " + remark
}

func health(status runtime.Health) styled {
	switch status {
	case runtime.OK:
		return good(string(status))
	case runtime.Partial:
		return caution(string(status))
	default:
		return bad(string(status))
	}
}

// shortAge writes an age in its largest whole unit.
func shortAge(age time.Duration) string {
	switch {
	case age <= -time.Minute:
		return "future"
	case age < time.Minute:
		return fmt.Sprintf("%ds", max(age, 0)/time.Second)
	case age < time.Hour:
		return fmt.Sprintf("%dm", age/time.Minute)
	case age < 2*day:
		return fmt.Sprintf("%dh", age/time.Hour)
	default:
		return fmt.Sprintf("%dd", age/day)
	}
}

// howLongAgo gives an age in the largest unit that it has two of.
func howLongAgo(age time.Duration) string {
	for _, unit := range []struct {
		name   string
		length time.Duration
	}{{"year", 365 * day}, {"month", 30 * day}, {"day", day}, {"hour", time.Hour}, {"minute", time.Minute}} {
		if n := int(age / unit.length); n >= 2 {
			return count(n, unit.name) + " ago"
		} else if n <= -2 {
			return "dated " + count(-n, unit.name) + " ahead"
		}
	}
	return "just now"
}
