package client

import (
	"context"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/internal/wire"
)

// Forget is [runtime.Store.Forget].
func (c *Client) Forget(ctx context.Context, request runtime.ForgetRequest) (runtime.Forgotten, error) {
	return call(ctx, c, wire.Forget, request)
}

// Receipts is [runtime.Store.Receipts].
func (c *Client) Receipts(ctx context.Context, tenant string) (runtime.Receipts, error) {
	return call(ctx, c, wire.Receipts, tenant)
}

// Retention is [runtime.Store.Retention].
func (c *Client) Retention(ctx context.Context, tenant string) (runtime.Retention, error) {
	return call(ctx, c, wire.Retention, tenant)
}

// SetRetention is [runtime.Store.SetRetention].
func (c *Client) SetRetention(ctx context.Context, rule runtime.RetentionRule) (runtime.Retention, error) {
	return call(ctx, c, wire.SetRetention, rule)
}

// Expire is [runtime.Store.Expire].
func (c *Client) Expire(ctx context.Context, request runtime.ExpireRequest) (runtime.Forgotten, error) {
	return call(ctx, c, wire.Expire, request)
}
