package runtime

import (
	"context"

	"github.com/memrt/memrt/runtime/internal/hosting"
)

// hosted is a store as its server sees it. [hosting.Store] describes the methods.
type hosted struct{ *Store }

func init() { hosting.Of = func(store any) hosting.Store { return hosted{store.(*Store)} } }

func (s hosted) NeedsToken() bool { return s.access.open.Err() != nil }

func (s hosted) Refresh(ctx context.Context) { s.keepCurrent(ctx) }
