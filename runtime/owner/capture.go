package owner

import (
	"context"

	"github.com/memrt/memrt/runtime"
)

type capture interface {
	Capture(ctx context.Context, request runtime.CaptureRequest) (runtime.Captured, error)
	Deliver(ctx context.Context, request runtime.DeliverRequest) (runtime.Delivery, error)
}

func (s *shared) Capture(ctx context.Context, request runtime.CaptureRequest) (runtime.Captured, error) {
	return call(ctx, s, repeatable, Memory.Capture, request)
}

func (s *shared) Deliver(ctx context.Context, request runtime.DeliverRequest) (runtime.Delivery, error) {
	return call(ctx, s, repeatable, Memory.Deliver, request)
}
