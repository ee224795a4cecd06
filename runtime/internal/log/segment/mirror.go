package segment

import (
	"maps"
	"slices"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/log"
)

// The methods in this file let a Log mirror another log. One goroutine must make
// every call of History, Store and Purge, and none may call Append.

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

// AllTenants is Tenants with the system tenant.
func (l *Log) AllTenants() []string {
	l.mu.RLock()
	defer l.mu.RUnlock()
	return slices.Sorted(maps.Keys(l.index.tenants))
}
