// Package spooler admits the observations that hooks leave in a data directory's spool,
// and finds or removes those that still wait there. Package spool has the files.
//
// It may import the packages spool, agent and eraser.
package spooler

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/memrt/memrt/internal/spool"
	"github.com/memrt/memrt/runtime/internal/agent"
	"github.com/memrt/memrt/runtime/internal/background"
	"github.com/memrt/memrt/runtime/internal/eraser"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/storage"
)

// Config is what the service is given.
type Config struct {
	Directory  *storage.Directory
	Log        log.Log
	Agent      *agent.Service
	Eraser     *eraser.Service
	Background *background.Group
}

// Service drains one spool. A store in memory has none, and every call does nothing.
type Service struct {
	Config
	spool spool.Spool
	// lanes holds a *lane for each tenant that has had entries, so that none waits for another's.
	lanes sync.Map
}

// lane is one tenant's way out of the spool.
type lane struct {
	// turn is held while the tenant's entries are admitted or forgotten.
	turn chan struct{}
	// failure is that of the last drain.
	failure atomic.Pointer[error]
}

func (s *Service) laneOf(tenant string) *lane {
	l, _ := s.lanes.LoadOrStore(tenant, &lane{turn: make(chan struct{}, 1)})
	return l.(*lane)
}

func (l *lane) take(ctx context.Context) (release func(), _ error) {
	select {
	case l.turn <- struct{}{}:
		return func() { <-l.turn }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// New returns a service that admits nothing until [Service.Start].
func New(config Config) *Service {
	return &Service{Config: config, spool: spool.In(config.Directory.Path)}
}
