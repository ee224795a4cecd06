package owner

import (
	"context"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
)

type provenance interface {
	Decide(ctx context.Context, request runtime.DecideRequest) (runtime.Decided, error)
	Why(ctx context.Context, request runtime.WhyRequest) (runtime.Provenance, error)
	WhyNot(ctx context.Context, request runtime.WhyNotRequest) (runtime.Diagnosis, error)
}

// Decide makes a missing id first, so that every attempt records the same decision.
func (s *shared) Decide(ctx context.Context, request runtime.DecideRequest) (runtime.Decided, error) {
	named := request.ID != ""
	if !named {
		request.ID = event.NewID()
	}
	decided, err := call(ctx, s, repeatable, Memory.Decide, request)
	decided.Duplicate = decided.Duplicate && named
	return decided, err
}

func (s *shared) Why(ctx context.Context, request runtime.WhyRequest) (runtime.Provenance, error) {
	return call(ctx, s, repeatable, Memory.Why, request)
}

func (s *shared) WhyNot(ctx context.Context, request runtime.WhyNotRequest) (runtime.Diagnosis, error) {
	return call(ctx, s, repeatable, Memory.WhyNot, request)
}
