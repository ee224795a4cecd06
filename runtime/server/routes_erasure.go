package server

import "github.com/memrt/memrt/runtime/internal/wire"

func init() {
	routeGroups = append(routeGroups, func(r *router) {
		handle(r, wire.Forget, r.store.Forget)
		handle(r, wire.Receipts, r.store.Receipts)
		handle(r, wire.Retention, r.store.Retention)
		handle(r, wire.SetRetention, r.store.SetRetention)
		handle(r, wire.Expire, r.store.Expire)
	})
}
