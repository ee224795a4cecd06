package recall

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/fate"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/projection"
	"github.com/memrt/memrt/runtime/internal/rank"
	"github.com/memrt/memrt/runtime/internal/reads"
	"github.com/memrt/memrt/runtime/internal/tokens"
)

// Answer takes the best candidates, while they fit the limit and the budget.
func (q *Search) Answer(ctx context.Context) (result Recalled, err error) {
	hits, err := q.Leading(ctx, q.Limit())
	if err != nil {
		return result, err
	}
	result = Recalled{Hits: []Hit{}, Arms: q.Arms, Offset: q.Allowed.Point.Offset}
	result.BelowRelevance = q.belowRelevance()
	for _, hit := range hits {
		if !result.pack(hit, q.Request.MaxTokens) {
			q.Cuts[hit.Offset] = CutByBudget
		}
	}
	for _, c := range q.Relevant()[len(hits):] {
		q.Cuts[c.Offset] = CutByLimit
	}
	if q.Request.IncludeHidden {
		if result.Hits, err = q.markHidden(ctx, result.Hits); err != nil {
			return Recalled{}, err
		}
	}
	if q.Request.Explain {
		result.Explanation, err = q.explain(ctx)
	}
	return result, err
}

// Limit is the most hits that the answer has.
func (q *Search) Limit() int { return cmp.Or(q.Request.Limit, defaultHits) }

// belowRelevance counts the candidates that the limit would have had room for, were they relevant.
func (q *Search) belowRelevance() int {
	return max(0, min(q.Limit(), len(q.Ranked))-len(q.Relevant()))
}

// Leading reads back the first n of the relevant candidates. One that has been
// erased since it was ranked leaves the ranking, and the next takes its place.
func (q *Search) Leading(ctx context.Context, n int) ([]Hit, error) {
	var hits []Hit
	for i := 0; i < min(n, len(q.Relevant())); i = len(hits) {
		hit, err := q.Hit(ctx, q.Ranked[i])
		switch {
		case errors.Is(err, fault.ErrNotFound):
			q.Ranked = slices.Delete(q.Ranked, i, i+1)
		case err != nil:
			return nil, err
		default:
			hits = append(hits, hit)
		}
	}
	return hits, nil
}

// markHidden says of each hit that is no longer live what became of it.
func (q *Search) markHidden(ctx context.Context, hits []Hit) ([]Hit, error) {
	t, err := fate.Trace(ctx, q.Reads, q.Allowed.Point)
	if err != nil {
		return nil, err
	}
	marked := hits[:0]
	for _, hit := range hits {
		e, err := q.Log.ByOffset(ctx, q.Allowed.Point.Tenant, hit.Offset)
		if errors.Is(err, fault.ErrNotFound) {
			continue
		} else if err != nil {
			return nil, err
		}
		if e.Type == event.TypeMemoryRetracted {
			hit.Hidden = fate.StateRetracted // Its reason tends to repeat what it withdraws.
		} else if t.Hidden(&e) {
			if hit.Hidden, _, err = t.Fate(ctx, &e); err != nil {
				return nil, err
			}
		}
		marked = append(marked, hit)
	}
	q.impair(t.Coverage)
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

// Reread answers a request with the events that it selected before, less any that have been erased. They have no scores.
func (s *Service) Reread(ctx context.Context, request RecallRequest, ids []string) (Recalled, error) {
	recalled, within := Recalled{Hits: []Hit{}}, &reads.Allowed{Point: projection.Point{Tenant: request.Tenant}, Project: request.Project}
	var offsets []uint64
	for _, id := range ids {
		if e, err := s.Log.ByID(ctx, request.Tenant, id); err == nil {
			offsets = append(offsets, e.Offset)
		} else if !errors.Is(err, fault.ErrNotFound) {
			return Recalled{}, err
		}
	}
	hits, err := s.hits(ctx, within, unscored(offsets), rank.NewQuestion(request.Query, nil, time.Now()))
	for _, hit := range hits {
		recalled.pack(hit, request.MaxTokens)
	}
	return recalled, err
}
