// Package wire declares each operation once, in the operations_*.go files: the
// feature's method, its route, who may call it, and where each field of its
// request travels. The server, its OpenAPI document, the client, forwarding and
// the methods of runtime.Store all follow from those declarations, so run `make
// generate` after changing one.
//
// The package also has the rest of the protocol: the problems that errors travel
// as, and the socket of a data directory.
//
// It imports the features, and never the runtime, the server or the client.
package wire

//go:generate go run ./generate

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
