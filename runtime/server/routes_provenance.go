package server

import "github.com/memrt/memrt/runtime/internal/wire"

func init() {
	routeGroups = append(routeGroups, func(r *router) {
		handle(r, wire.Decide, r.store.Decide)
		handle(r, wire.Why, r.store.Why)
		handle(r, wire.WhyNot, r.store.WhyNot)
	})
}
