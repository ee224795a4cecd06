package client

import (
	"context"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/internal/wire"
)

// WhoAmI is [runtime.Store.WhoAmI].
func (c *Client) WhoAmI(ctx context.Context) (runtime.Token, error) {
	return call(ctx, c, wire.WhoAmI, wire.None{})
}

// CreateToken is [runtime.Store.CreateToken].
func (c *Client) CreateToken(ctx context.Context, request runtime.TokenRequest) (runtime.NewToken, error) {
	return call(ctx, c, wire.CreateToken, request)
}

// Tokens is [runtime.Store.Tokens].
func (c *Client) Tokens(ctx context.Context, tenant string) ([]runtime.Token, error) {
	list, err := call(ctx, c, wire.Tokens, tenant)
	return list.Tokens, err
}

// RevokeToken is [runtime.Store.RevokeToken].
func (c *Client) RevokeToken(ctx context.Context, lookup runtime.TokenLookup) (runtime.Token, error) {
	return call(ctx, c, wire.RevokeToken, lookup)
}

// Limits is [runtime.Store.Limits].
func (c *Client) Limits(ctx context.Context, tenant string) (runtime.TenantLimits, error) {
	return call(ctx, c, wire.Limits, tenant)
}

// SetLimits is [runtime.Store.SetLimits].
func (c *Client) SetLimits(ctx context.Context, request runtime.TenantLimits) (runtime.TenantLimits, error) {
	return call(ctx, c, wire.SetLimits, wire.LimitsChange{Tenant: request.Tenant, Limits: request.Limits})
}
