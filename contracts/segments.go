package contracts

import (
	"context"
	"errors"

	"github.com/memrt/memrt/runtime"
)

const segmentsRemedy = "A segment must hold all that its range added or removed, and loading it must add to what came before, as folding the range would."

// segmentVariations seal and load at a few places, which leaves a tail of events, and at many,
// the last event among them. It reports a plugin that fails outright to do so, and then returns none.
func (s *suite) segmentVariations(ctx context.Context) ([]variation, error) {
	const when = "when its state is sealed into segments and loaded again"
	folded := s.foldedOffsets()
	variations := []variation{
		{checkSegments, runtime.Conditions{RestoreAfter: spread(folded[:len(folded)*3/4], 3)}, when},
		{checkSegments, runtime.Conditions{RestoreAfter: spread(folded, 12)}, when},
	}
	for _, v := range variations {
		_, err := s.trial.Run(ctx, v.conditions)
		if failure, ok := errors.AsType[*runtime.RestoreError](err); ok {
			s.report.fail(Finding{Check: checkSegments}, "%s cannot seal its state and load it again: %s %s", s.name, sentence(failure.Err.Error()), segmentsRemedy)
			return nil, nil
		} else if err != nil {
			return nil, err
		}
	}
	return variations, nil
}
