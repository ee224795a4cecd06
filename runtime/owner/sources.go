package owner

import (
	"context"

	"github.com/memrt/memrt/runtime"
)

type sources interface {
	Sources(ctx context.Context) ([]runtime.SourceStatus, error)
	SourceDeadLetters(ctx context.Context, request runtime.SourceRequest) (runtime.SourceDeadLetters, error)
	RetrySource(ctx context.Context, request runtime.SourceRequest) (runtime.SourceRetried, error)
	DismissSource(ctx context.Context, request runtime.SourceRequest) (runtime.SourceDeadLetters, error)
}

func (s *shared) Sources(ctx context.Context) ([]runtime.SourceStatus, error) {
	return ask(ctx, s, Memory.Sources)
}

func (s *shared) SourceDeadLetters(ctx context.Context, request runtime.SourceRequest) (runtime.SourceDeadLetters, error) {
	return call(ctx, s, repeatable, Memory.SourceDeadLetters, request)
}

func (s *shared) RetrySource(ctx context.Context, request runtime.SourceRequest) (runtime.SourceRetried, error) {
	return call(ctx, s, repeatable, Memory.RetrySource, request)
}

func (s *shared) DismissSource(ctx context.Context, request runtime.SourceRequest) (runtime.SourceDeadLetters, error) {
	return call(ctx, s, single, Memory.DismissSource, request)
}
