// Package spooler admits the observations that hooks leave in a data directory's spool,
// and finds or removes those that still wait there. Package spool has the files.
//
// It may import the packages spool, agent and eraser.
package spooler

import (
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
	// asks takes a channel, and answers on it after a drain that began later.
	asks chan chan error
	// moving is held while entries are admitted or forgotten.
	moving sync.Mutex
	// failure is that of the last drain.
	failure atomic.Pointer[error]
}

// New returns a service that admits nothing until [Service.Start].
func New(config Config) *Service {
	return &Service{Config: config, spool: spool.In(config.Directory.Path), asks: make(chan chan error)}
}
