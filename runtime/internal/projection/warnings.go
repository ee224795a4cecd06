package projection

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/memrt/memrt/internal/bind"
	"github.com/memrt/memrt/internal/drift"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/sdk/abi"
)

// ofFields finds the declared fields that have stopped arriving, or never did.
// An optional field can drift this way with no dead letter to show for it.
func (w watch) ofFields(ctx context.Context, state *State) (found []Drift, warnings []string, _ error) {
	for i, read := range w.plugin.Reads {
		// "*" spans every writer, so its mix of fields means nothing.
		if read.EventType == "*" {
			continue
		}
		tally := &state.Tallies[i]
		if read.Wildcard && read.Rare == "" && state.Passed == 0 && tally.Fit.stopped(tally.Events) {
			warnings = append(warnings, fmt.Sprintf("the last %d events of %s did not fit the declaration and were passed over",
				tally.Events-tally.Fit.Last, read.EventType))
		}
		for _, j := range absentFields(read, tally) {
			path := read.Fields[j].Path
			moved, err := w.movedTo(ctx, read, path, state.Offset)
			if err != nil {
				return nil, nil, err
			}
			message := absence(read, tally, j)
			if moved != "" {
				message += fmt.Sprintf(". Is it now %q?", drift.Display(moved))
			}
			// A field that never came may just be rare. So may one that stops in memrt's own types, which
			// each caller fills in as it likes, or under a prefix, where the mix of types changes.
			if moved == "" && (tally.Fields[j].Count == 0 || bind.IsOwnType(read.EventType) || len(state.met(i)) > 1) {
				warnings = append(warnings, message)
			} else {
				found = append(found, Drift{Key: digest(fmt.Sprintf("absent %q %q", read.EventType, path)), EventType: read.EventType, Field: path, Message: message})
			}
		}
	}
	return found, warnings, nil
}

// absentFields returns the outermost of the fields whose absence is too long to be chance.
func absentFields(read *bind.Read, tally *Tally) (absent []int) {
	quiet := make([]bool, len(tally.Fields))
	for i, streak := range tally.Fields {
		field := read.Fields[i]
		quiet[i] = field.Schema.Rare != "" || field.Path == abi.PartStamp || field.Parent >= 0 && quiet[field.Parent]
		if !quiet[i] && streak.stopped(tally.Fit.Count) {
			quiet[i], absent = true, append(absent, i)
		}
	}
	return absent
}

func absence(read *bind.Read, tally *Tally, field int) string {
	streak, path := tally.Fields[field], drift.Display(read.Fields[field].Path)
	if streak.Count == 0 {
		return fmt.Sprintf("%q has never arrived, in %d events of %s", path, tally.Fit.Count, read.EventType)
	}
	return fmt.Sprintf("%q has stopped arriving: the last %d events of %s lack it, after %d of %d had it",
		path, tally.Fit.Count-streak.Last, read.EventType, streak.Count, streak.Last)
}

// movedTo returns a path like an absent one that the latest events have and the plugin does not read, or "".
func (w watch) movedTo(ctx context.Context, read *bind.Read, path string, through uint64) (string, error) {
	const surveyed, surveyedBytes = 20, 1 << 20
	latest, sizeBytes := new(drift.Survey), 0
	for e, err := range w.log.Read(ctx, w.tenant, log.Filter{Types: []string{read.EventType}, Through: through, Reverse: true}) {
		if err != nil {
			return "", err
		}
		latest.Add(e.Payload, e.Metadata)
		sizeBytes += e.Size()
		if latest.Events() == surveyed || sizeBytes > surveyedBytes {
			break
		}
	}
	near := latest.Respelt(path)
	isRead := slices.ContainsFunc(read.Fields, func(f bind.Field) bool {
		return f.Path == near || len(f.Schema.Properties) == 0 && strings.HasPrefix(near, f.Path+".")
	})
	if isRead {
		return "", nil
	}
	return near, nil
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
