// Package setup keeps the plugins and schemas in force in step with the system
// tenant, whichever process changes them. It says which plugin holds each role, and
// hands a projection over from one version of a plugin to the next.
//
// It may import the engine, the registry, and the packages access, background, rank and storage.
package setup

import (
	"context"
	"sync/atomic"

	"github.com/memrt/memrt/runtime/internal/access"
	"github.com/memrt/memrt/runtime/internal/background"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/projection"
	"github.com/memrt/memrt/runtime/internal/registry"
	"github.com/memrt/memrt/runtime/internal/storage"
)

// Config is what the service is given.
type Config struct {
	Log        *storage.Log
	Engine     *projection.Engine
	Access     *access.Service
	Background *background.Group
	// TextChanged is told of a tenant whose recall text has changed, unless Background is lazy.
	TextChanged func(tenant string)
}

// Service has the setup in force.
type Service struct {
	Config
	// admin is held by whatever changes the setup or loads a module.
	admin   chan struct{}
	current atomic.Pointer[State]
	changes changes
}

// New returns a service with no plugin in force until [Service.Load].
func New(config Config) *Service {
	s := &Service{Config: config, admin: make(chan struct{}, 1)}
	initial := &State{Registry: registry.Initial(Builtins())}
	initial.assignAll()
	s.current.Store(initial)
	return s
}

// Current returns the setup in force, which does not change.
func (s *Service) Current() *State { return s.current.Load() }

// Failure returns why the log's setup cannot be put in force, or nil.
func (s *Service) Failure() error {
	if failure := s.changes.failure.Load(); failure != nil {
		return *failure
	}
	return nil
}

// Administer waits for its turn to change the setup.
func (s *Service) Administer(ctx context.Context) (done func(), err error) {
	select {
	case s.admin <- struct{}{}:
		return func() { <-s.admin }, nil
	case <-s.Background.Closing.Done():
		return nil, fault.ErrClosed
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// Close waits for the change under way, and lets no other begin.
func (s *Service) Close() { s.admin <- struct{}{} }
