package client

import (
	"context"
	"unicode/utf8"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/wire"
)

// Decide is [runtime.Store.Decide]. It makes a missing id as Append does.
func (c *Client) Decide(ctx context.Context, request runtime.DecideRequest) (runtime.Decided, error) {
	// JSON would replace the bad bytes, and the store would never know.
	for _, text := range []string{request.ID, request.EntityID, request.Action, request.Model, request.Project, request.Agent, request.SessionID} {
		if !utf8.ValidString(text) {
			return runtime.Decided{}, wire.Fail(runtime.ErrInvalid, "the decision is not valid UTF-8")
		}
	}
	if request.ID == "" {
		request.ID = event.NewID()
	}
	return call(ctx, c, wire.Decide, request)
}

// Why is [runtime.Store.Why].
func (c *Client) Why(ctx context.Context, request runtime.WhyRequest) (runtime.Provenance, error) {
	return call(ctx, c, wire.Why, request)
}

// WhyNot is [runtime.Store.WhyNot].
func (c *Client) WhyNot(ctx context.Context, request runtime.WhyNotRequest) (runtime.Diagnosis, error) {
	return call(ctx, c, wire.WhyNot, request)
}
