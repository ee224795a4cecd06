package owner

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/client"
	"github.com/memrt/memrt/runtime/server"
)

// DefaultListen is where a daemon listens unless it is told otherwise.
const DefaultListen = "127.0.0.1:7733"

// ServeConfig describes a daemon.
type ServeConfig struct {
	// Listen is a HOST:PORT, or empty for DefaultListen. Port 0 picks one.
	Listen string
	// TLS, PlainHTTP and Mounts are as in [server.Config].
	TLS       *tls.Config
	PlainHTTP bool
	Mounts    []server.Mount

	Store runtime.Options
	// Ready, unless nil, is given the bound HOST:PORT once requests are answered.
	Ready func(address string)
	// Waiting is as in [Config].
	Waiting func(reason string)
}

// Serve runs a daemon until ctx ends, and then returns nil if it stopped
// cleanly. It fails with [runtime.ErrOwned] if another daemon has the directory.
// A command that has it is asked to hand it over, and is waited for.
func Serve(ctx context.Context, config ServeConfig) error {
	listen := cmp.Or(config.Listen, DefaultListen)
	if err := server.CheckAddress(listen); err != nil {
		return err
	}
	store, err := claim(ctx, config)
	if err != nil {
		if ctx.Err() != nil {
			return nil
		}
		return err
	}
	front, err := server.Start(store, server.Config{
		Dir: config.Store.Dir, Listen: listen, Logger: config.Store.Logger,
		TLS: config.TLS, PlainHTTP: config.PlainHTTP, Mounts: append(config.Mounts, server.Console()),
	})
	if err != nil {
		return errors.Join(err, store.Close())
	}
	if config.Ready != nil {
		config.Ready(front.Address())
	}
	<-ctx.Done()
	return stop(front, store)
}

// claim opens the store for a daemon.
func claim(ctx context.Context, config ServeConfig) (*runtime.Store, error) {
	wait := newWait(config.Store.Dir, config.Waiting)
	for {
		store, err := runtime.Open(ctx, config.Store)
		if !errors.Is(err, runtime.ErrOwned) {
			return store, err
		}
		if err := askToHandOver(ctx, config.Store.Dir, wait); err != nil {
			return nil, err
		}
		if err := wait.pause(ctx); err != nil {
			return nil, err
		}
	}
}

// askToHandOver fails only if waiting for the directory's owner is of no use.
func askToHandOver(ctx context.Context, dir string, wait *wait) error {
	remote, err := client.ForDir(dir)
	if err != nil {
		return err
	}
	defer remote.Close()
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()

	owner, err := remote.Owner(ctx)
	if err != nil {
		return nil // It is opening or closing the store.
	}
	if owner.Address != "" {
		return fmt.Errorf("%w: another memrt serve (process %d) has %s and listens on %s; use it, stop it, or choose another --data",
			runtime.ErrOwned, owner.PID, dir, owner.Address)
	}
	if remote.HandOver(ctx) == nil {
		wait.extend(owner.PID)
	}
	return nil
}

// stop lets requests finish, and only then gives up the directory's lock.
func stop(front *server.Server, store *runtime.Store) error {
	if front == nil {
		return store.Close()
	}
	grace, cancel := context.WithTimeout(context.Background(), stopGrace)
	defer cancel()
	return errors.Join(front.Shutdown(grace), store.Close())
}
