package client

import (
	"context"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/internal/wire"
)

// Sources is [runtime.Store.Sources].
func (c *Client) Sources(ctx context.Context) ([]runtime.SourceStatus, error) {
	list, err := call(ctx, c, wire.Sources, wire.None{})
	return list.Sources, err
}

// SourceDeadLetters is [runtime.Store.SourceDeadLetters].
func (c *Client) SourceDeadLetters(ctx context.Context, request runtime.SourceRequest) (runtime.SourceDeadLetters, error) {
	return call(ctx, c, wire.SourceDeadLetters, request)
}

// RetrySource is [runtime.Store.RetrySource].
func (c *Client) RetrySource(ctx context.Context, request runtime.SourceRequest) (runtime.SourceRetried, error) {
	return call(ctx, c, wire.RetrySource, request)
}

// DismissSource is [runtime.Store.DismissSource].
func (c *Client) DismissSource(ctx context.Context, request runtime.SourceRequest) (runtime.SourceDeadLetters, error) {
	return call(ctx, c, wire.DismissSource, request)
}
