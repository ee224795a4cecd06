// Package vectors keeps a tenant's events embedded. It tells the worker in package
// embedding what is missing, stores what that makes, and says how far it has got.
//
// It may import the packages reads, eraser, storage, embedding and language.
package vectors

import (
	"github.com/RoaringBitmap/roaring/v2/roaring64"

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

// Service has the embedding workers, and what has been measured of their models.
type Service struct {
	Config
	// Worker is the embedder's, and is nil if there is none.
	Worker *embedding.Worker
	// spaces has the embedder's, and then its companion's.
	spaces []*Space
	bridge func([]float32) []float32
}

// New returns a service whose workers wait for [Service.Start].
func New(config Config) *Service {
	s := &Service{Config: config}
	if config.Embedder == nil {
		return s
	}
	s.Worker = s.addSpace(config.Embedder, false).Worker
	if accompanied, ok := config.Embedder.(provider.Accompanied); ok {
		if companion := accompanied.Companion(); companion != nil {
			s.addSpace(companion.Embedder, true)
			s.bridge = companion.Bridge
		}
	}
	return s
}

func (s *Service) addSpace(embedder provider.Embedder, isCompanion bool) *Space {
	sp := &Space{service: s, IsCompanion: isCompanion, wanted: map[string]*roaring64.Bitmap{}}
	sp.Worker = embedding.New(workerStore{s, sp}, embedder, s.Background.Logger)
	sp.FillsWindow = isCompanion
	s.spaces = append(s.spaces, sp)
	return sp
}

// Start runs the workers until the store closes.
func (s *Service) Start() {
	for _, sp := range s.spaces {
		s.Background.Go(func() { sp.Run(s.Background.Closing) })
	}
}

// Notify has the workers look at a tenant, if that is this process's to embed.
func (s *Service) Notify(tenant string) {
	for _, sp := range s.spaces {
		if s.Background.Owns(tenant) {
			sp.Notify(tenant)
		}
	}
}

// Hurry puts a tenant first, for someone who waits.
func (s *Service) Hurry(tenant string) {
	for _, sp := range s.spaces {
		sp.Hurry(tenant)
	}
}

// Retry is Hurry that also forgets failures and refusals.
func (s *Service) Retry(tenant string) {
	for _, sp := range s.spaces {
		sp.Retry(tenant)
	}
}

// ForgetFailures drops what status tells of the models' errors, which may quote an event.
func (s *Service) ForgetFailures(tenant string) {
	for _, sp := range s.spaces {
		sp.ForgetFailures(tenant)
	}
}

// Totals sums the progress of the tenants that are busy.
func (s *Service) Totals() (done, left uint64) {
	for _, sp := range s.spaces {
		spaceDone, spaceLeft := sp.Totals()
		done, left = done+spaceDone, left+spaceLeft
	}
	return done, left
}
