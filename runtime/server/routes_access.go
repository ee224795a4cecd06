package server

import (
	"context"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/internal/wire"
)

func init() { routeGroups = append(routeGroups, (*router).addAccess) }

func (r *router) addAccess() {
	handle(r, wire.WhoAmI, func(ctx context.Context, _ wire.None) (runtime.Token, error) { return r.store.WhoAmI(ctx) })
	handle(r, wire.CreateToken, r.store.CreateToken)
	handle(r, wire.Tokens, func(ctx context.Context, tenant string) (wire.TokenList, error) {
		tokens, err := r.store.Tokens(ctx, tenant)
		return wire.TokenList{Tokens: tokens}, err
	})
	handle(r, wire.RevokeToken, r.store.RevokeToken)
	handle(r, wire.Limits, r.store.Limits)
	handle(r, wire.SetLimits, func(ctx context.Context, change wire.LimitsChange) (runtime.TenantLimits, error) {
		return r.store.SetLimits(ctx, runtime.TenantLimits{Tenant: change.Tenant, Limits: change.Limits})
	})
}
