package client

import (
	"context"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/internal/wire"
)

// CheckAppend is [runtime.Store.CheckAppend].
func (c *Client) CheckAppend(ctx context.Context, request runtime.CheckAppendRequest) (runtime.Appended, error) {
	events, err := wire.NewEventList(request.Events)
	if err != nil {
		return runtime.Appended{}, err
	}
	return call(ctx, c, wire.CheckAppend, wire.Tried{Tenant: request.Tenant, Events: events, Earlier: request.Earlier})
}
