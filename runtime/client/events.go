package client

import (
	"context"
	"slices"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/wire"
)

// Append is [runtime.Store.Append]. An event with no id gets one before it is
// sent, so a proxy that repeats the request stores nothing twice. To repeat an
// [ErrInterrupted] call yourself, give the ids: see [event.NewID].
func (c *Client) Append(ctx context.Context, tenant string, events ...event.Event) (runtime.Appended, error) {
	named := slices.Clone(events)
	for i := range named {
		if named[i].ID == "" {
			named[i].ID = event.NewID()
		}
	}
	result, err := wire.Append.Call(ctx, c.run, wire.Batch{Tenant: tenant, Events: named})

	// Only an attempt whose answer was lost can have stored an id that was made here.
	for i, ack := range result.Events {
		if ack.Duplicate && i < len(events) && events[i].ID == "" {
			result.Events[i].Duplicate = false
			result.Duplicates--
			result.Appended++
		}
	}
	return result, err
}
