package wire

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/memrt/memrt/runtime/event"
)

// Route is how an operation is reached, who may call it, and what may be done
// with a call. Where a field guards something, its zero value is the strictest.
type Route struct {
	// ID is the OpenAPI operation id, and the route's label in metrics.
	ID string
	// Pattern is a method and a path, as for [http.ServeMux].
	Pattern string
	Summary string

	// Needs is the right that a token must have.
	Needs Need
	// Scoped means that the operation keeps to its caller's projects. A token
	// that is bound to projects is refused any other.
	Scoped bool
	// Tenantless means that the request names no tenant, and that the reply is fit
	// for any. Another route with no tenant is for an admin of the whole store.
	Tenantless bool
	// AllUsers means that the operation concerns a tenant with all its users, and cannot be pointed at one.
	AllUsers bool
	// Console means that `memrt console` passes the call on, as the owner's.
	Console bool

	// Idempotent means that a write does no harm when it is made twice, so one
	// whose answer is lost may be sent again. Reads are, and so is a write with
	// a [Layout.NewID].
	Idempotent bool
	// NoRestart means that the server never gives a read up to begin it again
	// with more room: it keeps a record, or takes long.
	NoRestart bool
	// Appends means that a refusal is to say that nothing was stored.
	Appends bool
	// Waits means that the call may wait so long that a stopping server ends it.
	Waits bool
}

// Split returns the two parts of the pattern.
func (r *Route) Split() (method, path string) {
	method, path, _ = strings.Cut(r.Pattern, " ")
	return method, path
}

// Reads reports whether the operation only reads.
func (r *Route) Reads() bool {
	method, _ := r.Split()
	return method == http.MethodGet || r.Needs == NeedRead
}

// Need is what a route asks of a token.
type Need int

// The needs, from the strictest.
const (
	NeedStoreAdmin Need = iota
	NeedMetrics
	NeedAdmin
	NeedApprove
	NeedWrite
	NeedRead
	NeedToken
	NeedNothing
)

var needNames = [...]string{"store-admin", "metrics", "admin", "approve", "write", "read", "token", "nothing"}

// String is the need's name in the OpenAPI document. For the needs that one
// right meets, it is that right.
func (n Need) String() string { return needNames[n] }

// None is the request or the reply of an operation that has none.
type None struct{}

// Layout points into a request, to say where each field travels and which
// fields the protocol looks after. Any of it may be nil.
type Layout struct {
	// Tenant is held to the token's, and decides which daemon answers.
	Tenant *string
	// User is the field that must name a user, unless the context does.
	User  *string
	Path  []Param
	Query []Param
	Body  *Body

	// NewID names the event that the call stores. A client fills an empty one
	// before its first attempt, so that a second stores nothing twice.
	NewID *string
	// Events are normalised by a client, since JSON would alter a malformed one.
	Events *[]event.Event
	// Follow is how long the call may wait for news. Such a wait does not hold
	// up the handover of a directory, and goes on with the next owner.
	Follow *time.Duration
	// Extension is applied in a context that comes from [ReadPreference].
	Extension *Extension
}

// Services are what operations run on: the features of an open store, and the
// [Process] that serves it.
type Services []any

// Operation is a declared operation, with a request R and a reply T.
type Operation[R, T any] struct {
	Endpoint
	callOf func(*R) Call
}

// Endpoint is an operation without its types, for the code that treats them all alike.
type Endpoint struct {
	*Route
	// NewCall returns a call whose request is empty, to be filled through its layout.
	NewCall func() Call
	// NewReply returns a pointer to an empty reply.
	NewReply func() any
}

// Call is one request to an [Endpoint].
type Call struct {
	Layout
	// Run returns a pointer to the reply. It may be called again.
	Run func(context.Context, Services) (any, error)
}

// Endpoints has every declared operation.
var Endpoints []Endpoint

// declare adds an operation to [Endpoints]. Where the method is written as
// (*feature.Service).Name, `make generate` makes it a method of the store and the client too.
func declare[S, R, T any](method func(S, context.Context, R) (T, error), route Route, layout func(*R) Layout) *Operation[R, T] {
	empty := layout(new(R))
	if empty.Tenant == nil && !route.Tenantless && route.Needs != NeedNothing {
		route.Needs = NeedStoreAdmin // Nothing could hold it to the token's tenant.
	}
	route.Idempotent = route.Idempotent || route.Reads() || empty.NewID != nil

	callOf := func(request *R) Call {
		return Call{Layout: layout(request), Run: func(ctx context.Context, services Services) (any, error) {
			located := *request // The caller's keeps its own names, for another try.
			at := layout(&located)
			if at.Tenant != nil {
				var err error
				if ctx, *at.Tenant, err = route.Locate(ctx, at); err != nil {
					return new(T), err
				}
			}
			for _, service := range services {
				if s, ok := service.(S); ok {
					reply, err := method(s, ctx, located)
					if err == nil && at.Extension != nil && ctx.Value(extendedKey{}) != nil {
						return at.Extension.Run(ctx, services, &reply)
					}
					return &reply, err
				}
			}
			return new(T), fmt.Errorf("memrt has a bug: no feature of the store answers %s", route.ID)
		}}
	}
	endpoint := Endpoint{Route: &route, NewCall: func() Call { return callOf(new(R)) }, NewReply: func() any { return new(T) }}
	Endpoints = append(Endpoints, endpoint)
	return &Operation[R, T]{endpoint, callOf}
}

// declareBare is [declare] for a method that takes no request.
func declareBare[S, T any](method func(S, context.Context) (T, error), route Route) *Operation[None, T] {
	run := func(service S, ctx context.Context, _ None) (T, error) { return method(service, ctx) }
	return declare(run, route, func(*None) Layout { return Layout{} })
}

// A Runner makes calls, in this process or in another. It returns a pointer to the
// reply, even with an error.
type Runner = func(context.Context, Endpoint, Call) (reply any, err error)

// Call has a runner make the operation.
func (op *Operation[R, T]) Call(ctx context.Context, run Runner, request R) (T, error) {
	reply, err := run(ctx, op.Endpoint, op.callOf(&request))
	return *reply.(*T), err
}

// Follower is a client's transport that follows a data directory from owner to
// owner. This process may be one of them.
type Follower interface {
	http.RoundTripper
	// Try makes an attempt for each owner, as far as the route allows. The
	// services are nil unless this process is the owner.
	Try(ctx context.Context, route *Route, layout Layout, attempt func(context.Context, Services) error) error
	// Close lets go of the directory.
	Close() error
}
