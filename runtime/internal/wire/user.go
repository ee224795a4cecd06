package wire

import (
	"context"
	"net/http"
	"net/url"

	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/users"
)

const (
	// UserHeader points a route at a user's space. Its value is percent-encoded, so that it can hold any id.
	UserHeader = "Memrt-User"
	// UserParam names the user in the routes that are always about one.
	UserParam = "user_id"
)

// SetUser writes the header for the context's user, if there is one.
func SetUser(ctx context.Context, header http.Header) {
	if id, named := users.Of(ctx); named {
		header.Set(UserHeader, url.PathEscape(id))
	}
}

// ReadUser returns a context for the user that a request's header names, if any.
func ReadUser(ctx context.Context, header http.Header) (context.Context, error) {
	values := header.Values(UserHeader)
	if len(values) == 0 {
		return ctx, nil
	}
	id, err := url.PathUnescape(values[0])
	if err != nil || len(values) > 1 {
		return ctx, fault.Invalid("the header %s must be given once, with the user's id percent-encoded: write %% as %%25", UserHeader)
	}
	return users.With(ctx, id), nil
}

// Locate returns the stored name of the tenant or the user's space that a call works in, and a
// context that has its user. It is the one way from a caller's names to the log's.
func (r *Route) Locate(ctx context.Context, layout Layout) (_ context.Context, name string, err error) {
	id, named := users.Of(ctx)
	switch {
	case named && r.AllUsers:
		return ctx, "", fault.Invalid("%s concerns a tenant with all its users, so it takes no user", r.ID)
	case layout.User == nil, named && *layout.User == "":
	case named && *layout.User != id:
		return ctx, "", fault.Invalid("the request names two users, %.80q and %.80q; give one", *layout.User, id)
	default:
		ctx = users.With(ctx, *layout.User)
	}
	name, err = users.Resolve(ctx, *layout.Tenant, layout.Appended())
	return ctx, name, err
}
