// Package fate says what has become of a stored event: whether it still counts, and if
// not, what ended it.
//
// It may import the packages reads and access.
package fate

import (
	"context"
	"errors"

	"github.com/memrt/memrt/internal/bind"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/access"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/health"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/projection"
	"github.com/memrt/memrt/runtime/internal/reads"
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

func (s State) ended() bool { return s == StateSuperseded || s == StateRetracted || s == StateDeleted }

// historyPage is how many of a fact's events are asked for at once.
const historyPage = 1000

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
	histories   map[factName]*factHistory
	// Coverage gathers what was lacking in the answers that it rests on.
	Coverage reads.Answer
}

type factName struct{ entityID, key string }

// factHistory is as much of a fact's history as has been needed, from its newest event back.
type factHistory struct {
	events map[string]factEvent
	next   string
	whole  bool
}

type factEvent struct {
	EventID string `json:"event_id"`
	Status  State  `json:"status"`
	EndedBy string `json:"ended_by"`
}

// Trace returns a tracer for the context's caller.
func Trace(ctx context.Context, r *reads.Service, at projection.Point) (t *Tracer, err error) {
	t = &Tracer{Log: r.Log, Reads: r, Caller: access.CallerOf(ctx), View: access.View(ctx, r.Log, at.Tenant), histories: map[factName]*factHistory{}}
	// In this order, an event written between the two cannot seem to be hidden.
	if t.Known, err = r.Allow(ctx, at, reads.Filter{IncludeHidden: true}); err != nil {
		return nil, err
	}
	if t.Live, err = r.Allow(ctx, at, reads.Filter{}); err != nil {
		return nil, err
	}
	t.At = at
	t.At.Offset = max(at.Offset, t.Live.Point.Offset)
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
	fact, err := t.asFact(ctx, e)
	if err != nil {
		return "", nil, err
	}
	if fact.Status.ended() {
		by, err := t.Log.ByID(ctx, t.At.Tenant, fact.EndedBy)
		if errors.Is(err, fault.ErrNotFound) {
			return fact.Status, nil, nil
		}
		return fact.Status, &by, err
	}
	if !t.Live.Offsets.Contains(e.Offset) {
		if state, by, err := t.ending(ctx, e); err != nil || state != "" {
			return state, by, err
		}
	}
	switch {
	case fact.Status == StateOverruled:
		return StateOverruled, nil, nil
	case e.Type == event.TypeMemoryRetracted:
		// Recall hides its reason, but the retraction itself stands.
		return StateCurrent, nil, nil
	case t.Hidden(e) && Family(e.Type) == "prime.node.":
		return t.silencing(ctx, e)
	case t.Hidden(e) && (e.Type == event.TypeEdgeCreated || e.Type == event.TypeVectorStored):
		// It went with its node.
		return StateDeleted, nil, nil
	case t.Hidden(e):
		return StateSuperseded, nil, nil
	case fact.Status == StateDisputed:
		return StateDisputed, nil, nil
	default:
		return StateCurrent, nil, nil
	}
}

// asFact asks the facts plugin about an event, since a correction ends a whole
// claim: every observation of the value, and not only the one that it names.
func (t *Tracer) asFact(ctx context.Context, e *event.Event) (factEvent, error) {
	if e.Type != event.TypeMemoryObserved && e.Type != event.TypeMemoryCorrected {
		return factEvent{}, nil
	}
	name := factName{e.EntityID, bind.StringMember(e.Payload, "key")}
	if t.histories[name] == nil {
		t.histories[name] = &factHistory{events: map[string]factEvent{}}
	}
	history := t.histories[name]
	for history.events[e.ID].EventID == "" && !history.whole {
		arguments := map[string]any{"entity_id": name.entityID, "key": name.key, "limit": historyPage}
		if history.next != "" {
			arguments["after"] = history.next
		}
		var page struct {
			Events []factEvent
			Next   string
		}
		answer, err := t.Reads.Consult(ctx, "facts", t.At, "history", arguments, nil, &page)
		if err != nil {
			return factEvent{}, err
		}
		t.Coverage = t.Coverage.LimitedBy(answer)
		before := len(history.events)
		for _, past := range page.Events {
			history.events[past.EventID] = past
		}
		history.next, history.whole = page.Next, page.Next == "" || len(history.events) == before
	}
	return history.events[e.ID], nil
}
