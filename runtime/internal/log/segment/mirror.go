package segment

import (
	"context"
	"maps"
	"slices"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/log"
)

// The methods in this file let a Log mirror another log. One goroutine must make
// every call of History, Store, Purge and Amend, and none may call Append.

// History returns what a verdict needs to know of a tenant, until the next Store or Purge.
func (l *Log) History(tenant string) log.History { return l.view(tenant) }

// Store writes the fresh events of a verdict as one frame, and does not wait for a sync.
func (l *Log) Store(tenant string, fresh []event.Event) error {
	l.writeMu.Lock()
	defer l.writeMu.Unlock()
	if err := l.writable(); err != nil || len(fresh) == 0 {
		return err
	}
	return l.store([]batch{{tenant, fresh}}, false)
}

// Erased reports whether a receipt has erased an offset, as of the last Purge.
func (l *Log) Erased(tenant string, offset uint64) bool {
	v := l.view(tenant)
	return v.erasureHead != 0 && v.erasures.erased(offset)
}

// AllTenants is Tenants with the system tenant.
func (l *Log) AllTenants() []string {
	l.mu.RLock()
	defer l.mu.RUnlock()
	return slices.Sorted(maps.Keys(l.index.tenants))
}

// Amend puts other events at some of a tenant's offsets, where nil is none, as a purge does.
func (l *Log) Amend(ctx context.Context, tenant string, amended map[uint64]*event.Event) error {
	l.purgeMu.Lock()
	defer l.purgeMu.Unlock()
	return l.change(ctx, tenant, amended)
}
