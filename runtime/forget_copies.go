package runtime

import (
	"context"
	"errors"
	"iter"
	"maps"
	"slices"

	"github.com/memrt/memrt/internal/rules"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/erasure"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/scope"
)

// copyFinder knows where the runtime has repeated an event's words in others
// that are not derived from it.
type copyFinder struct {
	*Store
	tenant string
	// named means that the request names memories. One for a scope stays within it.
	named bool
	// sessions has those whose summaries go.
	sessions map[session]bool
}

func (f *copyFinder) of(ctx context.Context, e *event.Event) (name string, _ iter.Seq2[event.Event, error]) {
	switch {
	case isSummary(e):
		// Versions share most of their text, and one that was left would come back into recall.
		f.sessions[sessionOf(f.tenant, e)] = true
		return "versions of " + e.EntityID, where(f.log.Read(ctx, f.tenant, log.Filter{EntityID: e.EntityID}), isSummary)
	case f.named && e.Stamp.Route == event.RouteApproval:
		// A record is derived only from the lesson or the revision whose text it has.
		sources := erasure.Sources(e)
		return "sources of " + e.ID, func(yield func(event.Event, error) bool) {
			for _, id := range sources {
				if source, err := f.log.ByID(ctx, f.tenant, id); !errors.Is(err, ErrNotFound) && !yield(source, err) {
					return
				}
			}
		}
	default:
		return "", nil
	}
}

// spooledIDs returns the ids of a tenant's observations in the spool.
func (s *Store) spooledIDs(tenant string) map[string]bool {
	ids := map[string]bool{}
	if s.spool.asks != nil {
		for entry, err := range s.spool.Entries() {
			if err == nil && spooledFor(&entry, tenant) { // Removing them meets the same error.
				ids[entry.Observation.ID] = true
			}
		}
	}
	return ids
}

// forgetProjectNames removes the hooks' note of each project that a plan leaves empty.
func (s *Store) forgetProjectNames(ctx context.Context, tenant string, plan *erasure.Plan) error {
	if s.spool.asks == nil {
		return nil
	}
	emptied := map[string]bool{}
	for _, project := range s.spool.Projects() {
		if plan.Projects[project] {
			emptied[project] = true
		}
	}
	for e, err := range s.log.Read(ctx, tenant, log.Filter{Reverse: true}) {
		if err != nil {
			return err
		}
		if len(emptied) == 0 {
			break
		}
		if !plan.Erases(e.Offset) {
			delete(emptied, scope.Stated(&e, rules.Project))
		}
	}
	return s.spool.RemoveProjects(slices.Collect(maps.Keys(emptied)))
}
