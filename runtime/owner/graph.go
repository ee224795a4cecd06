package owner

import (
	"cmp"
	"context"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
)

type graph interface {
	ChangeGraph(ctx context.Context, change runtime.GraphChange) (runtime.GraphChanged, error)
	Nodes(ctx context.Context, request runtime.NodesRequest) (runtime.Nodes, error)
}

func (s *shared) ChangeGraph(ctx context.Context, change runtime.GraphChange) (runtime.GraphChanged, error) {
	change.ID = cmp.Or(change.ID, event.NewID())
	return call(ctx, s, repeatable, Memory.ChangeGraph, change)
}

func (s *shared) Nodes(ctx context.Context, request runtime.NodesRequest) (runtime.Nodes, error) {
	return call(ctx, s, repeatable, Memory.Nodes, request)
}
