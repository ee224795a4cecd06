// Package extract has a chat model find facts in what an application's users say, and stores
// them as claims with a model's standing. How far it has got is in each user's log, so there
// is no queue to lose, and a space with nothing to read takes no memory and no time.
//
// It may import the packages users, ingest, replay and storage, and the pure packages that shape text.
package extract

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/memrt/memrt/runtime/internal/background"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/ingest"
	"github.com/memrt/memrt/runtime/internal/storage"
	"github.com/memrt/memrt/runtime/internal/users"
	"github.com/memrt/memrt/runtime/provider"
)

// workers is how many spaces are read at once. Each space's messages are read in order.
const workers = 4

// Config is what the service is given.
type Config struct {
	Log        *storage.Log
	Ingest     *ingest.Service
	Background *background.Group
	// Extractor may be nil.
	Extractor provider.Extractor
}

// Service gives the spaces that have unread messages a turn each, one message at a time.
type Service struct {
	Config
	model *model
	// writing has the lock of each space: see [Service.lock].
	writing [64]sync.Mutex

	mu sync.Mutex
	// backlogs has the spaces that are to be looked at, or that have something to tell in status.
	backlogs map[string]*backlog
	queue    []*backlog
	queued   *sync.Cond
}

// backlog is the work in one space.
type backlog struct {
	space string
	// The rest are guarded by the service's lock.
	// idle is nil unless the space is queued or has its turn, and is closed when that ends.
	idle chan struct{}
	// grown means that the space may have changed since its turn began.
	grown bool
	// hurried puts the space first, for someone who waits.
	hurried bool
	// retry has the next turn go back to the messages that were skipped.
	retry bool
	progress
}

// New returns a service that asks the model nothing until [Service.Start].
func New(config Config) *Service {
	s := &Service{Config: config, model: newModel(config.Extractor, config.Background), backlogs: map[string]*backlog{}}
	s.queued = sync.NewCond(&s.mu)
	return s
}

// Start runs the workers until the store closes. Unless the store is lazy, it resumes every space.
func (s *Service) Start() {
	if !s.Background.Lazy {
		s.Background.Go(func() {
			names, _ := s.Background.Tenants(s.Background.Closing) // A daemon that has yet to join its group is told of each partition that it gains.
			for _, name := range names {
				s.Resume(name)
			}
		})
	}
	if s.Extractor == nil {
		return
	}
	context.AfterFunc(s.Background.Closing, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.queued.Broadcast()
	})
	for range workers {
		s.Background.Go(s.work)
	}
}

// Notify has a space looked at, or let go if it has become another daemon's. It never waits.
func (s *Service) Notify(name string) {
	if s.Extractor == nil || !users.IsSpace(name) {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.wake(name)
	signal(s.model.wanted)
}

// wake needs the lock.
func (s *Service) wake(space string) *backlog {
	b := s.backlogs[space]
	if b == nil {
		b = &backlog{space: space}
		s.backlogs[space] = b
	}
	b.grown = true
	if b.idle == nil {
		b.idle = make(chan struct{})
		s.enqueue(b)
	}
	return b
}

func (s *Service) enqueue(b *backlog) {
	if b.hurried {
		s.queue = slices.Insert(s.queue, 0, b)
	} else {
		s.queue = append(s.queue, b)
	}
	s.queued.Signal()
}

func (s *Service) work() {
	for {
		b, before := s.take()
		if b == nil {
			return
		}
		after, more := s.turn(s.Background.Closing, b.space, before)
		s.release(b, after, more)
	}
}

// take waits for a space to give a turn to. It returns nil once the store is closing.
func (s *Service) take() (*backlog, progress) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for len(s.queue) == 0 && s.Background.Closing.Err() == nil {
		s.queued.Wait()
	}
	if s.Background.Closing.Err() != nil {
		return nil, progress{}
	}
	b := s.queue[0]
	s.queue[0], s.queue = nil, s.queue[1:]
	if b.retry {
		b.retrying, b.retriedThrough = true, 0
	}
	b.grown, b.retry = false, false
	return b, b.progress
}

func (s *Service) release(b *backlog, after progress, more bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	b.progress = after
	if more || b.grown {
		s.enqueue(b)
		return
	}
	close(b.idle)
	b.idle, b.hurried = nil, false
	if !b.unfinished {
		delete(s.backlogs, b.space)
	}
}

// spacesOf returns a space itself, or those of a tenant that this daemon keeps.
func (s *Service) spacesOf(ctx context.Context, name string) ([]string, error) {
	if users.IsSpace(name) {
		return []string{name}, nil
	}
	names, err := s.Background.Tenants(ctx)
	return slices.DeleteFunc(names, func(other string) bool { return !isIn(other, name) }), err
}

// isIn reports whether a stored name is that of a space, and is the other name or under it.
func isIn(space, name string) bool {
	return users.IsSpace(space) && (space == name || users.Tenant(space) == name)
}

// Sync has the messages of a space, or of a tenant's spaces, read, with those that were
// skipped. It returns when they are, or the model is found to be down, or at the deadline.
func (s *Service) Sync(ctx context.Context, name string, deadline time.Time) error {
	spaces, err := s.spacesOf(ctx, name)
	for _, space := range spaces {
		s.finishWithdrawals(space)
	}
	if s.Extractor == nil {
		return nil
	}
	if err != nil || len(spaces) == 0 {
		return err
	}
	down, expired := s.model.hurry(), time.After(time.Until(deadline))
	for _, idle := range s.retry(spaces) {
		select {
		case <-idle:
		case <-down:
			return nil
		case <-expired:
			return nil
		case <-s.Background.Closing.Done():
			return fault.ErrClosed
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

// retry returns a channel for each space, which is closed when that has nothing left to try.
func (s *Service) retry(spaces []string) (idle []chan struct{}) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, space := range spaces {
		b := s.wake(space)
		b.retry, idle = true, append(idle, b.idle)
		if len(spaces) > 1 {
			continue
		}
		b.hurried = true
		if place := slices.Index(s.queue, b); place > 0 {
			s.queue = slices.Delete(s.queue, place, place+1)
			s.enqueue(b)
		}
	}
	return idle
}
