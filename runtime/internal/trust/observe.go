package trust

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/access"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/ingest"
)

// ObserveRequest claims that a key of an entity has a value.
type ObserveRequest struct {
	Tenant   string `json:"-"`
	EntityID string `json:"entity_id"`
	Key      string `json:"key"`
	// Value is any JSON.
	Value      json.RawMessage `json:"value"`
	Confidence *float64        `json:"confidence,omitempty"`
	Attribution
	// ID names the event. With it, a retry stores nothing twice.
	ID string `json:"id,omitempty"`
	// ExpectedOffset refuses the claim if the entity has an event after this offset.
	ExpectedOffset *uint64 `json:"expected_offset,omitempty"`
}

// Claimed names a stored observation, correction, retraction or lesson.
type Claimed struct {
	event.Ack
	// EntityID and Key are empty if the event was forgotten.
	EntityID string `json:"entity_id,omitempty"`
	Key      string `json:"key,omitempty"`
}

// Observe stores a claim. If the fact has that value already, the claim supports
// it. If it has another, the fact is disputed: change a value with [Store.Correct].
func (s *Service) Observe(ctx context.Context, request ObserveRequest) (Claimed, error) {
	if request.Key == "" {
		return Claimed{}, fault.Invalid("key is missing: say which of the entity's facts this is")
	}
	if err := cmp.Or(checkValue(request.Value), fault.CheckText(request.Key), request.check()); err != nil {
		return Claimed{}, err
	}
	observed := event.MemoryObserved{Key: request.Key, Value: request.Value, Confidence: request.Confidence}
	e, err := ingest.NewEvent(request.ID, request.EntityID, observed, request.within(ctx))
	if err != nil {
		return Claimed{}, err
	}
	e.ExpectedOffset = request.ExpectedOffset
	if err := ingest.Redact(&e); err != nil {
		return Claimed{}, err
	}
	return s.claim(ctx, request.Tenant, request.Key, e)
}

// claim sanitises and appends a claim, and whatever follows from it.
func (s *Service) claim(ctx context.Context, tenant, key string, events ...event.Event) (Claimed, error) {
	for i := range events {
		if err := ingest.RedactContent(&events[i]); err != nil {
			return Claimed{}, err
		}
	}
	appended, err := s.Ingest.Append(ctx, tenant, events...)
	if err != nil {
		return Claimed{}, err
	}
	claimed := Claimed{Ack: appended.Events[0]}
	if !claimed.Forgotten {
		claimed.EntityID, claimed.Key = events[0].EntityID, key
	}
	return claimed, nil
}

func checkValue(value json.RawMessage) error {
	switch {
	case len(value) == 0:
		return fault.Invalid("value is missing")
	case !json.Valid(value):
		return fault.Invalid("value is not JSON: put text in double quotes")
	}
	return nil
}

// Attribution says where a claim comes from, and its scope for recall. It becomes
// the event's metadata. The stamp vouches for Source and Origin only as far as
// the caller may claim them.
type Attribution struct {
	Source        string `json:"source,omitempty"`
	SourceEventID string `json:"source_event_id,omitempty"`
	SourceVersion string `json:"source_version,omitempty"`
	// Origin is "user", "tool" or "agent".
	Origin    string `json:"origin,omitempty"`
	Project   string `json:"project,omitempty"`
	Agent     string `json:"agent,omitempty"`
	SessionID string `json:"session_id,omitempty"`
}

func (a Attribution) check() error {
	if !slices.Contains([]event.Standing{"", event.StandingUser, event.StandingTool, event.StandingAgent}, event.Standing(a.Origin)) {
		return fault.Invalid("origin is %.80q: it is user, tool or agent", a.Origin)
	}
	return fault.CheckText(a.Source, a.SourceEventID, a.SourceVersion, a.Project, a.Agent, a.SessionID)
}

// within fills in the project of a caller that has only one.
func (a Attribution) within(ctx context.Context) Attribution {
	a.Project = access.ProjectOf(ctx, a.Project)
	return a
}
