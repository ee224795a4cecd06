package provenance

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/memrt/memrt/internal/bind"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/captured"
	"github.com/memrt/memrt/runtime/internal/fate"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/health"
	"github.com/memrt/memrt/runtime/internal/rank"
	"github.com/memrt/memrt/runtime/internal/reads"
	"github.com/memrt/memrt/runtime/internal/recall"
	"github.com/memrt/memrt/runtime/internal/redact"
	"github.com/memrt/memrt/runtime/internal/timeline"
	"github.com/memrt/memrt/sdk/abi"
)

const defaultDecisions = 100

// WhyRequest asks for the provenance of a decision or a memory.
type WhyRequest struct {
	Tenant string `json:"-"`
	ID     string `json:"id"`
	// Limit bounds Decisions: 100 by default, at most 1,000.
	Limit int `json:"limit,omitempty"`
	// Brief asks for the subject's trace alone: no memories, recall or decisions.
	Brief bool          `json:"brief,omitempty"`
	AsOf  timeline.AsOf `json:"as_of,omitzero"`
	Wait  time.Duration `json:"-"`
}

// Provenance is the path from sources to an action. It reads in the order of its
// fields: the recall selected the memories, each from its own sources; they led
// to the subject; and the decisions relied on that.
type Provenance struct {
	// Kind is that of the subject. A forgotten one counts as a memory.
	Kind string `json:"kind" enum:"decision,memory"`
	// Recall is absent unless the decision was recorded with one.
	Recall *RecordedRecall `json:"recall,omitempty"`
	// Memories are those that a decision names, in its order: at most 2,000 of MemoryCount.
	Memories    []Trace `json:"memories"`
	MemoryCount int     `json:"memory_count"`
	// Subject is the event that was asked about.
	Subject Trace `json:"subject"`
	// Decisions relied on the subject: the newest of DecisionCount.
	Decisions     []Reliance    `json:"decisions"`
	DecisionCount uint64        `json:"decision_count"`
	Offset        uint64        `json:"offset"`
	Status        health.Health `json:"status"`
	Reason        string        `json:"reason,omitempty"`
}

// Reliance is a decision that relied on a memory.
type Reliance struct {
	Decision Evidence `json:"decision"`
	// State is what has become of the decision itself.
	State fate.State `json:"state" enum:"current,disputed,overruled,superseded,retracted,deleted,forgotten,unknown"`
	// Ended is absent while the memory stands.
	Ended Timing `json:"ended,omitempty" enum:"before_decision,after_decision"`
}

// Timing places the end of a memory against a decision, by the log's order.
type Timing string

// A decision made after the end relied on what was already known to be wrong.
const (
	BeforeDecision Timing = "before_decision"
	AfterDecision  Timing = "after_decision"
)

// Why tells which memories led to a decision and what has become of them, or
// where a memory came from and which decisions relied on it.
func (s *Service) Why(ctx context.Context, request WhyRequest) (Provenance, error) {
	if request.ID == "" {
		return Provenance{}, fault.Invalid("the id is empty: give that of a decision or a memory")
	} else if request.Limit < 0 || request.Limit > recall.MaxHits {
		return Provenance{}, fault.Invalid("limit is %d, but it must be from 1 to %d", request.Limit, recall.MaxHits)
	}
	at, err := s.Reads.Point(ctx, request.Tenant, request.AsOf, request.Wait)
	if err != nil {
		return Provenance{}, err
	}
	if request.ID, err = s.Reads.ResolveID(reads.WithoutSpool(ctx), request.Tenant, request.ID, reads.ToRead); err != nil {
		return Provenance{}, err
	}
	s.Reads.Wake(abi.RoleReliance, at)
	t, err := s.trace(ctx, at)
	if err != nil {
		return Provenance{}, err
	}
	p := Provenance{Kind: "memory", Memories: []Trace{}, Decisions: []Reliance{}, Offset: t.At.Offset}
	if p.Subject, err = t.follow(ctx, request.ID); err != nil {
		return Provenance{}, err
	} else if p.Subject.State == fate.StateUnknown {
		return Provenance{}, t.noSuchEvent(request)
	}
	if e := p.Subject.stored; e != nil && e.Type == event.TypeDecisionRecorded {
		p.Kind = "decision"
	}
	if !request.Brief {
		if err := t.grounds(ctx, request.Wait, &p); err != nil {
			return Provenance{}, err
		}
		if err := t.reliances(ctx, cmp.Or(request.Limit, defaultDecisions), &p); err != nil {
			return Provenance{}, err
		}
	}
	p.Subject.stored = nil
	p.Status, p.Reason = t.Coverage.Status, t.Coverage.Reason
	return p, nil
}

func (t *tracer) noSuchEvent(request WhyRequest) error {
	if !request.AsOf.IsZero() {
		return fault.NotFound("the tenant %q had no event %.200q as of %s", t.At.Tenant, request.ID, request.AsOf)
	}
	return fault.NotFound("the tenant %q has no event %.200q", t.At.Tenant, request.ID)
}

// grounds adds what led to the subject, if that is a decision.
func (t *tracer) grounds(ctx context.Context, wait time.Duration, p *Provenance) (err error) {
	if p.Kind != "decision" {
		return nil
	}
	decision := p.Subject.stored
	ids := listedIDs(decision.Payload, "memory_event_ids")
	p.MemoryCount = len(ids)
	for _, id := range ids[:min(len(ids), 2*recall.MaxHits)] {
		memory, err := t.follow(ctx, id)
		if err != nil {
			return err
		}
		memory.Ended, memory.stored = memory.endedAgainst(decision.Offset), nil
		p.Memories = append(p.Memories, memory)
	}
	p.Recall, err = t.replay(ctx, decision.ID, wait)
	return err
}

// listedIDs reads a member that lists ids. It passes over what is no id, since
// metadata is free-form and an operator may have replaced a schema.
func listedIDs(object []byte, name string) []string {
	var items []any
	if json.Unmarshal(bind.Member(object, name), &items) != nil {
		items = []any{bind.StringMember(object, name)} // Erasure too takes one id for a list.
	}
	var ids []string
	for _, item := range items {
		if id, ok := item.(string); ok && id != "" {
			ids = append(ids, id)
		}
	}
	return distinctIDs(ids)
}

// reliances adds the decisions that relied on the subject.
func (t *tracer) reliances(ctx context.Context, limit int, p *Provenance) error {
	var allow []byte
	if t.Bound() {
		allow = t.Known.Bitmap
		if t.Known.Status == health.Unavailable {
			return nil
		}
	}
	var relying struct {
		Offsets []uint64
		Count   uint64
	}
	answer, err := t.Reads.Consult(ctx, abi.RoleReliance, t.At, "relying", map[string]any{"event_id": p.Subject.ID, "limit": limit}, allow, &relying)
	if err != nil {
		return err
	}
	t.Coverage, p.DecisionCount = t.Coverage.LimitedBy(answer), relying.Count
	for _, offset := range relying.Offsets[:min(len(relying.Offsets), limit)] {
		e, err := t.View.ByOffset(ctx, offset)
		if errors.Is(err, fault.ErrNotFound) {
			p.DecisionCount--
			continue
		} else if err != nil {
			return err
		}
		decision, err := t.evidence(ctx, &e)
		if err != nil {
			return err
		}
		state, _, err := t.Fate(ctx, &e)
		if err != nil {
			return err
		}
		p.Decisions = append(p.Decisions, Reliance{Decision: *decision, State: state, Ended: p.Subject.endedAgainst(offset)})
	}
	return nil
}

// Evidence is an event as provenance shows it.
type Evidence struct {
	ID         string    `json:"id"`
	EntityID   string    `json:"entity_id"`
	EventType  string    `json:"event_type"`
	Offset     uint64    `json:"offset"`
	Timestamp  time.Time `json:"timestamp"`
	RecordedAt time.Time `json:"recorded_at"`
	// Text is the start of its recall text, or the reason of a retraction.
	Text      string `json:"text"`
	Truncated bool   `json:"truncated,omitempty"`
	// Standing and Stamp are vouched for, and Source is only claimed, as in a [Hit].
	Standing event.Standing `json:"standing"`
	Stamp    event.Stamp    `json:"stamp,omitzero"`
	Source   recall.Source  `json:"source,omitzero"`
}

// evidence returns nil for no event, and for one that the caller may not see.
func (t *tracer) evidence(ctx context.Context, e *event.Event) (*Evidence, error) {
	if e == nil {
		return nil, nil
	}
	if seen, err := t.View.Sees(ctx, e); err != nil || !seen {
		return nil, err
	}
	source, err := recall.SourceOf(ctx, t.View, e)
	if err != nil {
		return nil, err
	}
	text, err := t.Reads.Text(ctx, t.At.Tenant, e)
	if e.Type == event.TypeMemoryRetracted {
		text = redact.Text(bind.StringMember(e.Payload, "reason"))
	}
	excerpt, read := rank.ExcerptAt(text, 0), captured.Attributed(*e)
	return &Evidence{
		ID: e.ID, EntityID: e.EntityID, EventType: e.Type, Offset: e.Offset, Timestamp: e.Timestamp, RecordedAt: e.RecordedAt,
		Text: excerpt, Truncated: excerpt != text, Standing: read.Standing(), Stamp: read.Stamp, Source: source,
	}, err
}
