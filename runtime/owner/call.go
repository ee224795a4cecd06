package owner

import (
	"context"
	"errors"
	"fmt"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/client"
)

// maxOwners bounds how many owners one call may outlive.
const maxOwners = 100

// nature says what may be done with a call whose owner goes away.
type nature int

const (
	// repeatable calls do no harm when they are made twice.
	repeatable nature = iota
	// following calls are repeatable, and do not hold up a handover.
	following
	// single calls are made again only if they are known not to have begun.
	single
)

// call makes one call on whichever process owns the directory.
func call[R, T any](ctx context.Context, s *shared, n nature, method func(Memory, context.Context, R) (T, error), request R) (T, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(s.life, func() { cancel(errClosed) })()

	var none T
	for owners := 1; ; owners++ {
		l, err := s.enter(ctx)
		if err != nil {
			return none, err
		}
		result, err := attempt(ctx, l, n, method, request)
		switch {
		case err == nil:
			return result, nil
		case s.life.Err() != nil:
			return none, errClosed
		case ctx.Err() != nil || !l.lost(err):
			return result, err
		}
		l.leave()
		if n == single && !errors.Is(err, client.ErrUnreachable) {
			return none, fmt.Errorf("%w; it may have taken effect, so check before you repeat it", err)
		}
		if owners == maxOwners {
			return none, fmt.Errorf("%s changed owner %d times during one call; run memrt serve on it: %w", s.config.Store.Dir, owners, err)
		}
	}
}

func attempt[R, T any](ctx context.Context, l *link, n nature, method func(Memory, context.Context, R) (T, error), request R) (T, error) {
	defer l.calls.Done()
	if n == following {
		var cancel context.CancelFunc
		ctx, cancel = context.WithCancel(ctx)
		defer cancel()
		defer context.AfterFunc(l.leaving, cancel)()
	}
	return method(l.memory, ctx, request)
}

// lost reports whether a call failed only because its owner is going or gone.
func (l *link) lost(err error) bool {
	if l.leaving.Err() != nil && errors.Is(err, context.Canceled) {
		return true
	}
	return l.store == nil &&
		(errors.Is(err, client.ErrUnreachable) || errors.Is(err, client.ErrInterrupted) || errors.Is(err, runtime.ErrClosed))
}

// ask makes a repeatable call that takes no request.
func ask[T any](ctx context.Context, s *shared, method func(Memory, context.Context) (T, error)) (T, error) {
	return call(ctx, s, repeatable, func(m Memory, ctx context.Context, _ struct{}) (T, error) { return method(m, ctx) }, struct{}{})
}
