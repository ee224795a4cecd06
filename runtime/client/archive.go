package client

import (
	"context"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/internal/wire"
)

// Tenants is [runtime.Store.Tenants].
func (c *Client) Tenants(ctx context.Context) (runtime.Tenants, error) {
	return call(ctx, c, wire.Tenants, wire.None{})
}

// Export is [runtime.Store.Export].
func (c *Client) Export(ctx context.Context, request runtime.ExportRequest) (runtime.ExportPage, error) {
	return call(ctx, c, wire.Export, request)
}

// ExportSetup is [runtime.Store.ExportSetup].
func (c *Client) ExportSetup(ctx context.Context, request runtime.ExportRequest) (runtime.ExportPage, error) {
	return call(ctx, c, wire.ExportSetup, request)
}

// Import is [runtime.Store.Import].
func (c *Client) Import(ctx context.Context, request runtime.ImportRequest) (runtime.Appended, error) {
	events, err := wire.NewEventList(request.Events)
	if err != nil {
		return runtime.Appended{}, err
	}
	return call(ctx, c, wire.Import, wire.Exported{Tenant: request.Tenant, After: request.After, Events: events, DryRun: request.DryRun})
}
