package owner

import (
	"cmp"
	"context"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
)

type claims interface {
	Observe(ctx context.Context, request runtime.ObserveRequest) (runtime.Claimed, error)
	Correct(ctx context.Context, request runtime.CorrectRequest) (runtime.Claimed, error)
	Retract(ctx context.Context, request runtime.RetractRequest) (runtime.Claimed, error)
	Authorities(ctx context.Context, request runtime.AuthoritiesRequest) (runtime.Authorities, error)
	SetAuthority(ctx context.Context, request runtime.AuthorityRequest) (runtime.Authority, error)
	RemoveAuthority(ctx context.Context, request runtime.AuthorityRequest) (runtime.Authority, error)
	Propose(ctx context.Context, request runtime.ProposeRequest) (runtime.Claimed, error)
	Approve(ctx context.Context, request runtime.ApproveRequest) (runtime.Record, error)
	Records(ctx context.Context, request runtime.RecordsRequest) (runtime.Records, error)
}

func (s *shared) Observe(ctx context.Context, request runtime.ObserveRequest) (runtime.Claimed, error) {
	request.ID = cmp.Or(request.ID, event.NewID())
	return call(ctx, s, repeatable, Memory.Observe, request)
}

func (s *shared) Correct(ctx context.Context, request runtime.CorrectRequest) (runtime.Claimed, error) {
	request.ID = cmp.Or(request.ID, event.NewID())
	return call(ctx, s, repeatable, Memory.Correct, request)
}

func (s *shared) Retract(ctx context.Context, request runtime.RetractRequest) (runtime.Claimed, error) {
	request.ID = cmp.Or(request.ID, event.NewID())
	return call(ctx, s, repeatable, Memory.Retract, request)
}

func (s *shared) Authorities(ctx context.Context, request runtime.AuthoritiesRequest) (runtime.Authorities, error) {
	return call(ctx, s, repeatable, Memory.Authorities, request)
}

func (s *shared) SetAuthority(ctx context.Context, request runtime.AuthorityRequest) (runtime.Authority, error) {
	return call(ctx, s, repeatable, Memory.SetAuthority, request)
}

func (s *shared) RemoveAuthority(ctx context.Context, request runtime.AuthorityRequest) (runtime.Authority, error) {
	return call(ctx, s, single, Memory.RemoveAuthority, request)
}

func (s *shared) Propose(ctx context.Context, request runtime.ProposeRequest) (runtime.Claimed, error) {
	request.ID = cmp.Or(request.ID, event.NewID())
	return call(ctx, s, repeatable, Memory.Propose, request)
}

func (s *shared) Approve(ctx context.Context, request runtime.ApproveRequest) (runtime.Record, error) {
	request.ID = cmp.Or(request.ID, event.NewID())
	return call(ctx, s, repeatable, Memory.Approve, request)
}

func (s *shared) Records(ctx context.Context, request runtime.RecordsRequest) (runtime.Records, error) {
	return call(ctx, s, repeatable, Memory.Records, request)
}
