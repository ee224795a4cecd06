package server

import (
	"context"
	"fmt"
	"slices"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
)

// The methods here are the store's, less what they tell or take of other tenants.

func (s *Server) append(ctx context.Context, tenant string, events ...event.Event) (runtime.Appended, error) {
	own := runtime.TokenOf(ctx).Tenant
	if i := slices.IndexFunc(events, func(e event.Event) bool { return own != "" && e.TenantID != "" && e.TenantID != own }); i >= 0 {
		return runtime.Appended{}, &event.Error{Kind: runtime.ErrForbidden, Index: i, Field: "tenant_id", Reason: fmt.Sprintf(
			"is %.80q, but the token is bound to %q", events[i].TenantID, own)}
	}
	return s.store.Append(ctx, tenant, events...)
}

func (s *Server) plugins(ctx context.Context) ([]runtime.Plugin, error) {
	plugins, err := s.store.Plugins(ctx)
	if own := runtime.TokenOf(ctx).Tenant; own != "" {
		plugins = slices.DeleteFunc(plugins, func(p runtime.Plugin) bool { return len(p.Tenants) > 0 && !slices.Contains(p.Tenants, own) })
		for i := range plugins {
			hideTenants(&plugins[i], own)
		}
	}
	return plugins, err
}

func (s *Server) inspect(ctx context.Context, request runtime.ProjectionRequest) (runtime.Inspection, error) {
	inspection, err := s.store.Inspect(ctx, request)
	hideTenants(&inspection.Plugin, runtime.TokenOf(ctx).Tenant)
	return inspection, err
}

func hideTenants(plugin *runtime.Plugin, own string) {
	if own != "" && len(plugin.Tenants) > 0 {
		plugin.Tenants = []string{own}
	}
}

type statusMethod = func(context.Context, runtime.StatusRequest) (runtime.Status, error)

func tenantsStatus(method statusMethod) statusMethod {
	return func(ctx context.Context, request runtime.StatusRequest) (runtime.Status, error) {
		status, err := method(ctx, request)
		if !runtime.TokenOf(ctx).AllTenants {
			// The spool is the owner's, and holds every tenant's observations.
			status.Tenants, status.Log, status.Cluster, status.Hooks = 1, nil, nil, nil
		}
		return status, err
	}
}
