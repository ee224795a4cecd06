// Package scope says which project, agent and session a stored event is in, and
// so which callers may see it. It applies the rule of package rules to the log,
// as the catalog does to its own state.
//
// It may import the log, the binder, package rules and runtime/event.
package scope

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"slices"
	"strings"

	"github.com/memrt/memrt/internal/bind"
	"github.com/memrt/memrt/internal/rules"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/log"
)

// View is one tenant's log as a caller may see it. It keeps what it has worked
// out, so it is for one call and one goroutine.
type View struct {
	log    log.Log
	tenant string
	// projects is empty for a caller that sees them all.
	projects []string
	erased   func(offset uint64) bool
	known    map[place]string
}

type place struct {
	offset uint64
	key    rules.Key
}

// NewView returns the view of a caller that is bound to some projects, or to none.
func NewView(l log.Log, tenant string, projects []string) *View {
	return &View{log: l, tenant: tenant, projects: projects, erased: func(uint64) bool { return false }, known: map[place]string{}}
}

// Without returns the view that there would be if some events were erased.
func (v *View) Without(erased func(offset uint64) bool) *View {
	after := NewView(v.log, v.tenant, v.projects)
	after.erased = erased
	return after
}

// Stated returns what an event's own metadata gives for a key. Only for an event
// that inherits nothing is that its scope.
func Stated(e *event.Event, key rules.Key) string {
	return strings.Clone(rules.Name(bind.Member(e.Metadata, key.String())))
}

// States reports whether an event's metadata names a value for a key, and so does not inherit it.
func States(e *event.Event, key rules.Key) bool {
	return rules.Name(bind.Member(e.Metadata, key.String())) != ""
}

// Of returns an event's project, agent or session, or "". An event with no offset
// counts as the next to be stored.
func (v *View) Of(ctx context.Context, e *event.Event, key rules.Key) (string, error) {
	if States(e, key) || log.IsStandIn(e) {
		return Stated(e, key), nil
	}
	if value, known := v.known[place{e.Offset, key}]; known {
		return value, nil
	}
	var failed error
	inherits := false
	from := func(find func(context.Context, *event.Event, string, rules.Key) (string, error)) func(string) string {
		return func(id string) string {
			value, err := find(ctx, e, id, key)
			failed, inherits = cmp.Or(failed, err), true
			return value
		}
	}
	value := rules.Inherit(LinkOf(e), from(v.ofNode), from(v.ofEvent))
	if inherits && failed == nil && e.Offset != 0 {
		v.known[place{e.Offset, key}] = value
	}
	return value, failed
}

// LinkOf returns what an event says of the earlier ones that it follows from.
func LinkOf(e *event.Event) rules.Link {
	link := rules.Link{Type: e.Type, EntityID: e.EntityID}
	switch e.Type {
	case event.TypeMemoryCorrected, event.TypeMemoryRetracted:
		link.Supersedes = bind.StringMember(e.Payload, "supersedes")
	case event.TypeEdgeCreated:
		link.Source, link.Target = bind.StringMember(e.Payload, "source"), bind.StringMember(e.Payload, "target")
	}
	return link
}

// ofNode walks back through a node's updates to one whose value is known.
func (v *View) ofNode(ctx context.Context, heir *event.Event, entityID string, key rules.Key) (value string, _ error) {
	if entityID == "" || heir.Offset == 1 {
		return "", nil
	}
	filter := log.Filter{EntityID: entityID, Types: []string{event.TypeNodeCreated, event.TypeNodeUpdated}, Through: max(heir.Offset, 1) - 1, Reverse: true}
	var passed []uint64
	for e, err := range v.log.Read(ctx, v.tenant, filter) {
		if err != nil {
			return "", err
		} else if v.erased(e.Offset) {
			continue
		}
		if inherited, known := v.known[place{e.Offset, key}]; known {
			value = inherited
			break
		} else if e.Type == event.TypeNodeCreated || States(&e, key) {
			value = Stated(&e, key)
			break
		}
		passed = append(passed, e.Offset)
	}
	for _, offset := range passed {
		v.known[place{offset, key}] = value
	}
	return value, nil
}

func (v *View) ofEvent(ctx context.Context, heir *event.Event, id string, key rules.Key) (string, error) {
	target, err := v.log.ByID(ctx, v.tenant, id)
	switch {
	case errors.Is(err, log.ErrNotFound):
		return "", nil
	case err != nil || target.EntityID != heir.EntityID || v.erased(target.Offset) || heir.Offset != 0 && target.Offset >= heir.Offset:
		return "", err
	}
	return v.Of(ctx, &target, key)
}

// Sees reports whether the caller may see an event.
func (v *View) Sees(ctx context.Context, e *event.Event) (bool, error) {
	if len(v.projects) == 0 {
		return true, nil
	}
	project, err := v.Of(ctx, e, rules.Project)
	return err == nil && project != "" && slices.Contains(v.projects, project), err
}

// ByID gives [log.ErrNotFound] for an event that the caller may not see. Erasure
// leaves no trace of a project, so a caller that is bound to some is never told
// that an id was forgotten: it may have been another project's.
func (v *View) ByID(ctx context.Context, id string) (event.Event, error) {
	return v.seen(ctx)(v.log.ByID(ctx, v.tenant, id))
}

// ByOffset is like [View.ByID].
func (v *View) ByOffset(ctx context.Context, offset uint64) (event.Event, error) {
	return v.seen(ctx)(v.log.ByOffset(ctx, v.tenant, offset))
}

func (v *View) seen(ctx context.Context) func(event.Event, error) (event.Event, error) {
	return func(e event.Event, err error) (event.Event, error) {
		seen := false
		if err == nil {
			seen, err = v.Sees(ctx, &e)
		}
		if err == nil && !seen || errors.Is(err, log.ErrForgotten) && len(v.projects) > 0 {
			return event.Event{}, log.ErrNotFound
		}
		return e, err
	}
}

// Read yields the events that pass a filter and that the caller may see.
func (v *View) Read(ctx context.Context, filter log.Filter) iter.Seq2[event.Event, error] {
	return v.where(ctx, filter, func(e *event.Event) (bool, error) { return v.Sees(ctx, e) })
}

// Within yields every event of one project, agent or session.
func (v *View) Within(ctx context.Context, key rules.Key, name string) iter.Seq2[event.Event, error] {
	return v.where(ctx, log.Filter{}, func(e *event.Event) (bool, error) {
		value, err := v.Of(ctx, e, key)
		return value == name, err
	})
}

func (v *View) where(ctx context.Context, filter log.Filter, keep func(*event.Event) (bool, error)) iter.Seq2[event.Event, error] {
	return func(yield func(event.Event, error) bool) {
		for e, err := range v.log.Read(ctx, v.tenant, filter) {
			kept := false
			if err == nil {
				kept, err = keep(&e)
			}
			if err != nil {
				yield(event.Event{}, err)
				return
			} else if kept && !yield(e, nil) {
				return
			}
		}
	}
}
