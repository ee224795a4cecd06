package wire

import (
	"github.com/memrt/memrt/runtime"
)

// The operations that change and read the graph's nodes.
var (
	ChangeGraph = declare((*runtime.Store).ChangeGraph, Route{
		ID: "change-graph", Pattern: "POST /api/v1/graph/change", Summary: "Add a node or an edge, embed a node, or delete one",
		Needs: NeedWrite, Scoped: true, Appends: true,
	}, func(r *runtime.GraphChange) Layout {
		return Layout{Tenant: &r.Tenant, NewID: &r.ID, Body: &Body{Value: r, Limit: argumentsLimit}}
	})
	Nodes = declare((*runtime.Store).Nodes, Route{
		ID: "nodes", Pattern: "POST /api/v1/graph/nodes", Summary: "Read nodes with their properties, by id or by type",
		Needs: NeedRead, Scoped: true,
	}, func(r *runtime.NodesRequest) Layout {
		return Layout{Tenant: &r.Tenant, Body: &Body{Value: r, Limit: argumentsLimit}}
	})
)
