package runtime

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"unicode/utf8"

	"github.com/memrt/memrt/runtime/event"
)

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
func (s *Store) Observe(ctx context.Context, request ObserveRequest) (Claimed, error) {
	if request.Key == "" {
		return Claimed{}, fail(ErrInvalid, "key is missing: say which of the entity's facts this is")
	}
	if err := cmp.Or(checkValue(request.Value), checkText(request.Key), request.check()); err != nil {
		return Claimed{}, err
	}
	e, err := event.New(request.EntityID, event.MemoryObserved{Key: request.Key, Value: request.Value, Confidence: request.Confidence})
	if err != nil {
		return Claimed{}, err
	}
	e.ID, e.ExpectedOffset = request.ID, request.ExpectedOffset
	if e.Metadata, err = json.Marshal(request.within(callerOf(ctx))); err != nil {
		return Claimed{}, err
	}
	if err := Redact(&e); err != nil {
		return Claimed{}, err
	}
	return s.claim(ctx, request.Tenant, request.Key, e)
}

// claim sanitises and appends a claim, and whatever follows from it.
func (s *Store) claim(ctx context.Context, tenant, key string, events ...event.Event) (Claimed, error) {
	for i := range events {
		if err := redactContent(&events[i]); err != nil {
			return Claimed{}, err
		}
	}
	appended, err := s.Append(ctx, tenant, events...)
	if err != nil {
		return Claimed{}, err
	}
	claimed := Claimed{Ack: appended.Events[0]}
	if !claimed.Forgotten {
		claimed.EntityID, claimed.Key = events[0].EntityID, key
	}
	return claimed, nil
}

// within fills in the project of a caller that has only one.
func (a Attribution) within(caller Caller) Attribution {
	if a.Project == "" && len(caller.Projects) == 1 {
		a.Project = caller.Projects[0]
	}
	return a
}

func (a Attribution) check() error {
	if !slices.Contains([]event.Standing{"", event.StandingUser, event.StandingTool, event.StandingAgent}, event.Standing(a.Origin)) {
		return fail(ErrInvalid, "origin is %.80q: it is user, tool or agent", a.Origin)
	}
	return checkText(a.Source, a.SourceEventID, a.SourceVersion, a.Project, a.Agent, a.SessionID)
}

func checkValue(value json.RawMessage) error {
	switch {
	case len(value) == 0:
		return fail(ErrInvalid, "value is missing")
	case !json.Valid(value):
		return fail(ErrInvalid, "value is not JSON: put text in double quotes")
	}
	return nil
}

// checkText refuses what JSON would silently change.
func checkText(texts ...string) error {
	for _, text := range texts {
		if !utf8.ValidString(text) {
			return fail(ErrInvalid, "%.80q is not valid UTF-8", text)
		}
	}
	return nil
}
