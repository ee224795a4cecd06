package owner

import (
	"context"
	"errors"
	"os"
	"slices"
	"time"

	"github.com/memrt/memrt/internal/spool"
	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/server"
)

// StandBy serves a data directory on its socket alone, for as long as hooks use
// it. It returns nil when ctx ends, a daemon asks for the directory, or no hook has
// run for the idle time and no work is left. It takes the directory from nobody.
func StandBy(ctx context.Context, options runtime.Options, idle time.Duration) error {
	hooks := spool.In(options.Dir)
	store, err := openWhenFree(ctx, options, hooks)
	if store == nil {
		return err
	}
	ctx, leave := context.WithCancel(ctx)
	defer leave()
	front, err := server.Start(store, server.Config{Dir: options.Dir, Logger: options.Logger, HandOver: leave})
	if err != nil {
		return errors.Join(err, store.Close())
	}
	awaitIdle(ctx, store, hooks, idle)
	return stop(front, store)
}

// awaitIdle takes work that has stopped moving, as for want of a model, for none.
func awaitIdle(ctx context.Context, store *runtime.Store, hooks spool.Spool, idle time.Duration) {
	var work []runtime.Work
	for moved := time.Now(); min(time.Since(moved), time.Since(hooks.Touched())) < idle; {
		select {
		case <-ctx.Done():
			return
		case <-time.After(min(time.Second, idle)):
		}
		if _, err := os.Stat(hooks.Dir()); err != nil {
			return // The directory was deleted.
		}
		if now, _ := store.Activity(ctx); !slices.Equal(now, work) {
			work, moved = now, time.Now()
		}
	}
}

// openWhenFree returns no store and no error if another process is staying.
func openWhenFree(ctx context.Context, options runtime.Options, hooks spool.Spool) (*runtime.Store, error) {
	for wait := newWait(options.Dir, nil); !hooks.IsWatched(); {
		if _, err := os.Stat(hooks.Dir()); err != nil {
			break // To open it would bring a deleted directory back.
		}
		if store, err := runtime.Open(ctx, options); !errors.Is(err, runtime.ErrOwned) {
			return store, err
		}
		if wait.pause(ctx) != nil {
			break
		}
	}
	return nil, nil
}
