package runtime

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/recall"
)

// mergeRawOutput leaves one candidate for each captured tool call, with the
// better of its two scores. That is the shaped event, unless the question's
// words are only in the raw output.
func (q *search) mergeRawOutput(ctx context.Context) error {
	tenant := q.allow.point.Tenant
	if count, err := q.log.CountTypes(ctx, tenant, typeShaped); err != nil || count == 0 {
		return err
	}
	for _, offset := range slices.Sorted(maps.Keys(q.candidates)) {
		raw := q.candidates[offset]
		if raw == nil {
			continue
		}
		e, err := q.log.ByOffset(ctx, tenant, offset)
		if err == nil && shapedID(&e) == "" {
			continue
		} else if err == nil {
			e, err = q.log.ByID(ctx, tenant, shapedID(&e))
		}
		if errors.Is(err, ErrNotFound) {
			continue
		} else if err != nil {
			return err
		}
		q.keepOne(raw, &e)
	}
	return nil
}

func (q *search) keepOne(raw *recall.Candidate, shapedEvent *event.Event) {
	// clearly is how much better raw output must match to be shown in place of its shape.
	const clearly = 1.5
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
