package runtime

import (
	"context"
	"errors"

	"github.com/memrt/memrt/internal/bind"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/projection"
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

// tracer finds what had become of events by one point, for one caller.
type tracer struct {
	*Store
	caller Caller
	view   *scope.View
	at     projection.Point
	// known is every event with recall text that the caller may see, and live is
	// those of them that still count.
	known, live allowance
	histories   map[factName]*factHistory
	// ancestorCount counts the sources that have been traced.
	ancestorCount int
	// coverage gathers what was lacking in the answers that it rests on.
	coverage Answer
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

func (s *Store) trace(ctx context.Context, at projection.Point) (t *tracer, err error) {
	t = &tracer{Store: s, caller: callerOf(ctx), view: s.view(ctx, at.Tenant), histories: map[factName]*factHistory{}}
	// In this order, an event written between the two cannot seem to be hidden.
	if t.known, err = s.allow(ctx, at, narrowing{IncludeHidden: true}); err != nil {
		return nil, err
	}
	if t.live, err = s.allow(ctx, at, narrowing{}); err != nil {
		return nil, err
	}
	t.at = at
	t.at.Offset = max(at.Offset, t.live.point.Offset)
	t.coverage = Answer{Status: OK}.limitedBy(t.known.Answer).limitedBy(t.live.Answer)
	return t, nil
}

func (t *tracer) bound() bool { return len(t.caller.Projects) > 0 }

func (t *tracer) hidden(e *event.Event) bool {
	return t.live.Status != Unavailable && t.known.offsets.Contains(e.Offset) && !t.live.offsets.Contains(e.Offset)
}

// find returns the event with an id, or else nil and the state of its absence.
func (t *tracer) find(ctx context.Context, id string) (*event.Event, State, error) {
	e, err := t.view.ByID(ctx, id)
	switch {
	case errors.Is(err, log.ErrForgotten):
		return nil, StateForgotten, nil
	case errors.Is(err, ErrNotFound):
		return nil, StateUnknown, nil
	case err != nil:
		return nil, "", err
	case e.Offset > t.at.Offset:
		return nil, StateUnknown, nil
	}
	return &e, "", nil
}

// fate returns an event's state, and the event that ended it if the log has one.
// That may be one which the caller must not see.
func (t *tracer) fate(ctx context.Context, e *event.Event) (State, *event.Event, error) {
	fact, err := t.asFact(ctx, e)
	if err != nil {
		return "", nil, err
	}
	if fact.Status.ended() {
		by, err := t.log.ByID(ctx, t.at.Tenant, fact.EndedBy)
		if errors.Is(err, ErrNotFound) {
			return fact.Status, nil, nil
		}
		return fact.Status, &by, err
	}
	if !t.live.offsets.Contains(e.Offset) {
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
	case t.hidden(e) && family(e.Type) == "prime.node.":
		return t.silencing(ctx, e)
	case t.hidden(e) && (e.Type == event.TypeEdgeCreated || e.Type == event.TypeVectorStored):
		// It went with its node.
		return StateDeleted, nil, nil
	case t.hidden(e):
		return StateSuperseded, nil, nil
	case fact.Status == StateDisputed:
		return StateDisputed, nil, nil
	default:
		return StateCurrent, nil, nil
	}
}

// asFact asks the facts plugin about an event, since a correction ends a whole
// claim: every observation of the value, and not only the one that it names.
func (t *tracer) asFact(ctx context.Context, e *event.Event) (factEvent, error) {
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
		answer, err := t.consult(ctx, "facts", t.at, "history", arguments, nil, &page)
		if err != nil {
			return factEvent{}, err
		}
		t.coverage = t.coverage.limitedBy(answer)
		before := len(history.events)
		for _, past := range page.Events {
			history.events[past.EventID] = past
		}
		history.next, history.whole = page.Next, page.Next == "" || len(history.events) == before
	}
	return history.events[e.ID], nil
}
