package provenance

import (
	"context"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/fate"
)

const (
	// maxAncestors bounds the sources of one memory, and maxAnswerAncestors those
	// of all the memories in an answer.
	maxAncestors       = 50
	maxAnswerAncestors = 2000
	// maxCorrections bounds the chain that is followed to a memory's latest word.
	maxCorrections = 100
)

// Trace is one event, with where it came from and what has become of it.
type Trace struct {
	ID    string     `json:"id"`
	State fate.State `json:"state" enum:"current,disputed,overruled,superseded,retracted,deleted,forgotten,unknown"`
	// Event is absent if it is forgotten or unknown.
	Event *Evidence `json:"event,omitempty"`
	// DerivedFrom lists the events that it was made from, then those that they
	// were made from, and so on. MoreSources means that the list was cut short.
	DerivedFrom []Ancestor `json:"derived_from,omitempty"`
	MoreSources bool       `json:"more_sources,omitempty"`
	// EndedBy is the correction, retraction, update or delete that ended it.
	// Latest is the last word since then, if that is another event.
	EndedBy *Evidence `json:"ended_by,omitempty"`
	Latest  *Evidence `json:"latest,omitempty"`
	// Ended is set on a decision's memory whose end is known.
	Ended Timing `json:"ended,omitempty" enum:"before_decision,after_decision"`

	stored  *event.Event
	endedAt uint64
}

// Ancestor is an event that another was made from.
type Ancestor struct {
	ID string `json:"id"`
	// Of is the id of the event that was made from it.
	Of    string     `json:"of"`
	State fate.State `json:"state" enum:"current,disputed,overruled,superseded,retracted,deleted,forgotten,unknown"`
	Event *Evidence  `json:"event,omitempty"`
}

func (trace *Trace) endedAgainst(decisionOffset uint64) Timing {
	switch {
	case trace.endedAt == 0:
		return ""
	case trace.endedAt < decisionOffset:
		return BeforeDecision
	default:
		return AfterDecision
	}
}

// follow traces the event with an id back to its sources and on to its end.
func (t *tracer) follow(ctx context.Context, id string) (trace Trace, err error) {
	trace.ID = id
	if trace.stored, trace.State, err = t.Find(ctx, id); err != nil || trace.stored == nil {
		return trace, err
	}
	if trace.Event, err = t.evidence(ctx, trace.stored); err != nil {
		return trace, err
	}
	if err := t.ancestors(ctx, &trace); err != nil {
		return trace, err
	}
	var by *event.Event
	if trace.State, by, err = t.Fate(ctx, trace.stored); err != nil || by == nil {
		return trace, err
	}
	trace.endedAt = by.Offset
	if trace.EndedBy, err = t.evidence(ctx, by); err != nil {
		return trace, err
	}
	latest, err := t.lastWord(ctx, by)
	if err == nil && latest.Offset != by.Offset {
		trace.Latest, err = t.evidence(ctx, latest)
	}
	return trace, err
}

// lastWord follows corrections and versions until one has not been ended.
func (t *tracer) lastWord(ctx context.Context, e *event.Event) (_ *event.Event, err error) {
	if e, err = t.LastVersion(ctx, e); err != nil {
		return nil, err
	}
	for range maxCorrections {
		_, by, err := t.Fate(ctx, e)
		if err != nil || by == nil {
			return e, err
		}
		e = by
	}
	return e, nil
}

// ancestors follows derived_from, breadth first.
func (t *tracer) ancestors(ctx context.Context, trace *Trace) error {
	seen := map[string]bool{trace.ID: true}
	for queue := []*event.Event{trace.stored}; len(queue) > 0; queue = queue[1:] {
		for _, id := range listedIDs(queue[0].Metadata, event.DerivedFrom) {
			if seen[id] {
				continue
			}
			if len(trace.DerivedFrom) == maxAncestors || t.ancestorCount == maxAnswerAncestors {
				trace.MoreSources = true
				return nil
			}
			e, state, err := t.Find(ctx, id)
			if err == nil && e != nil {
				state, _, err = t.Fate(ctx, e)
				queue = append(queue, e)
			}
			if err != nil {
				return err
			}
			shown, err := t.evidence(ctx, e)
			if err != nil {
				return err
			}
			seen[id] = true
			t.ancestorCount++
			trace.DerivedFrom = append(trace.DerivedFrom, Ancestor{ID: id, Of: queue[0].ID, State: state, Event: shown})
		}
	}
	return nil
}
