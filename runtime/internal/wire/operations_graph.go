package wire

import (
	"github.com/memrt/memrt/runtime/internal/graph"
)

// The operations that change and read the graph's nodes.
var (
	ChangeGraph = declare((*graph.Service).ChangeGraph, Route{
		ID: "change-graph", Pattern: "POST /api/v1/graph/change", Summary: "Add a node or an edge, embed a node, or delete one",
		Needs: NeedWrite, Scoped: true, Appends: true,
	}, func(r *graph.GraphChange) Layout {
		return Layout{Tenant: &r.Tenant, NewID: &r.ID, Body: &Body{Value: r, Limit: argumentsLimit}}
	})
	Nodes = declare((*graph.Service).Nodes, Route{
		ID: "nodes", Pattern: "POST /api/v1/graph/nodes", Summary: "Read nodes with their properties, by id or by type",
		Needs: NeedRead, Scoped: true,
	}, func(r *graph.NodesRequest) Layout {
		return Layout{Tenant: &r.Tenant, Body: &Body{Value: r, Limit: argumentsLimit}}
	})
)
