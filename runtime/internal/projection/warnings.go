package projection

import (
	"fmt"
	"math"
	"strings"

	"github.com/memrt/memrt/internal/bind"
	"github.com/memrt/memrt/sdk/abi"
)

// warnings names the declared fields that have stopped arriving, or never did.
// An optional field can drift this way with no dead letter to show for it.
func warnings(binder *bind.Binder, state *State) []string {
	var found []string
	for i, read := range binder.Reads {
		// "*" spans every writer, so its mix of fields means nothing.
		if read.EventType == "*" {
			continue
		}
		tally := &state.Tallies[i]
		if read.Wildcard && read.Rare == "" && tally.Fit.stopped(tally.Events) {
			found = append(found, fmt.Sprintf("the last %d events of %s did not fit the declaration and were passed over",
				tally.Events-tally.Fit.Last, read.EventType))
		}
		found = append(found, fieldWarnings(read, tally)...)
	}
	return found
}

func fieldWarnings(read *bind.Read, tally *Tally) []string {
	var found []string
	quiet := make([]bool, len(read.Fields))
	for i, field := range read.Fields {
		streak, path := tally.Fields[i], strings.TrimPrefix(field.Path, "payload.")
		quiet[i] = field.Schema.Rare != "" || field.Path == abi.PartStamp || field.Parent >= 0 && quiet[field.Parent]
		if quiet[i] || !streak.stopped(tally.Fit.Count) {
			continue
		}
		quiet[i] = true
		if streak.Count == 0 {
			found = append(found, fmt.Sprintf("%q has never arrived, in %d events of %s", path, tally.Fit.Count, read.EventType))
		} else {
			found = append(found, fmt.Sprintf("%q has stopped arriving: the last %d events of %s lack it, after %d of %d had it",
				path, tally.Fit.Count-streak.Last, read.EventType, streak.Count, streak.Last))
		}
	}
	return found
}

// stopped reports whether the gap at the end of a series is too long to be
// chance, given how often the thing came before.
func (s Streak) stopped(length uint64) bool {
	const shortestGap, gapIfNeverSeen, chance = 5, 20, 1e-4
	gap := length - s.Last
	if s.Count == 0 {
		return gap >= gapIfNeverSeen
	}
	rate := float64(s.Count) / float64(s.Last+1)
	return gap >= shortestGap && math.Pow(1-rate, float64(gap)) < chance
}
