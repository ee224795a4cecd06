package status

import (
	"sync"
	"sync/atomic"

	"github.com/memrt/memrt/runtime/internal/users"
)

// UserNews counts what happens in each tenant's users' spaces, so that a feed need not look at them all.
type UserNews struct {
	// tenants holds a *userCounts by name.
	tenants sync.Map
}

type userCounts struct{ writes, erasures atomic.Uint64 }

// Grown notes that a log has new events.
func (n *UserNews) Grown(name string) {
	if users.IsSpace(name) {
		n.countsFor(name).writes.Add(1)
	}
}

// Purged notes that a log has lost events.
func (n *UserNews) Purged(name string) {
	if users.IsSpace(name) {
		n.countsFor(name).erasures.Add(1)
	}
}

func (n *UserNews) countsFor(space string) *userCounts {
	counts, _ := n.tenants.LoadOrStore(users.Tenant(space), new(userCounts))
	return counts.(*userCounts)
}

func (n *UserNews) of(tenant string) (writes, erasures uint64) {
	if counts, found := n.tenants.Load(tenant); found {
		return counts.(*userCounts).writes.Load(), counts.(*userCounts).erasures.Load()
	}
	return 0, 0
}
