package kafka

import (
	"context"
	"errors"
	"time"

	"github.com/memrt/memrt/runtime/internal/broker"
)

const retryAfter = 100 * time.Millisecond

// retry returns the last error that says more than that time ran out.
func retry(ctx context.Context, timeout time.Duration, try func(context.Context) error) (last error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	for {
		err := try(ctx)
		if err == nil || lasting(err) {
			return err
		}
		if last == nil || ctx.Err() == nil {
			last = err
		}
		if !pause(ctx, retryAfter, nil) {
			return last
		}
	}
}

// A refusal is a fault of the topic that no retry mends.
type refusal struct{ error }

func (r refusal) Unwrap() error { return r.error }

// lasting reports whether trying again is of no use.
func lasting(err error) bool {
	_, refused := errors.AsType[refusal](err)
	return refused || !broker.Retriable(err)
}

// nudge signals a channel that has room for one.
func nudge(c chan struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// pause reports whether it waited the whole time, or until it was woken.
func pause(ctx context.Context, d time.Duration, woken <-chan struct{}) bool {
	select {
	case <-time.After(d):
	case <-woken:
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}
