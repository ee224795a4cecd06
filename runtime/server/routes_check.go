package server

import (
	"context"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/internal/wire"
)

func init() {
	routeGroups = append(routeGroups, func(r *router) {
		handle(r, wire.CheckAppend, func(ctx context.Context, batch wire.Tried) (runtime.Appended, error) {
			return r.store.CheckAppend(ctx, runtime.CheckAppendRequest{Tenant: batch.Tenant, Events: batch.Events, Earlier: batch.Earlier})
		})
	})
}
