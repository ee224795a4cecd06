package client

import (
	"context"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/internal/wire"
)

// Capture is [runtime.Store.Capture].
func (c *Client) Capture(ctx context.Context, request runtime.CaptureRequest) (runtime.Captured, error) {
	return call(ctx, c, wire.Capture, request)
}

// Deliver is [runtime.Store.Deliver].
func (c *Client) Deliver(ctx context.Context, request runtime.DeliverRequest) (runtime.Delivery, error) {
	return call(ctx, c, wire.Deliver, request)
}
