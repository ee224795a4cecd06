package server

import "github.com/memrt/memrt/runtime/internal/wire"

func init() {
	routeGroups = append(routeGroups, func(r *router) {
		handle(r, wire.Capture, r.store.Capture)
		handle(r, wire.Deliver, r.store.Deliver)
	})
}
