package sources

import (
	"context"
	"iter"
	"slices"
	"time"

	"github.com/memrt/memrt/internal/rules"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/replay"
)

// resolver decides the records of one tenant's batch whose events depend on what came before:
// Debezium's tombstones, what may be late, and what a retry or a reread meets again.
type resolver struct {
	*Service
	tenant string
	// earlier has the events of the batch so far, by entity, and replaced the ids that they replace.
	earlier  map[string][]event.Event
	replaced map[string]bool
	// rereadSince has the start of each reread that is under way, by writer.
	rereadSince map[string]time.Time

	// The rest is what has been read from the log. erasing lists the tenants that have forgotten anything.
	erasing   []string
	forgot    *forgettings
	last      map[string]lastRecord
	histories replay.Reader
}

func (it *item) isReread() bool { return it.from.reread.Covers(it.Place) }

func (it *item) dependsOnLog() bool {
	return it.IfLive || it.mayBeLate || it.retried || it.isReread() || it.from.reread.Number > 0 && slices.Contains(rules.Superseding, it.Type)
}

// resolve returns the items that are to be stored.
func (s *Service) resolve(ctx context.Context, tenant string, items []*item) ([]*item, error) {
	if !slices.ContainsFunc(items, (*item).dependsOnLog) {
		return items, nil
	}
	r := resolver{
		Service: s, tenant: tenant, earlier: map[string][]event.Event{}, replaced: map[string]bool{},
		rereadSince: s.rereadsUnderWay(), last: map[string]lastRecord{}, histories: replay.Reader{Log: s.Log, Tenant: tenant},
	}
	var kept []*item
	for _, it := range items {
		wanted, err := r.wants(ctx, it)
		if wanted && err == nil && it.mayBeLate {
			err = r.markIfLate(ctx, it)
		}
		if err != nil {
			return nil, err
		}
		if wanted {
			e := it.Event
			e.Stamp.Route = event.RouteSource
			kept, r.earlier[e.EntityID] = append(kept, it), append(r.earlier[e.EntityID], e)
		}
	}
	return kept, nil
}

func (r *resolver) wants(ctx context.Context, it *item) (bool, error) {
	if it.IfLive {
		if ends, err := r.endsRow(ctx, it); !ends || err != nil {
			return false, err
		}
	}
	if it.from.reread.Number > 0 {
		if err := r.followTarget(ctx, it); err != nil {
			return false, err
		}
	}
	switch {
	case it.isReread():
		return r.meetAgain(ctx, it)
	case it.retried:
		forgotten, err := r.wasForgotten(ctx, it)
		return !forgotten, err
	}
	return true, nil
}

// newestFirst yields an entity's events: those of the batch, which have no offset, and then the log's.
func (r *resolver) newestFirst(ctx context.Context, entity string) iter.Seq2[event.Event, error] {
	return func(yield func(event.Event, error) bool) {
		for _, e := range slices.Backward(r.earlier[entity]) {
			if !yield(e, nil) {
				return
			}
		}
		r.Log.Read(ctx, r.tenant, log.Filter{EntityID: entity, Reverse: true})(yield)
	}
}
