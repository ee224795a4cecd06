package server

import (
	"context"

	"github.com/memrt/memrt/runtime/internal/wire"
)

func init() { routeGroups = append(routeGroups, (*router).addSources) }

func (r *router) addSources() {
	handle(r, wire.Sources, func(ctx context.Context, _ wire.None) (wire.SourceList, error) {
		sources, err := r.store.Sources(ctx)
		return wire.SourceList{Sources: sources}, err
	})
	handle(r, wire.SourceDeadLetters, r.store.SourceDeadLetters)
	handle(r, wire.RetrySource, r.store.RetrySource)
	handle(r, wire.DismissSource, r.store.DismissSource)
}
