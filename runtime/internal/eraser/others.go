package eraser

import (
	"sync"

	"github.com/memrt/memrt/runtime/internal/background"
	"github.com/memrt/memrt/runtime/internal/log"
)

// Notices are the tenants whose receipts have reached a shared log, but maybe not the checkpoints.
type Notices struct {
	mu    sync.Mutex
	names map[string]bool
	added chan struct{}
}

// NewNotices returns an empty set.
func NewNotices() *Notices { return &Notices{names: map[string]bool{}, added: make(chan struct{}, 1)} }

// Add does not wait.
func (e *Notices) Add(tenant string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.names[tenant] = true
	select {
	case e.added <- struct{}{}:
	default:
	}
}

func (e *Notices) take() (names map[string]bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	names, e.names = e.names, map[string]bool{}
	return names
}

// Follow clears the checkpoints of what any daemon forgets, though nobody here may read that tenant again.
func (s *Service) Follow(erased *Notices) {
	for {
		select {
		case <-erased.added:
		case <-s.Background.Closing.Done():
			return
		}
		for tenant := range erased.take() {
			if err := s.Enforce(log.ForUpkeep(s.Background.Closing), tenant); err != nil && s.Background.Closing.Err() == nil {
				s.Background.Logger.Warn("cannot drop the checkpoints that hold forgotten events, and trying again", "error", err)
				erased.Add(tenant)
			}
		}
		s.Background.Rest(background.RetryAfter)
	}
}
