package runtime

import (
	"context"

	"github.com/memrt/memrt/runtime/internal/access"
	"github.com/memrt/memrt/runtime/internal/hosting"
)

// handle lets [hosting.Of] take a Store. The alias keeps the embedded field private.
type handle = hosting.Handle

// hosted is a store as its server sees it. [hosting.Store] describes the methods.
type hosted struct {
	*access.Service
	store *Store
}

func (h hosted) Peers(tenant string) []string { return h.store.cluster.Peers(tenant) }

func (h hosted) Refresh(ctx context.Context) { h.store.setup.KeepCurrent(ctx) }
