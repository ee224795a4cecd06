package client

import (
	"cmp"
	"context"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/wire"
)

// ChangeGraph is [runtime.Store.ChangeGraph]. It makes a missing id as Append does.
func (c *Client) ChangeGraph(ctx context.Context, change runtime.GraphChange) (runtime.GraphChanged, error) {
	change.ID = cmp.Or(change.ID, event.NewID())
	return call(ctx, c, wire.ChangeGraph, change)
}

// Nodes is [runtime.Store.Nodes].
func (c *Client) Nodes(ctx context.Context, request runtime.NodesRequest) (runtime.Nodes, error) {
	return call(ctx, c, wire.Nodes, request)
}
