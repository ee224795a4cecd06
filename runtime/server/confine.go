package server

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/users"
	"github.com/memrt/memrt/runtime/internal/wire"
	"github.com/memrt/memrt/sdk/abi"
)

// confine holds a request to its token's tenant, and to the plugins that serve it.
func (s *Server) confine(ctx context.Context, layout wire.Layout) error {
	if err := bindTenant(ctx, layout); err != nil || runtime.TokenOf(ctx).AllTenants {
		return err
	}
	i := slices.IndexFunc(layout.Path, func(p wire.Param) bool { return p.Name == "plugin" })
	if i < 0 {
		return nil
	}
	plugins, err := s.store.Plugins(ctx)
	confineReply(runtime.TokenOf(ctx), &plugins)
	if err != nil {
		return err
	}
	name := *layout.Path[i].Value.(*string)
	var names []string
	for _, p := range plugins {
		if p.Name == name || slices.ContainsFunc(p.Roles, func(role abi.Role) bool { return role.Holder() == name }) {
			return nil
		}
		names = append(names, p.Name)
	}
	return fault.NotFound("no plugin %.80q is installed: there are %s", name, strings.Join(names, ", "))
}

func bindTenant(ctx context.Context, layout wire.Layout) error {
	own := runtime.TokenOf(ctx).Tenant
	if layout.Tenant == nil || own == "" {
		return nil
	}
	if *layout.Tenant != "" && *layout.Tenant != own {
		return fault.Forbidden("the request names the tenant %.80q, but its token is bound to %q", *layout.Tenant, own)
	}
	*layout.Tenant = own
	return nil
}

// confineEvents refuses an append whose events name a tenant other than the token's.
func confineEvents(token runtime.Token, events []event.Event) error {
	for i := range events {
		if named := users.Tenant(events[i].TenantID); token.Tenant != "" && named != "" && named != token.Tenant {
			return &event.Error{Kind: runtime.ErrForbidden, Index: i, Field: "tenant_id", Reason: fmt.Sprintf(
				"is %.80q, but the token is bound to %q", named, token.Tenant)}
		}
	}
	return nil
}

// confineReply takes what tells of other tenants out of a reply, whichever operation gave it.
func confineReply(token runtime.Token, reply any) {
	if token.AllTenants {
		return
	}
	switch reply := reply.(type) {
	case *[]runtime.Plugin:
		*reply = slices.DeleteFunc(*reply, func(p runtime.Plugin) bool { return len(p.Tenants) > 0 && !slices.Contains(p.Tenants, token.Tenant) })
		for i := range *reply {
			confineReply(token, &(*reply)[i])
		}
	case *runtime.Inspection:
		confineReply(token, &reply.Plugin)
	case *runtime.Plugin:
		if len(reply.Tenants) > 0 {
			reply.Tenants = []string{token.Tenant}
		}
	case *runtime.Status:
		// The spool is the owner's, and holds every tenant's observations.
		reply.Tenants, reply.Log, reply.Cluster, reply.Hooks = 1, nil, nil, nil
	}
}
