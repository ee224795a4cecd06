package sources

import (
	"context"
	"errors"
	"slices"

	"github.com/memrt/memrt/internal/rules"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/source"
)

// A reread gives an event a new id and a new offset, and must not undo a correction by that.

// endedByAnother reports whether a writer other than its source has corrected, retracted, updated
// or deleted a stored event, or the one that ended it. Stored again, it would be current.
func (r *resolver) endedByAnother(ctx context.Context, stored *event.Event) (bool, error) {
	enders := slices.Concat(rules.Superseding, rules.Deleting, []string{rules.NodeUpdated})
	for _, err := range r.Log.Read(ctx, r.tenant, log.Filter{EntityID: stored.EntityID, Types: enders, After: stored.Offset, Borrow: true}) {
		if err != nil {
			return false, err
		}
		return r.traceEnding(ctx, stored)
	}
	return false, nil
}

func (r *resolver) traceEnding(ctx context.Context, stored *event.Event) (bool, error) {
	history, err := r.histories.Entity(ctx, stored.EntityID)
	if err != nil {
		return false, err
	}
	for by := history.At(stored.Offset).EndedBy; by != nil; by = by.EndedBy {
		if e, err := r.Log.ByOffset(ctx, r.tenant, by.Offset); err != nil || e.Stamp.Writer != stored.Stamp.Writer {
			return err == nil, err
		}
	}
	return false, nil
}

// followTarget has a topic's correction or retraction name the event that has replaced its target.
func (r *resolver) followTarget(ctx context.Context, it *item) error {
	id, ends := log.Supersedes(&it.Event)
	if !ends || id == "" {
		return nil
	}
	number := it.from.reread.Number
	if !r.replaced[id] {
		var err error
		if _, number, err = r.lastVersion(ctx, r.tenant, id, number); err != nil && !errors.Is(err, log.ErrNotFound) {
			return err
		}
	}
	if number > 0 {
		it.Supersede(source.RereadID(id, number))
	}
	return nil
}
