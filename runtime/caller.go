package runtime

import (
	"context"
	"fmt"
	"slices"

	"github.com/memrt/memrt/internal/bind"
	"github.com/memrt/memrt/internal/rules"
	"github.com/memrt/memrt/runtime/event"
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

// asRuntime returns a context for a write that a call sets off and does not make,
// so that it bears neither the caller's name nor its route.
func asRuntime(ctx context.Context) context.Context {
	return WithCaller(context.WithValue(ctx, mcpKey{}, false), owner)
}

// withCause adds a failure's cause for a caller that may know of the whole store.
// It may name brokers, files, a model's server, or another tenant's or project's events.
func withCause(ctx context.Context, what string, cause any) string {
	if !seesStore(ctx) {
		return what + "; an admin of the whole store can see why"
	}
	return fmt.Sprintf("%s: %v", what, cause)
}

func seesStore(ctx context.Context) bool {
	return TokenOf(ctx).AllTenants && len(callerOf(ctx).Projects) == 0
}

func callerOf(ctx context.Context) Caller {
	if caller, ok := ctx.Value(callerKey{}).(Caller); ok {
		return caller
	}
	return owner
}

// has reports whether a project is among those that the caller reads and writes.
func (c *Caller) has(project string) bool {
	return len(c.Projects) == 0 || project != "" && slices.Contains(c.Projects, project)
}

// view returns a tenant's log as the context's caller may see it.
func (s *Store) view(ctx context.Context, tenant string) *scope.View {
	return scope.NewView(s.log, tenant, callerOf(ctx).Projects)
}

// stamp vouches for as much of an event's metadata as the caller may claim. It
// refuses an event outside the caller's projects.
func (c *Caller) stamp(e *event.Event, route string) error {
	if len(c.Projects) > 0 && !c.has(scope.Stated(e, rules.Project)) {
		return &event.Error{Kind: ErrForbidden, Field: "metadata.project", Reason: fmt.Sprintf(
			"must be one of %q, the projects that this caller is bound to", c.Projects)}
	}
	e.Stamp = event.Stamp{Writer: c.Name, Route: route}
	if route == event.RouteMCP || len(e.Metadata) == 0 {
		return nil
	}
	origin := event.Standing(bind.StringMember(e.Metadata, "origin"))
	if (origin == event.StandingUser || origin == event.StandingTool) && slices.Contains(c.Origins, origin) {
		e.Stamp.Standing = origin
	}
	source := bind.StringMember(e.Metadata, "source")
	if len(source) <= event.MaxNameBytes && (slices.Contains(c.Sources, source) || slices.Contains(c.Sources, "*")) {
		e.Stamp.Source = source
	}
	return nil
}
