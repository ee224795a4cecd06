package sources

import (
	"context"
	"iter"
	"slices"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/log"
)

// resolver decides the records of one tenant's batch whose events depend on what came before:
// Debezium's tombstones, and what a reread meets again.
type resolver struct {
	*Service
	tenant string
	// earlier has the events of the batch so far, by entity, and replaced the ids that they replace.
	earlier  map[string][]event.Event
	replaced map[string]bool
	// erasing lists the tenants that have forgotten anything, once that is needed.
	erasing []string
}

func (it *item) isReread() bool { return it.from.reread.Covers(it.Place) }

// resolve returns the items that are to be stored.
func (s *Service) resolve(ctx context.Context, tenant string, items []*item) ([]*item, error) {
	if !slices.ContainsFunc(items, func(it *item) bool { return it.IfLive || it.isReread() }) {
		return items, nil
	}
	r := resolver{Service: s, tenant: tenant, earlier: map[string][]event.Event{}, replaced: map[string]bool{}}
	var kept []*item
	for _, it := range items {
		wanted, err := true, error(nil)
		if it.IfLive {
			wanted, err = r.endsRow(ctx, it)
		}
		if wanted && it.isReread() {
			wanted, err = r.meetAgain(ctx, it)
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
