package owner

import (
	"context"

	"github.com/memrt/memrt/runtime"
)

type tokens interface {
	WhoAmI(ctx context.Context) (runtime.Token, error)
	CreateToken(ctx context.Context, request runtime.TokenRequest) (runtime.NewToken, error)
	Tokens(ctx context.Context, tenant string) ([]runtime.Token, error)
	RevokeToken(ctx context.Context, lookup runtime.TokenLookup) (runtime.Token, error)
	Limits(ctx context.Context, tenant string) (runtime.TenantLimits, error)
	SetLimits(ctx context.Context, request runtime.TenantLimits) (runtime.TenantLimits, error)
}

func (s *shared) WhoAmI(ctx context.Context) (runtime.Token, error) {
	return ask(ctx, s, Memory.WhoAmI)
}

func (s *shared) CreateToken(ctx context.Context, request runtime.TokenRequest) (runtime.NewToken, error) {
	return call(ctx, s, single, Memory.CreateToken, request)
}

func (s *shared) Tokens(ctx context.Context, tenant string) ([]runtime.Token, error) {
	return call(ctx, s, repeatable, Memory.Tokens, tenant)
}

func (s *shared) RevokeToken(ctx context.Context, lookup runtime.TokenLookup) (runtime.Token, error) {
	return call(ctx, s, single, Memory.RevokeToken, lookup)
}

func (s *shared) Limits(ctx context.Context, tenant string) (runtime.TenantLimits, error) {
	return call(ctx, s, repeatable, Memory.Limits, tenant)
}

func (s *shared) SetLimits(ctx context.Context, request runtime.TenantLimits) (runtime.TenantLimits, error) {
	return call(ctx, s, repeatable, Memory.SetLimits, request)
}
