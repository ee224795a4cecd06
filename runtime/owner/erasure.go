package owner

import (
	"context"

	"github.com/memrt/memrt/runtime"
)

type erasure interface {
	Forget(ctx context.Context, request runtime.ForgetRequest) (runtime.Forgotten, error)
	Receipts(ctx context.Context, tenant string) (runtime.Receipts, error)
	Retention(ctx context.Context, tenant string) (runtime.Retention, error)
	SetRetention(ctx context.Context, rule runtime.RetentionRule) (runtime.Retention, error)
	Expire(ctx context.Context, request runtime.ExpireRequest) (runtime.Forgotten, error)
}

func (s *shared) Forget(ctx context.Context, request runtime.ForgetRequest) (runtime.Forgotten, error) {
	return call(ctx, s, repeatable, Memory.Forget, request)
}

func (s *shared) Receipts(ctx context.Context, tenant string) (runtime.Receipts, error) {
	return call(ctx, s, repeatable, Memory.Receipts, tenant)
}

func (s *shared) Retention(ctx context.Context, tenant string) (runtime.Retention, error) {
	return call(ctx, s, repeatable, Memory.Retention, tenant)
}

func (s *shared) SetRetention(ctx context.Context, rule runtime.RetentionRule) (runtime.Retention, error) {
	return call(ctx, s, single, Memory.SetRetention, rule)
}

func (s *shared) Expire(ctx context.Context, request runtime.ExpireRequest) (runtime.Forgotten, error) {
	return call(ctx, s, repeatable, Memory.Expire, request)
}
