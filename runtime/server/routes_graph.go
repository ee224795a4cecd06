package server

import "github.com/memrt/memrt/runtime/internal/wire"

func init() {
	routeGroups = append(routeGroups, func(r *router) {
		handle(r, wire.ChangeGraph, r.store.ChangeGraph)
		handle(r, wire.Nodes, r.store.Nodes)
	})
}
