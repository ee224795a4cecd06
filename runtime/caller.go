package runtime

import (
	"context"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/access"
	"github.com/memrt/memrt/runtime/internal/users"
)

// TokenOf returns the token of the request that package server is answering under
// a context. With none it describes the store's owner, who has no ID and may do anything.
func TokenOf(ctx context.Context) Token { return access.TokenOf(ctx) }

// WithCaller returns a context whose calls are made for a caller. It narrows
// what they see and claim. Which calls the caller may make at all is for
// whoever authenticated it to decide, as package server does.
func WithCaller(ctx context.Context, caller Caller) context.Context {
	return access.WithCaller(ctx, caller)
}

// ThroughMCP returns a context whose writes are an agent's own report, whatever
// their metadata says and whoever the caller is. Package client passes it on.
func ThroughMCP(ctx context.Context) context.Context { return access.ThroughMCP(ctx) }

// IsThroughMCP reports whether a context comes from [ThroughMCP].
func IsThroughMCP(ctx context.Context) bool { return access.IsThroughMCP(ctx) }

// WithUser returns a context whose calls work in the space of one of their tenant's users,
// with the caller's own rights. Package client passes it on.
func WithUser(ctx context.Context, userID string) context.Context { return users.With(ctx, userID) }

// UserOf returns the user of a context that comes from [WithUser], and otherwise "".
func UserOf(ctx context.Context) string {
	id, _ := users.Of(ctx)
	return id
}

// IsRevocation reports whether an event ends a token.
func IsRevocation(e *event.Event) bool { return access.IsRevocation(e) }

// Caller is who a call is made for. A call with none is the store's owner's,
// who sees every project and may claim any origin and source.
type Caller = access.Caller
