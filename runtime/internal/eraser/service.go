// Package eraser carries erasures out, and sees to it that a crash or a full disk only
// delays one. Until one is finished it holds up the tenant's reads, and afterwards it
// keeps out what is derived from the erased. Package erasure works out what must go.
//
// It may import the engine, and the packages erasure, intent, storage, access and background.
package eraser

import (
	"sync"

	"github.com/memrt/memrt/runtime/internal/background"
	"github.com/memrt/memrt/runtime/internal/projection"
	"github.com/memrt/memrt/runtime/internal/storage"
)

// Service orders erasures among themselves, and with the writes that they could miss.
type Service struct {
	Log        *storage.Log
	Engine     *projection.Engine
	Background *background.Group
	// Erased is told of a tenant whose erasure has finished.
	Erased func(tenant string)
	// Purged is told as soon as a tenant's log has lost events, by whichever daemon's erasure.
	Purged func(tenant string)

	// turn is held through the first attempt at an erasure.
	turn sync.Mutex
	// adding is held while an intent takes its name.
	adding sync.Mutex
	// holds has the last failure of each tenant whose erasure is unfinished.
	holds sync.Map
	// tenants holds a *locks by name.
	tenants sync.Map
}

// locks are one tenant's.
type locks struct {
	// planning is held from the plan to the receipt, and shared by the writes
	// that rest on events which the plan may take.
	planning sync.RWMutex
	// finishing is held by whoever works on the tenant's intent. It is taken after planning.
	finishing sync.Mutex

	mu sync.Mutex
	// applied is the last receipt that the projections are known to heed.
	applied uint64
}

func (s *Service) locksOf(tenant string) *locks {
	t, known := s.tenants.Load(tenant)
	if !known {
		t, _ = s.tenants.LoadOrStore(tenant, new(locks))
	}
	return t.(*locks)
}

// HoldOff keeps this process from planning an erasure in a tenant until release is called.
func (s *Service) HoldOff(tenant string) (release func()) {
	planning := &s.locksOf(tenant).planning
	planning.RLock()
	return planning.RUnlock
}
