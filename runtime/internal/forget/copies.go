package forget

import (
	"context"
	"errors"
	"iter"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/captured"
	"github.com/memrt/memrt/runtime/internal/erasure"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/log"
)

// copyFinder knows where the runtime has repeated an event's words in others
// that are not derived from it.
type copyFinder struct {
	*Service
	tenant string
	// named means that the request names memories. One for a scope stays within it.
	named bool
	// sessions has those whose summaries go.
	sessions map[captured.Session]bool
}

func (f *copyFinder) of(ctx context.Context, e *event.Event) (name string, _ iter.Seq2[event.Event, error]) {
	switch {
	case captured.IsSummary(e):
		// Versions share most of their text, and one that was left would come back into recall.
		f.sessions[captured.SessionOf(f.tenant, e)] = true
		return "versions of " + e.EntityID, log.Where(f.Log.Read(ctx, f.tenant, log.Filter{EntityID: e.EntityID}), captured.IsSummary)
	case f.named && captured.IsImportedNote(e):
		// The versions are the wordings of one section.
		return "versions of " + e.EntityID, f.Log.Read(ctx, f.tenant, log.Filter{EntityID: e.EntityID})
	case f.named && (e.Stamp.Route == event.RouteApproval || captured.IsRule(e)):
		// A record is derived only from the lesson or the revision whose text it has, and a rule from its prompt.
		sources := erasure.Sources(e)
		return "sources of " + e.ID, func(yield func(event.Event, error) bool) {
			for _, id := range sources {
				if source, err := f.Log.ByID(ctx, f.tenant, id); !errors.Is(err, fault.ErrNotFound) && !yield(source, err) {
					return
				}
			}
		}
	default:
		return "", nil
	}
}
