package access

import (
	"context"
	"fmt"
	"slices"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/scope"
)

// Caller is who a call is made for. A call with none is the store's owner's,
// who sees every project and may claim any origin and source.
type Caller struct {
	// Name is stamped on what the caller writes.
	Name string
	// Projects, unless empty, are the only ones that it reads and writes.
	Projects []string
	// Origins and Sources are what its events' metadata is believed in. "*"
	// among the sources stands for any.
	Origins []event.Standing
	Sources []string
}

var owner = Caller{Origins: []event.Standing{event.StandingUser, event.StandingTool}, Sources: []string{"*"}}

type (
	callerKey struct{}
	mcpKey    struct{}
)

// WithCaller returns a context whose calls are made for a caller. It narrows
// what they see and claim. Which calls the caller may make at all is for
// whoever authenticated it to decide, as package server does.
func WithCaller(ctx context.Context, caller Caller) context.Context {
	return context.WithValue(ctx, callerKey{}, caller)
}

// ThroughMCP returns a context whose writes are an agent's own report, whatever
// their metadata says and whoever the caller is. Package client passes it on.
func ThroughMCP(ctx context.Context) context.Context {
	return context.WithValue(ctx, mcpKey{}, true)
}

// IsThroughMCP reports whether a context comes from [ThroughMCP].
func IsThroughMCP(ctx context.Context) bool { return ctx.Value(mcpKey{}) == true }

// AsRuntime returns a context for a write that a call sets off and does not make,
// so that it bears neither the caller's name nor its route.
func AsRuntime(ctx context.Context) context.Context {
	return WithCaller(context.WithValue(ctx, mcpKey{}, false), owner)
}

// WithCause adds a failure's cause for a caller that may know of the whole store.
// It may name brokers, files, a model's server, or another tenant's or project's events.
func WithCause(ctx context.Context, what string, cause any) string {
	if !SeesStore(ctx) {
		return what + "; an admin of the whole store can see why"
	}
	return fmt.Sprintf("%s: %v", what, cause)
}

// SeesStore reports whether the caller may know of every tenant and project.
func SeesStore(ctx context.Context) bool {
	return TokenOf(ctx).AllTenants && len(CallerOf(ctx).Projects) == 0
}

// CallerOf returns who a context's calls are made for.
func CallerOf(ctx context.Context) Caller {
	if caller, ok := ctx.Value(callerKey{}).(Caller); ok {
		return caller
	}
	return owner
}

// Has reports whether a project is among those that the caller reads and writes.
func (c *Caller) Has(project string) bool {
	return len(c.Projects) == 0 || project != "" && slices.Contains(c.Projects, project)
}

// View returns a tenant's log as the context's caller may see it.
func View(ctx context.Context, l log.Log, tenant string) *scope.View {
	return scope.NewView(l, tenant, CallerOf(ctx).Projects)
}

// IsBound reports whether the caller is kept to some projects.
func IsBound(ctx context.Context) bool { return len(CallerOf(ctx).Projects) > 0 }

// ProjectOf returns the project that a write names or, with none, that of a caller that has only one.
func ProjectOf(ctx context.Context, named string) string {
	if projects := CallerOf(ctx).Projects; named == "" && len(projects) == 1 {
		return projects[0]
	}
	return named
}
