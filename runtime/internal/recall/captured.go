package recall

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/captured"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/rank"
	"github.com/memrt/memrt/sdk/abi"
)

const (
	// importanceStep is what each point of importance below 10 takes from a score.
	importanceStep = 0.04
	// landmarkShare is what is left to a file's or a concept's node, whose bare
	// name matches well and says nothing.
	landmarkShare = 0.5
)

// WeighCaptured is the last step of a search. It leaves one candidate for each
// captured tool call, and puts what matters in a session before what is routine.
func (q *Search) WeighCaptured(ctx context.Context) error {
	tenant := q.Allowed.Point.Tenant
	if count, err := q.Log.CountTypes(ctx, tenant, captured.TypeShaped); err != nil || count == 0 {
		return err
	}
	weights := map[uint64]float64{}
	for _, offset := range slices.Sorted(maps.Keys(q.Candidates)) {
		e, err := q.Log.ByOffset(ctx, tenant, offset)
		if id := captured.ShapedID(&e); err == nil && id != "" {
			if e, err = q.Log.ByID(ctx, tenant, id); err == nil {
				q.keepOne(q.Candidates[offset], &e)
			}
		}
		if err != nil && !errors.Is(err, fault.ErrNotFound) {
			return err
		}
		if step, ok := captured.StepOf(&e); ok {
			weights[offset] = 1 - importanceStep*float64(10-min(max(step.Importance, 1), 10))
			weights[e.Offset] = weights[offset]
		} else if captured.IsLandmark(&e) {
			weights[offset] = landmarkShare
		}
	}
	for offset, weight := range weights {
		if c := q.Candidates[offset]; c != nil {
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
func (q *Search) keepOne(raw *rank.Candidate, shapedEvent *event.Event) {
	// clearly is how much better raw output must match to be shown in place of its shape.
	const clearly = 2
	shaped := q.Candidates[shapedEvent.Offset]
	if !q.Allowed.Offsets.Contains(shapedEvent.Offset) {
		// Either it was retracted, and its output goes with it, or the request asks for raw output.
		if len(q.Request.Types) == 0 {
			delete(q.Candidates, raw.Offset)
		}
		return
	}
	if shaped == nil {
		shaped = &rank.Candidate{Scored: rank.Scored{Offset: shapedEvent.Offset}}
	}
	kept, dropped := shaped, raw
	if keywords := q.Assigned.Holders[abi.RoleKeywords]; raw.Shares[keywords] > clearly*shaped.Shares[keywords] {
		kept, dropped = raw, shaped
	}
	if dropped.Score > kept.Score {
		kept.Score, kept.Shares = dropped.Score, dropped.Shares
	}
	delete(q.Candidates, dropped.Offset)
	q.Candidates[kept.Offset] = kept
}
