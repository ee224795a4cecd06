package runtime

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/recall"
)

const (
	// importanceStep is what each point of importance below 10 takes from a score.
	importanceStep = 0.04
	// landmarkShare is what is left to a file's or a concept's node, whose bare
	// name matches well and says nothing.
	landmarkShare = 0.5
)

// weighCaptured is the last step of a search. It leaves one candidate for each
// captured tool call, and puts what matters in a session before what is routine.
func (q *search) weighCaptured(ctx context.Context) error {
	tenant := q.allow.point.Tenant
	if count, err := q.log.CountTypes(ctx, tenant, typeShaped); err != nil || count == 0 {
		return err
	}
	weights := map[uint64]float64{}
	for _, offset := range slices.Sorted(maps.Keys(q.candidates)) {
		e, err := q.log.ByOffset(ctx, tenant, offset)
		if id := shapedID(&e); err == nil && id != "" {
			if e, err = q.log.ByID(ctx, tenant, id); err == nil {
				q.keepOne(q.candidates[offset], &e)
			}
		}
		if err != nil && !errors.Is(err, ErrNotFound) {
			return err
		}
		if step, ok := stepOf(&e); ok {
			weights[offset] = 1 - importanceStep*float64(10-min(max(step.Importance, 1), 10))
			weights[e.Offset] = weights[offset]
		} else if isLandmark(&e) {
			weights[offset] = landmarkShare
		}
	}
	for offset, weight := range weights {
		if c := q.candidates[offset]; c != nil {
			c.Score *= weight
			for signal := range c.Shares {
				c.Shares[signal] *= weight
			}
		}
	}
	return nil
}

// keepOne keeps the better of a call's two scores. It goes to the shaped event,
// unless the question's words are only in the raw output.
func (q *search) keepOne(raw *recall.Candidate, shapedEvent *event.Event) {
	// clearly is how much better raw output must match to be shown in place of its shape.
	const clearly = 2
	shaped := q.candidates[shapedEvent.Offset]
	if !q.allow.offsets.Contains(shapedEvent.Offset) {
		// Either it was retracted, and its output goes with it, or the request asks for raw output.
		if len(q.request.Types) == 0 {
			delete(q.candidates, raw.Offset)
		}
		return
	}
	if shaped == nil {
		shaped = &recall.Candidate{Scored: recall.Scored{Offset: shapedEvent.Offset}}
	}
	kept, dropped := shaped, raw
	if raw.Shares[keywordPlugin] > clearly*shaped.Shares[keywordPlugin] {
		kept, dropped = raw, shaped
	}
	if dropped.Score > kept.Score {
		kept.Score, kept.Shares = dropped.Score, dropped.Shares
	}
	delete(q.candidates, dropped.Offset)
	q.candidates[kept.Offset] = kept
}
