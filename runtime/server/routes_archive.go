package server

import (
	"context"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/internal/wire"
)

func init() {
	routeGroups = append(routeGroups, func(r *router) {
		handle(r, wire.Tenants, func(ctx context.Context, _ wire.None) (runtime.Tenants, error) { return r.store.Tenants(ctx) })
		handle(r, wire.Export, r.store.Export)
		handle(r, wire.ExportSetup, r.store.ExportSetup)
		handle(r, wire.Import, func(ctx context.Context, batch wire.Exported) (runtime.Appended, error) {
			return r.store.Import(ctx, runtime.ImportRequest{Tenant: batch.Tenant, After: batch.After, Events: batch.Events, DryRun: batch.DryRun})
		})
	})
}
