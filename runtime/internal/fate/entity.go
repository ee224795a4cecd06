package fate

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/memrt/memrt/internal/bind"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/log"
)

// Family returns the prefix of the types that replace or delete an event of this
// type, or "" if only a correction or a retraction can end it.
func Family(eventType string) string {
	for _, prefix := range []string{"prime.node.", "prime.edge.", "prime.vector."} {
		if strings.HasPrefix(eventType, prefix) {
			return prefix
		}
	}
	return ""
}

func isDeletion(eventType string) bool {
	return Family(eventType) != "" && strings.HasSuffix(eventType, ".deleted")
}

// ending looks through an event's entity for the first event that ended it. The
// state is empty if there is none.
func (t *Tracer) ending(ctx context.Context, e *event.Event) (State, *event.Event, error) {
	if isDeletion(e.Type) {
		return "", nil, nil
	}
	claims := []string{event.TypeMemoryCorrected, event.TypeMemoryRetracted}
	filter := log.Filter{EntityID: e.EntityID, Types: claims, After: e.Offset, Through: t.At.Offset}
	if prefix := Family(e.Type); prefix != "" {
		filter.Types = append([]string{prefix + "*"}, claims...)
	}
	for by, err := range t.Log.Read(ctx, t.At.Tenant, filter) {
		switch {
		case err != nil:
			return "", nil, err
		case slices.Contains(claims, by.Type) && bind.StringMember(by.Payload, "supersedes") != e.ID:
		case by.Type == event.TypeMemoryRetracted:
			return StateRetracted, &by, nil
		case by.Type == event.TypeMemoryCorrected:
			return StateSuperseded, &by, nil
		default:
			// An old version of a node that has since gone is deleted with it.
			last, err := t.LastVersion(ctx, &by)
			if isDeletion(by.Type) || err == nil && isDeletion(last.Type) {
				return StateDeleted, &by, err
			}
			return StateSuperseded, &by, err
		}
	}
	return "", nil, nil
}

// silencing finds what hides a node's latest event though nothing names it: a
// correction or retraction of another of the node's events.
func (t *Tracer) silencing(ctx context.Context, e *event.Event) (State, *event.Event, error) {
	filter := log.Filter{EntityID: e.EntityID, Types: []string{event.TypeMemoryCorrected, event.TypeMemoryRetracted}, Through: t.At.Offset, Reverse: true}
	for by, err := range t.Log.Read(ctx, t.At.Tenant, filter) {
		if err != nil {
			return "", nil, err
		}
		target, err := t.Log.ByID(ctx, t.At.Tenant, bind.StringMember(by.Payload, "supersedes"))
		switch {
		case err != nil && !errors.Is(err, fault.ErrNotFound):
			return "", nil, err
		case Family(target.Type) != Family(e.Type):
		case by.Type == event.TypeMemoryRetracted:
			return StateRetracted, &by, nil
		default:
			return StateSuperseded, &by, nil
		}
	}
	return StateSuperseded, nil, nil
}

// LastVersion returns the newest event of the node, edge or vector that e is of.
func (t *Tracer) LastVersion(ctx context.Context, e *event.Event) (*event.Event, error) {
	filter := log.Filter{EntityID: e.EntityID, Types: []string{Family(e.Type) + "*"}, After: e.Offset, Through: t.At.Offset, Reverse: true}
	for last, err := range t.Log.Read(ctx, t.At.Tenant, filter) {
		return &last, err
	}
	return e, nil
}
