package trust

import (
	"cmp"
	"context"
	"encoding/json"

	"github.com/memrt/memrt/runtime/event"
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
	e, err := event.New(request.EntityID, event.MemoryObserved{Key: request.Key, Value: request.Value, Confidence: request.Confidence})
	if err != nil {
		return Claimed{}, err
	}
	e.ID, e.ExpectedOffset = request.ID, request.ExpectedOffset
	if e.Metadata, err = json.Marshal(request.within(ctx)); err != nil {
		return Claimed{}, err
	}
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
