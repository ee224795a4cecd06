// Package hosting gives packages server and owner the calls on a store that nobody
// else needs, and so keeps them out of the public API. It imports nothing of memrt's.
package hosting

import "context"

// Store is what a server needs of a store.
type Store interface {
	// Services returns the features, for the declared operations to run on.
	Services() []any
	// NeedsToken reports whether a token has ever been made. It stays true when the
	// last one is revoked.
	NeedsToken() bool
	// Authenticate returns a context whose calls are made for the holder of a secret.
	// It ends, with runtime.ErrUnauthenticated as its cause, when the token is revoked
	// or expires. The empty secret stands for the owner until the first token is made,
	// so the server must know its caller to be that user.
	// Call done when the calls are over.
	Authenticate(ctx context.Context, secret string) (_ context.Context, done func(), err error)
	// CountRequest takes one request from the rate of the caller's tenant, or returns a
	// *runtime.RateError. The owner and admins of the whole store have no limit.
	CountRequest(ctx context.Context) error
	// Peers returns the URLs of the daemons that are better placed than this one to
	// answer for a tenant, the best first: its owner, then its standbys. It is empty
	// for the owner, and for a store that runs alone.
	Peers(tenant string) []string
	// Refresh returns once the plugins, schemas, skips and tokens that other daemons
	// set before the call are in force here, or the brokers have failed to answer.
	// Without it they are a moment later.
	Refresh(ctx context.Context)
}

// Handle is embedded in a runtime.Store. Only this package can look inside it.
type Handle struct{ store Store }

// NewHandle wraps a store.
func NewHandle(store Store) Handle { return Handle{store} }

func (h Handle) hosted() Store { return h.store }

// Of takes a *runtime.Store.
func Of(store interface{ hosted() Store }) Store { return store.hosted() }
