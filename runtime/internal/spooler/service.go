// Package spooler admits the observations that hooks leave in a data directory's spool,
// and finds or removes those that still wait there. Package spool has the files.
//
// It may import the packages spool, agent and eraser.
package spooler

import (
	"sync"
	"sync/atomic"

	"golang.org/x/sync/semaphore"

	"github.com/memrt/memrt/internal/spool"
	"github.com/memrt/memrt/runtime/internal/agent"
	"github.com/memrt/memrt/runtime/internal/background"
	"github.com/memrt/memrt/runtime/internal/eraser"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/storage"
)

// Service drains one spool, from [Service.Start] on. A store in memory has none, and every call does nothing.
type Service struct {
	Directory  *storage.Directory
	Log        log.Log
	Agent      *agent.Service
	Eraser     *eraser.Service
	Background *background.Group

	// lanes holds a *lane for each tenant that has had entries, so that none waits for another's.
	lanes sync.Map
}

// lane is one tenant's way out of the spool.
type lane struct {
	// turn is held while the tenant's entries are admitted or forgotten.
	turn *semaphore.Weighted
	// failure is that of the last drain.
	failure atomic.Pointer[error]
}

func (s *Service) laneOf(tenant string) *lane {
	l, _ := s.lanes.LoadOrStore(tenant, &lane{turn: semaphore.NewWeighted(1)})
	return l.(*lane)
}

func (s *Service) spool() spool.Spool { return spool.In(s.Directory.Path) }
