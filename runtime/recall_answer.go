package runtime

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/tokens"
)

// answer takes the best candidates, while they fit the limit and the budget.
func (q *search) answer(ctx context.Context) (result Recalled, err error) {
	if err := q.order(ctx); err != nil {
		return result, err
	}
	if q.request.Rerank {
		if err := q.rerank(ctx); err != nil {
			return result, err
		}
	}
	hits, err := q.leading(ctx, q.limit())
	if err != nil {
		return result, err
	}
	result = Recalled{Hits: []Hit{}, Arms: q.arms, Offset: q.allow.point.Offset}
	for _, hit := range hits {
		if !result.pack(hit, q.request.MaxTokens) {
			q.cuts[hit.Offset] = CutByBudget
		}
	}
	for _, c := range q.ranked[len(hits):] {
		q.cuts[c.Offset] = CutByLimit
	}
	if q.request.IncludeHidden {
		if result.Hits, err = q.markHidden(ctx, result.Hits); err != nil {
			return Recalled{}, err
		}
	}
	if q.request.Explain {
		result.Explanation, err = q.explain(ctx)
	}
	return result, err
}

// order ranks the candidates, with one event for each captured tool call.
func (q *search) order(ctx context.Context) error {
	found := slices.Collect(maps.Keys(q.candidates))
	if err := q.weighCaptured(ctx); err != nil {
		return err
	}
	q.ranked, q.cuts = q.candidates.Best(len(q.candidates)), map[uint64]Cut{}
	for _, offset := range found {
		if q.candidates[offset] == nil {
			q.cuts[offset] = CutAsDuplicate
		}
	}
	return nil
}

func (q *search) limit() int { return cmp.Or(q.request.Limit, defaultHits) }

// leading reads back the first n of the ranked candidates. One that has been
// erased since it was ranked leaves the ranking, and the next takes its place.
func (q *search) leading(ctx context.Context, n int) ([]Hit, error) {
	var hits []Hit
	for i := 0; i < min(n, len(q.ranked)); i = len(hits) {
		hit, err := q.hit(ctx, &q.allow, q.ranked[i], q.request.Query)
		switch {
		case errors.Is(err, ErrNotFound):
			q.ranked = slices.Delete(q.ranked, i, i+1)
		case err != nil:
			return nil, err
		default:
			hits = append(hits, hit)
		}
	}
	return hits, nil
}

// markHidden says of each hit that is no longer live what became of it.
func (q *search) markHidden(ctx context.Context, hits []Hit) ([]Hit, error) {
	t, err := q.trace(ctx, q.allow.point)
	if err != nil {
		return nil, err
	}
	marked := hits[:0]
	for _, hit := range hits {
		e, err := q.log.ByOffset(ctx, q.allow.point.Tenant, hit.Offset)
		if errors.Is(err, ErrNotFound) {
			continue
		} else if err != nil {
			return nil, err
		}
		if e.Type == event.TypeMemoryRetracted {
			hit.Hidden = StateRetracted // Its reason tends to repeat what it withdraws.
		} else if t.hidden(&e) {
			if hit.Hidden, _, err = t.fate(ctx, &e); err != nil {
				return nil, err
			}
		}
		marked = append(marked, hit)
	}
	q.impair(t.coverage)
	return marked, nil
}

// pack adds a hit if it fits the budget.
func (r *Recalled) pack(hit Hit, maxTokens int) bool {
	cost := tokens.Count(hit.Text)
	if maxTokens > 0 && r.Tokens+cost > maxTokens {
		if len(r.Hits) > 0 {
			r.OverBudget++
			return false
		}
		// Part of the best hit is worth more than an empty answer.
		hit.Text, hit.Truncated = tokens.Cut(hit.Text, maxTokens), true
		cost = tokens.Count(hit.Text)
	}
	r.Hits, r.Tokens = append(r.Hits, hit), r.Tokens+cost
	return true
}
