package contracts

import (
	"context"
	"fmt"
	"slices"

	"github.com/memrt/memrt/runtime"
)

// variation is a run that must give the usual answers.
type variation struct {
	check      string
	conditions runtime.Conditions
	// when completes "changes ...".
	when string
}

var stabilityRemedies = map[string]string{
	checkSeed:      "Sort what comes out of a map, and use no random numbers.",
	checkBatch:     "Keep no state that depends on where a call begins or ends, and do not read the clock.",
	checkRestore:   "Keep no state that depends on where a call begins or ends.",
	checkTables:    tablesRemedy,
	checkSegments:  segmentsRemedy,
	checkRejection: "A handler that returns an error must have changed nothing: check first, then write.",
}

const variesReason = "answers already vary for another reason"

// variations are in order of blame: chance would also show in every later one.
func (s *suite) variations(ctx context.Context) ([]variation, error) {
	// Go walks a map of two keys in the other order one time in eight, so it
	// takes many seeds. A long log makes larger maps, and each run costs more.
	const fewEvents, manySeeds, fewSeeds = 2000, 24, 4
	seeds := uint64(manySeeds)
	if s.base.Folded > fewEvents {
		seeds = fewSeeds
	}
	var all []variation
	for seed := range seeds {
		all = append(all, variation{checkSeed, runtime.Conditions{Seed: seed + 1}, "with the random seed"})
	}
	if s.hasTables() {
		all = append(all, s.tableVariations()...)
	} else {
		all = append(all, variation{checkBatch, runtime.Conditions{BatchEvents: 1}, "when events come 1 to a batch"})
	}
	all = append(all, variation{checkBatch, runtime.Conditions{BatchEvents: 3}, "when events come 3 to a batch"})
	restored, err := s.restoreVariations(ctx)
	all = append(all, restored...)
	var rejected []uint64
	for _, letter := range s.base.DeadLetters {
		if letter.Kind == "rejected" {
			rejected = append(rejected, letter.Offset)
		}
	}
	if len(rejected) > 0 {
		all = append(all, variation{checkRejection, runtime.Conditions{Withhold: rejected}, "when the events that it rejected are left out"})
	} else {
		s.report.skip(checkRejection, "no event was rejected")
	}
	return all, err
}

func (s *suite) restoreVariations(ctx context.Context) ([]variation, error) {
	switch {
	case s.hasTables():
		return nil, nil
	case s.binder.Manifest.Segments:
		return s.segmentVariations(ctx)
	default:
		return []variation{{checkRestore, runtime.Conditions{RestoreAfter: spread(s.foldedOffsets(), 3)}, "after a checkpoint and restore"}}, nil
	}
}

// foldedOffsets lists the events that go to the plugin, but for those that it rejects.
func (s *suite) foldedOffsets() (folded []uint64) {
	for _, e := range s.events {
		if s.binder.Match(e.Type) != nil && s.dead[e.Offset].Kind != "rejected" {
			folded = append(folded, e.Offset)
		}
	}
	return folded
}

// checkStability runs the plugin in the ways that replicas differ. Each query
// is reported once, for the first cause.
func (s *suite) checkStability(ctx context.Context) error {
	if len(s.examples) == 0 {
		for _, check := range []string{checkSeed, checkRepeat, checkBatch, checkRestore, checkTables, checkSegments, checkRejection} {
			s.report.skip(check, "there is no example")
		}
		return nil
	}
	variations, err := s.variations(ctx)
	if err != nil {
		return err
	}
	conditions := make([]runtime.Conditions, len(variations))
	for i, v := range variations {
		conditions[i] = v.conditions
		conditions[i].Rows = true
	}
	outcomes, err := s.runAll(ctx, conditions)
	if err != nil {
		return err
	}
	blamed := map[string]string{}
	for i, v := range variations {
		s.compareRun(v, outcomes[i], blamed)
	}
	for i, e := range s.examples {
		differs := func(o runtime.Outcome) bool { return !o.Replies[i].Repeats && !o.Replies[i].Fault }
		if blamed[e.Query] != checkSeed && blamed[e.Query] != checkRepeat && (differs(s.base) || slices.ContainsFunc(outcomes, differs)) {
			blamed[e.Query] = checkRepeat
			s.report.fail(Finding{Check: checkRepeat, Query: e.Query},
				"%s's answer to %s changes when it is asked twice. A query must not change state, read the clock or depend on map order.", s.name, e)
		}
	}
	return nil
}

// compareRun reports what a variation changed. blamed holds the check that has
// failed for each query, and under "" for the rows and the dead letters.
func (s *suite) compareRun(v variation, outcome runtime.Outcome, blamed map[string]string) {
	report := func(query, change string) {
		if blamed[query] == "" {
			blamed[query] = v.check
			s.report.fail(Finding{Check: v.check, Query: query}, "%s. Replicas would disagree. %s", change, stabilityRemedies[v.check])
		} else if blamed[query] != v.check {
			s.report.skip(v.check, variesReason)
		}
	}
	for i, e := range s.examples {
		if d, differs := firstDifference(s.base.Replies[i], outcome.Replies[i]); differs && !s.base.Replies[i].Fault {
			report(e.Query, fmt.Sprintf("%s's answer to %s changes %s: %s", s.name, e, v.when, d))
		}
	}
	if len(blamed) > 0 {
		return
	}
	for _, letter := range outcome.DeadLetters {
		if _, usual := s.dead[letter.Offset]; !usual {
			report("", fmt.Sprintf("Whether %s can fold %s changes %s: %s", s.name, s.input.place(letter.EventID), v.when, brief(letter.Reason, 300)))
			return
		}
	}
	if change := firstRowChange(s.base.Rows, outcome.Rows); change != "" {
		report("", fmt.Sprintf("%s's rows change %s: %s", s.name, v.when, change))
	}
}
