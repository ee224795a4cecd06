// Package wire is the HTTP protocol as both ends see it: each route with the
// place of every field of its request, the problems that errors travel as, and
// the socket of a data directory. The server reads requests and the client
// writes them from this one table, so the two cannot drift.
//
// It imports the runtime for its types, and never the server or the client.
package wire

import (
	"fmt"
	"net/http"
)

const (
	// TenantHeader names the tenant.
	TenantHeader = "Memrt-Tenant"
	// TenantParam does too, and also holds the names that a header cannot.
	TenantParam = "tenant_id"

	// RouteHeader has writes stamped as an agent's own report, if its value is
	// "mcp". It can only lower their standing, so any caller may send it.
	RouteHeader = "Memrt-Route"

	// VersionHeader is on every reply, which tells memrt from any other server.
	VersionHeader = "Memrt-Api"
	// Version is the protocol's, and that header's value.
	Version = "1"
)

// Route is one call, with a request R and a reply T.
type Route[R, T any] struct {
	// ID is the OpenAPI operation id, and the route's label in metrics.
	ID           string
	Method, Path string
	Summary      string
	// Needs is the right that a token must have.
	Needs Need
	// Scoped means that the operation keeps to its caller's projects. A token
	// that is bound to projects is refused any other.
	Scoped bool
	// Tenantless means that the request names no tenant, and that the reply is fit
	// for any. Another route with no tenant is for an admin of the whole store.
	Tenantless bool
	// Appends means that a refusal is to say that nothing was stored.
	Appends bool
	// Waits means that the call may wait so long that a stopping server ends it.
	Waits bool
	// Once means that the server never begins the call again, though it only needs
	// the right to read: it keeps a record, or takes long.
	Once bool
	// Layout says where each field of the request travels. It is nil for None.
	Layout func(*R) Layout
}

// Repeatable reports whether the server may give the call up and begin it again.
func (route Route[R, T]) Repeatable() bool {
	return !route.Once && (route.Method == http.MethodGet || route.Needs == NeedRead)
}

// Need is what a route asks of a token.
type Need int

// The zero value is the strictest, so a route that says nothing is closed.
const (
	NeedStoreAdmin Need = iota
	NeedAdmin
	NeedApprove
	NeedWrite
	NeedRead
	NeedToken
	NeedNothing
)

var needNames = [...]string{"store-admin", "admin", "approve", "write", "read", "token", "nothing"}

// String is the need's name in the OpenAPI document. For the needs that one
// right meets, it is that right.
func (n Need) String() string { return needNames[n] }

// None is the request or the reply of a call that has none.
type None struct{}

// Layout holds pointers into a request.
type Layout struct {
	Tenant *string
	Path   []Param
	Query  []Param
	Body   *Body
}

// Of returns the layout of one request.
func (route Route[R, T]) Of(request *R) Layout {
	if route.Layout == nil {
		return Layout{}
	}
	return route.Layout(request)
}

// Owner is the process that answers for a store.
type Owner struct {
	Status  string `json:"status" enum:"ok"`
	PID     int    `json:"pid,omitempty" doc:"This and the address are told only to the owner, and to an admin of the whole store."`
	Address string `json:"address,omitempty" doc:"Where a daemon listens. Absent for a command that has the store for a while."`
}

// Readiness is the answer of a daemon that may be sent requests.
type Readiness struct {
	Status string `json:"status" enum:"ok,partial" doc:"It is partial while an unfinished erasure holds up a tenant. The others are served."`
	Reason string `json:"reason,omitempty"`
}

// The routes that concern the process rather than its store.
var (
	Health = Route[None, Owner]{
		ID: "health", Method: http.MethodGet, Path: "/healthz",
		Summary: "Say that the server is up", Needs: NeedNothing,
	}
	Ready = Route[None, Readiness]{
		ID: "ready", Method: http.MethodGet, Path: "/readyz",
		Summary: "Say that the log can be read", Needs: NeedNothing,
	}
	HandOver = Route[None, None]{
		ID: "hand-over", Method: http.MethodPost, Path: "/api/v1/hand-over",
		Summary: "Ask a command to give the data directory up to a daemon",
	}
)

// failure has a kind that its message does not spell out.
type failure struct {
	message string
	kinds   []error
}

func (f *failure) Error() string   { return f.message }
func (f *failure) Unwrap() []error { return f.kinds }

// Fail returns an error that fits errors.Is with kind.
func Fail(kind error, format string, args ...any) error {
	return &failure{fmt.Sprintf(format, args...), []error{kind}}
}
