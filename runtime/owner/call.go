package owner

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/client"
	"github.com/memrt/memrt/runtime/internal/wire"
)

// maxOwners bounds how many owners one call may outlive.
const maxOwners = 100

// Try makes a call on whichever process owns the directory. If that one goes away,
// the call is made again on the next, unless twice could do harm.
func (s *shared) Try(ctx context.Context, route *wire.Route, layout wire.Layout, attempt func(context.Context, wire.Services) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(s.life, func() { cancel(errClosed) })()

	var followUntil time.Time
	if layout.Follow != nil {
		followUntil = time.Now().Add(*layout.Follow)
	}
	for owners := 1; ; owners++ {
		l, err := s.enter(ctx)
		if err != nil {
			return err
		}
		err = l.try(ctx, layout.Follow != nil, attempt)
		switch {
		case err == nil:
			return nil
		case s.life.Err() != nil:
			return errClosed
		case ctx.Err() != nil || !l.lost(err):
			return err
		}
		l.leave()
		if !route.Idempotent && !errors.Is(err, client.ErrUnreachable) {
			return fmt.Errorf("%w; it may have taken effect, so check before you repeat it", err)
		}
		if layout.Follow != nil {
			*layout.Follow = max(0, time.Until(followUntil))
		}
		if owners == maxOwners {
			return fmt.Errorf("%s changed owner %d times during one call; run memrt serve on it: %w", s.config.Store.Dir, owners, err)
		}
	}
}

// try makes one attempt. One that follows the log ends when the owner is leaving.
func (l *link) try(ctx context.Context, follows bool, attempt func(context.Context, wire.Services) error) error {
	defer l.calls.Done()
	if follows {
		var cancel context.CancelFunc
		ctx, cancel = context.WithCancel(ctx)
		defer cancel()
		defer context.AfterFunc(l.leaving, cancel)()
	}
	return attempt(ctx, l.services)
}

// lost reports whether a call failed only because its owner is going or gone.
func (l *link) lost(err error) bool {
	if l.leaving.Err() != nil && errors.Is(err, context.Canceled) {
		return true
	}
	return l.store == nil &&
		(errors.Is(err, client.ErrUnreachable) || errors.Is(err, client.ErrInterrupted) || errors.Is(err, runtime.ErrClosed))
}
