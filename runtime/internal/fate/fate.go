// Package fate says what has become of a stored event: whether it still counts, and if
// not, what ended it.
//
// It may import the packages reads, replay and access.
package fate

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/memrt/memrt/internal/rules"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/access"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/health"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/projection"
	"github.com/memrt/memrt/runtime/internal/reads"
	"github.com/memrt/memrt/runtime/internal/replay"
	"github.com/memrt/memrt/runtime/internal/scope"
)

// State is what has become of a memory.
type State string

// The states of a memory.
const (
	// StateCurrent means that nothing has ended it.
	StateCurrent State = "current"
	// StateDisputed means that it stands, beside another value for the same fact.
	StateDisputed State = "disputed"
	// StateOverruled means that an approved or authoritative value outranks it.
	StateOverruled State = "overruled"
	// StateSuperseded means that a correction, or a later version, replaced it.
	StateSuperseded State = "superseded"
	// StateRetracted means that it was withdrawn, with nothing in its place.
	StateRetracted State = "retracted"
	// StateDeleted means that its node, edge or vector was deleted.
	StateDeleted State = "deleted"
	// StateForgotten means that it was erased.
	StateForgotten State = "forgotten"
	// StateUnknown means that the caller can see no event with its id.
	StateUnknown State = "unknown"
)

// Tracer finds what had become of events by one point, for one caller.
type Tracer struct {
	Log    log.Log
	Reads  *reads.Service
	Caller access.Caller
	View   *scope.View
	At     projection.Point
	// Known is every event with recall text that the caller may see, and live is
	// those of them that still count.
	Known, Live reads.Allowed
	replay      replay.Reader
	// Coverage gathers what was lacking in the answers that it rests on.
	Coverage reads.Answer
}

// Trace returns a tracer for the context's caller.
func Trace(ctx context.Context, r *reads.Service, at projection.Point) (t *Tracer, err error) {
	t = &Tracer{Log: r.Log, Reads: r, Caller: access.CallerOf(ctx), View: access.View(ctx, r.Log, at.Tenant)}
	// In this order, an event written between the two cannot seem to be hidden.
	if t.Known, err = r.Allow(ctx, at, reads.Filter{IncludeHidden: true}); err != nil {
		return nil, err
	}
	if t.Live, err = r.Allow(ctx, at, reads.Filter{}); err != nil {
		return nil, err
	}
	t.At = at
	t.At.Offset = max(at.Offset, t.Live.Point.Offset)
	t.replay = replay.Reader{Log: r.Log, Tenant: at.Tenant, Through: t.At.Offset}
	t.Coverage = reads.Answer{Status: health.OK}.LimitedBy(t.Known.Answer).LimitedBy(t.Live.Answer)
	return t, nil
}

// Bound reports whether the caller is kept to some projects.
func (t *Tracer) Bound() bool { return len(t.Caller.Projects) > 0 }

// Hidden reports whether an event has recall text and no longer counts.
func (t *Tracer) Hidden(e *event.Event) bool {
	return t.Live.Status != health.Unavailable && t.Known.Offsets.Contains(e.Offset) && !t.Live.Offsets.Contains(e.Offset)
}

// Find returns the event with an id, or else nil and the state of its absence.
func (t *Tracer) Find(ctx context.Context, id string) (*event.Event, State, error) {
	e, err := t.View.ByID(ctx, id)
	switch {
	case errors.Is(err, log.ErrForgotten):
		return nil, StateForgotten, nil
	case errors.Is(err, fault.ErrNotFound):
		return nil, StateUnknown, nil
	case err != nil:
		return nil, "", err
	case e.Offset > t.At.Offset:
		return nil, StateUnknown, nil
	}
	return &e, "", nil
}

// Fate returns an event's state, and the event that ended it if the log has one.
// That may be one which the caller must not see.
func (t *Tracer) Fate(ctx context.Context, e *event.Event) (State, *event.Event, error) {
	// Recall hides a retraction's reason, but the retraction itself stands.
	_, isClaim := log.ClaimedKey(e)
	if e.Type == event.TypeMemoryRetracted || !isClaim && t.Live.Offsets.Contains(e.Offset) {
		return StateCurrent, nil, nil
	}
	history, err := t.replay.Entity(ctx, e.EntityID)
	if err != nil {
		return "", nil, err
	}
	switch by := history.At(e.Offset).EndedBy; {
	case by != nil:
		return t.endedBy(ctx, by.Offset)
	case isClaim:
		return cmp.Or(State(history.Status(e.ID)), StateForgotten), nil, nil
	case !t.Hidden(e):
		return StateCurrent, nil, nil
	case e.Type == event.TypeEdgeCreated || e.Type == event.TypeVectorStored:
		return StateDeleted, nil, nil // It went with its node.
	default:
		return StateSuperseded, nil, nil
	}
}

// endedBy returns the event at an offset, and the state of what it ended.
func (t *Tracer) endedBy(ctx context.Context, offset uint64) (State, *event.Event, error) {
	by, err := t.Log.ByOffset(ctx, t.At.Tenant, offset)
	if errors.Is(err, fault.ErrNotFound) {
		return StateSuperseded, nil, nil // It has just been forgotten.
	} else if err != nil {
		return "", nil, err
	}
	// An old version of a node that has since gone is deleted with it.
	switch last, err := t.LastVersion(ctx, &by); {
	case err != nil:
		return "", nil, err
	case by.Type == event.TypeMemoryRetracted:
		return StateRetracted, &by, nil
	case slices.Contains(rules.Deleting, by.Type) || slices.Contains(rules.Deleting, last.Type):
		return StateDeleted, &by, nil
	default:
		return StateSuperseded, &by, nil
	}
}

// LastVersion returns the newest event of the node, edge or vector that e is of, or else e.
func (t *Tracer) LastVersion(ctx context.Context, e *event.Event) (*event.Event, error) {
	if types := slices.Concat(rules.Versions, rules.Deleting); slices.Contains(types, e.Type) {
		filter := log.Filter{EntityID: e.EntityID, Types: types, After: e.Offset, Through: t.At.Offset, Reverse: true}
		for last, err := range t.Log.Read(ctx, t.At.Tenant, filter) {
			return &last, err
		}
	}
	return e, nil
}
