package owner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/client"
	"github.com/memrt/memrt/runtime/internal/hosting"
	"github.com/memrt/memrt/runtime/internal/wire"
	"github.com/memrt/memrt/runtime/server"
)

var errClosed = fmt.Errorf("the store is %w", runtime.ErrClosed)

// shared is the [wire.Follower] under a Memory.
type shared struct {
	// RoundTripper leads to the directory's socket.
	http.RoundTripper
	config Config
	memory Memory
	// patience, unless zero, bounds each wait for an owner.
	patience time.Duration
	// life ends at Close, and every call with it.
	life context.Context
	end  context.CancelCauseFunc

	// turn is a lock that a context can give up on. It guards the rest.
	turn    chan struct{}
	current *link
	// openAfter keeps this process off a lock that it has just handed over.
	openAfter time.Time
	stopErr   error
}

// link is the way to one owner, which is this process if store is set.
type link struct {
	store    *runtime.Store
	services wire.Services
	front    *server.Server
	calls    sync.WaitGroup
	// leaving ends the calls that could wait for ever.
	leaving context.Context
	leave   context.CancelFunc
}

// ConnectSoon is [Connect] to a data directory, for a caller that would rather do
// without than wait this long for an owner that is silent or still opening it.
func ConnectSoon(ctx context.Context, config Config, patience time.Duration) (Memory, error) {
	s, err := newShared(config, patience)
	if err != nil {
		return nil, err
	}
	first, err := s.enter(ctx)
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	first.calls.Done()
	return s.memory, nil
}

func newShared(config Config, patience time.Duration) (*shared, error) {
	dir, err := filepath.Abs(config.Store.Dir)
	if err != nil {
		return nil, fmt.Errorf("finding the data directory: %w", err)
	}
	if config.Store.InMemory || config.Store.Dir == "" {
		dir = os.DevNull // It holds no socket, so no other owner is ever found.
	}
	s := &shared{RoundTripper: wire.SocketTransport(dir), config: config, patience: patience, turn: make(chan struct{}, 1)}
	if s.memory, err = client.ForDir(dir); err != nil {
		return nil, err
	}
	client.WithTransport(s)(s.memory)
	s.life, s.end = context.WithCancelCause(context.Background())
	return s, nil
}

// enter returns the current link with one more call counted on it.
func (s *shared) enter(ctx context.Context) (*link, error) {
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	if s.life.Err() != nil {
		return nil, errClosed
	}
	if s.current == nil || s.current.store == nil && s.current.leaving.Err() != nil {
		found, err := s.find(ctx)
		if err != nil {
			return nil, err
		}
		s.current = found
	}
	s.current.calls.Add(1)
	return s.current, nil
}

// find reaches the directory's owner, or becomes it.
func (s *shared) find(ctx context.Context) (*link, error) {
	wait := newWait(s.config.Store.Dir, s.config.Waiting)
	if s.patience > 0 {
		wait.giveUp = time.Now().Add(s.patience)
	}
	for {
		if s.ownerAnswers(ctx) {
			s.openAfter = time.Time{}
			return newLink(), nil
		}
		if time.Now().After(s.openAfter) {
			store, err := runtime.Open(ctx, s.config.Store)
			if err == nil {
				return s.own(store), nil
			}
			if !errors.Is(err, runtime.ErrOwned) {
				return nil, err
			}
		}
		if err := wait.pause(ctx); err != nil {
			return nil, err
		}
	}
}

func (s *shared) ownerAnswers(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(s.patience, probeTimeout))
	defer cancel()
	_, err := s.memory.Owner(ctx)
	return err == nil
}

func newLink() *link {
	l := new(link)
	l.leaving, l.leave = context.WithCancel(context.Background())
	return l
}

// own serves a store that this process has opened. Where the directory cannot
// hold a socket, the command still works, and the others wait for the lock.
func (s *shared) own(store *runtime.Store) *link {
	l := newLink()
	l.store, l.services = store, hosting.Of(store).Services
	options := s.config.Store
	var err error
	l.front, err = server.Start(store, server.Config{
		Dir:      options.Dir,
		Logger:   options.Logger,
		HandOver: sync.OnceFunc(func() { go s.handOver(l) }),
	})
	if err != nil && options.Logger != nil {
		options.Logger.Warn("other processes must wait for this one", "error", err)
	}
	return l
}

// handOver gives the directory up to a daemon, between this process's calls.
func (s *shared) handOver(l *link) {
	s.turn <- struct{}{}
	defer func() { <-s.turn }()
	if s.current == l {
		s.release()
		s.openAfter = time.Now().Add(holdBack)
	}
}

// release ends the current link. The caller has the turn.
func (s *shared) release() {
	l := s.current
	s.current = nil
	l.leave()
	l.calls.Wait()
	if l.store != nil {
		s.stopErr = errors.Join(s.stopErr, stop(l.front, l.store))
	}
}

// Close ends every call, and gives the directory up if this process owns it.
func (s *shared) Close() error {
	s.end(errClosed)
	s.turn <- struct{}{}
	defer func() { <-s.turn }()
	if s.current != nil {
		s.release()
	}
	return s.stopErr
}
