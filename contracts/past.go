package contracts

import (
	"context"
	"slices"

	"github.com/memrt/memrt/runtime"
)

// checkPast holds each query that takes an as-of offset to a run that stopped there.
func (s *suite) checkPast(ctx context.Context) error {
	asked := slices.DeleteFunc(slices.Clone(s.examples), func(e example) bool { return !s.binder.Manifest.Query(e.Query).AsOf })
	switch {
	case len(asked) == 0:
		s.report.skip(checkAsOf, "no such query has an example")
		return nil
	case s.report.has(Failed, checkSeed, checkRepeat, checkBatch, checkRestore, checkSegments):
		s.report.skip(checkAsOf, variesReason)
		return nil
	}
	var questions []runtime.Question
	for _, e := range asked {
		questions = append(questions, e.Question)
	}
	const moments = 8
	folded := s.foldedOffsets()
	var conditions []runtime.Conditions
	for i, offset := range spread(folded, moments) {
		later := folded[slices.Index(folded, offset)+1:]
		present := runtime.Conditions{Questions: questions, AsOf: offset}
		if s.binder.Manifest.Segments && i%2 == 1 {
			present.RestoreAfter = spread(folded, 3) // What was loaded must know its past too.
		}
		conditions = append(conditions, present, runtime.Conditions{Questions: questions, Withhold: later})
	}
	outcomes, err := s.runAll(ctx, conditions)
	if err != nil {
		return err
	}
	failed := map[string]bool{}
	for run := 0; run < len(outcomes); run += 2 {
		for i, e := range asked {
			if d, differs := firstDifference(outcomes[run+1].Replies[i], outcomes[run].Replies[i]); differs && !failed[e.Query] {
				failed[e.Query] = true
				s.report.fail(Finding{Check: checkAsOf, Query: e.Query},
					"%s's answer to %s as of offset %d is not the one that it gave then: %s. Leave out all that later events added, and bring back "+
						"what they removed. Or take the as-of argument away (sdk.AsOf in Go), and memrt replays the past.", s.name, e, conditions[run].AsOf, d)
			}
		}
	}
	return nil
}
