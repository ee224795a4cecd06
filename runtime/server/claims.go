package server

import "github.com/memrt/memrt/runtime/internal/wire"

func init() {
	routeGroups = append(routeGroups, func(r *router) {
		handle(r, wire.Observe, r.store.Observe)
		handle(r, wire.Correct, r.store.Correct)
		handle(r, wire.Retract, r.store.Retract)
		handle(r, wire.Authorities, r.store.Authorities)
		handle(r, wire.SetAuthority, r.store.SetAuthority)
		handle(r, wire.RemoveAuthority, r.store.RemoveAuthority)
		handle(r, wire.Propose, r.store.Propose)
		handle(r, wire.Approve, r.store.Approve)
		handle(r, wire.Records, r.store.Records)
	})
}
