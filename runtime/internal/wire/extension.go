package wire

import (
	"context"
	"errors"
	"net/http"
)

// A caller that sends PreferHeader with the value Minimal, as in RFC 7240, gets a
// reply without its [Extension].
const (
	PreferHeader = "Prefer"
	Minimal      = "return=minimal"
)

type extendedKey struct{}

// ReadPreference returns a context in which a call's reply is extended, unless a request's header asks otherwise.
func ReadPreference(ctx context.Context, header http.Header) context.Context {
	if header.Get(PreferHeader) == Minimal {
		return ctx
	}
	return context.WithValue(ctx, extendedKey{}, true)
}

// Extension adds members to a reply over HTTP, for another system's clients.
type Extension struct {
	// Empty points to an empty extended reply.
	Empty any
	// Run takes and returns a pointer to a reply.
	Run func(ctx context.Context, services Services, reply any) (any, error)
}

// extend has a feature S turn a reply T into a U, which has all of its members.
func extend[S, T, U any](method func(context.Context, S, T) (U, error)) *Extension {
	return &Extension{Empty: new(U), Run: func(ctx context.Context, services Services, reply any) (any, error) {
		for _, service := range services {
			if s, ok := service.(S); ok {
				extended, err := method(ctx, s, *reply.(*T))
				return &extended, err
			}
		}
		return nil, errors.New("memrt has a bug: no feature of the store extends the reply")
	}}
}
