// Package vectors keeps a tenant's events embedded. It tells the worker in package
// embedding what is missing, stores what that makes, and says how far it has got.
//
// It may import the packages reads, eraser, storage and embedding.
package vectors

import (
	"sync"

	"github.com/memrt/memrt/runtime/internal/background"
	"github.com/memrt/memrt/runtime/internal/embedding"
	"github.com/memrt/memrt/runtime/internal/eraser"
	"github.com/memrt/memrt/runtime/internal/reads"
	"github.com/memrt/memrt/runtime/internal/storage"
	"github.com/memrt/memrt/runtime/provider"
)

// Config is what the service is given.
type Config struct {
	Log        *storage.Log
	Reads      *reads.Service
	Eraser     *eraser.Service
	Background *background.Group
	// Embedder may be nil.
	Embedder provider.Embedder
	// Embedded is told of a tenant whose log has new vectors.
	Embedded func(tenant string)
}

// Service has the embedding worker, and what has been measured of its model.
type Service struct {
	Config
	// Worker is nil if there is no embedder.
	Worker       *embedding.Worker
	calibrations calibrations
	// lastReceipts holds, by tenant, the last receipt from before the worker's turn.
	lastReceipts sync.Map
}

// New returns a service whose worker waits for [Service.Start].
func New(config Config) *Service {
	s := &Service{Config: config}
	if config.Embedder != nil {
		s.Worker = embedding.New(workerStore{s}, config.Embedder, config.Background.Logger)
	}
	return s
}

// Start runs the worker until the store closes.
func (s *Service) Start() {
	if s.Worker != nil {
		s.Background.Go(func() { s.Worker.Run(s.Background.Closing) })
	}
}

// Notify has the worker look at a tenant, if that is this process's to embed.
func (s *Service) Notify(tenant string) {
	if s.Worker != nil && s.Background.Owns(tenant) {
		s.Worker.Notify(tenant)
	}
}

// ForgetFailures drops what status tells of the model's errors, which may quote an event.
func (s *Service) ForgetFailures(tenant string) {
	if s.Worker != nil {
		s.Worker.ForgetFailures(tenant)
	}
}
