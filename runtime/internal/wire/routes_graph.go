package wire

import (
	"net/http"

	"github.com/memrt/memrt/runtime"
)

// The routes that change and read the graph's nodes.
var (
	ChangeGraph = Route[runtime.GraphChange, runtime.GraphChanged]{
		ID: "change-graph", Method: http.MethodPost, Path: "/api/v1/graph/change",
		Summary: "Add a node or an edge, embed a node, or delete one", Needs: NeedWrite, Scoped: true, Appends: true,
		Layout: func(r *runtime.GraphChange) Layout {
			return Layout{Tenant: &r.Tenant, Body: &Body{Value: r, Limit: argumentsLimit}}
		},
	}
	Nodes = Route[runtime.NodesRequest, runtime.Nodes]{
		ID: "nodes", Method: http.MethodPost, Path: "/api/v1/graph/nodes",
		Summary: "Read nodes with their properties, by id or by type", Needs: NeedRead, Scoped: true,
		Layout: func(r *runtime.NodesRequest) Layout {
			return Layout{Tenant: &r.Tenant, Body: &Body{Value: r, Limit: argumentsLimit}}
		},
	}
)
