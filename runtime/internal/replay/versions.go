package replay

import (
	"context"
	"slices"

	"github.com/memrt/memrt/internal/bind"
	"github.com/memrt/memrt/internal/rules"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/scope"
)

// Versions returns, oldest first, an event and those that are linked to it by corrections
// and retractions, or are versions of the same node.
func Versions(ctx context.Context, view *scope.View, of event.Event) (versions []event.Event, _ error) {
	first, err := log.Original(of, func(id string) (event.Event, error) { return view.ByID(ctx, id) })
	if err != nil {
		return nil, err
	}
	// Each version of a node repeats what the earlier ones said.
	isNode := slices.Contains(bind.NodeTypes(), first.Type)
	linked := map[string]bool{}
	for e, err := range view.Read(ctx, log.Filter{EntityID: first.EntityID}) {
		if err != nil {
			return nil, err
		}
		if id, _ := log.Supersedes(&e); e.ID == first.ID || linked[id] || isNode && slices.Contains(rules.Versions, e.Type) {
			versions, linked[e.ID] = append(versions, e), true
		}
	}
	return versions, nil
}
