// Package agent turns what happens in an agent's session into memories: it sanitises and
// shapes each observation, and keeps a summary of each session, which a model may rewrite.
//
// It may import the packages ingest, replay and captured, and the pure packages that shape text.
package agent

import (
	"sync"

	"github.com/memrt/memrt/runtime/internal/background"
	"github.com/memrt/memrt/runtime/internal/ingest"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/provider"
)

// Config is what the service is given.
type Config struct {
	Log        log.Log
	Ingest     *ingest.Service
	Background *background.Group
	// Summariser may be nil.
	Summariser provider.Summariser
}

// Service captures observations, and summarises their sessions.
type Service struct {
	Config
	// stale holds each session that has gone on since its summary was written.
	stale     staleSessions
	enriching enrichmentState
	// summarising holds a *sync.RWMutex by tenant. It is shared while a summary is
	// written, so that an erasure can wait for that.
	summarising sync.Map
}

// New returns a service that asks the summariser nothing until [Service.Start] or [Service.Sync].
func New(config Config) *Service {
	return &Service{Config: config, enriching: enrichmentState{
		wake: make(chan string, 64), turn: make(chan struct{}, 1), backlogs: map[string]*summaryBacklog{},
	}}
}

func (s *Service) summarisingIn(tenant string) *sync.RWMutex {
	lock, _ := s.summarising.LoadOrStore(tenant, new(sync.RWMutex))
	return lock.(*sync.RWMutex)
}
