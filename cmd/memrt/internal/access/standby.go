package access

import (
	"context"
	"errors"
	"os"
	"time"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/capture/spool"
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
	tick := time.NewTicker(min(time.Second, idle/4+time.Millisecond))
	defer tick.Stop()
	for began := time.Now(); ctx.Err() == nil; {
		select {
		case <-ctx.Done():
		case <-tick.C:
			if _, err := os.Stat(hooks.Dir()); err != nil {
				leave() // The directory was deleted.
			} else if min(time.Since(began), time.Since(hooks.Touched())) > idle {
				if work, _ := store.Activity(ctx); len(work) == 0 {
					leave()
				}
			}
		}
	}
	return stop(front, store)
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
