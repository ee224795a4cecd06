// Package hosting gives packages server and owner the calls on a store that nobody
// else needs, and so keeps them out of the public API. It imports the features that have them.
package hosting

import (
	"github.com/memrt/memrt/runtime/internal/access"
	"github.com/memrt/memrt/runtime/internal/cluster"
	"github.com/memrt/memrt/runtime/internal/setup"
	"github.com/memrt/memrt/runtime/internal/wire"
)

// Store is what a server needs of a store.
type Store struct {
	Services wire.Services
	Access   *access.Service
	Cluster  *cluster.Member
	Setup    *setup.Service
}

// Handle is embedded in a runtime.Store. Only this package can look inside it.
type Handle struct{ store Store }

// NewHandle wraps a store.
func NewHandle(store Store) Handle { return Handle{store} }

func (h Handle) hosted() Store { return h.store }

// Of takes a *runtime.Store.
func Of(store interface{ hosted() Store }) Store { return store.hosted() }
