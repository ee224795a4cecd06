package status

import (
	"math/rand/v2"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/memrt/memrt/runtime/internal/users"
)

// UserNews counts what happens in each tenant's users' spaces, so that a feed need not look at them all.
type UserNews struct {
	// tenants holds a *userCounts by name.
	tenants sync.Map
	opening uint64
}

// NewUserNews returns the counts for one opening of a store.
func NewUserNews() *UserNews { return &UserNews{opening: rand.Uint64()} }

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

// of counts the writes for a tenant's users, and names their erasures. The counts begin anew
// with each opening of the store, so no name is that of another opening.
func (n *UserNews) of(tenant string) (writes uint64, erasures string) {
	if users.IsSpace(tenant) {
		return 0, ""
	}
	counts := new(userCounts)
	if known, found := n.tenants.Load(tenant); found {
		counts = known.(*userCounts)
	}
	return counts.writes.Load(), strconv.FormatUint(n.opening+counts.erasures.Load(), 36)
}
