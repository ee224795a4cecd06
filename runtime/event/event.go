// Package event defines the envelope that every memory travels in, the
// built-in payload types with their schemas, and the limits on both.
//
// It imports nothing else from memrt but the packages instant, plainjson, samejson and usertext.
package event

import (
	"crypto/rand"
	"encoding/json"
	"strings"
	"time"

	"github.com/memrt/memrt/internal/samejson"
)

// DefaultTenant holds the events of a caller that names no tenant.
const DefaultTenant = "default"

// Event is one entry of the log.
type Event struct {
	// ID is unique in the tenant. Appending the same id and content again is a
	// no-op, and other content under that id is a conflict.
	ID       string `json:"id,omitempty"`
	Type     string `json:"event_type"`
	EntityID string `json:"entity_id"`
	TenantID string `json:"tenant_id,omitempty"`

	// Timestamp is when it happened. It defaults to RecordedAt.
	Timestamp time.Time `json:"timestamp,omitzero"`
	// ValidFrom and ValidTo say when what it states was true. A page of events can
	// be filtered by them. They change no other answer of memrt's.
	ValidFrom time.Time `json:"valid_from,omitzero"`
	ValidTo   time.Time `json:"valid_to,omitzero"`

	// Payload and Metadata are JSON objects. Numbers keep every digit.
	Payload  json.RawMessage `json:"payload"`
	Metadata json.RawMessage `json:"metadata,omitempty"`

	// ExpectedOffset refuses the append if the entity has an event after this
	// offset. Zero demands a new entity. It is not stored.
	ExpectedOffset *uint64 `json:"expected_offset,omitempty"`
	// ExpectedVersion refuses the append unless the entity has had exactly this
	// many events. It is not stored.
	ExpectedVersion *uint64 `json:"expected_version,omitempty"`

	// Offset and RecordedAt are set by the log, and ignored in an append.
	Offset     uint64    `json:"offset,omitempty"`
	RecordedAt time.Time `json:"recorded_at,omitzero"`
	// Stamp is set by the runtime, and ignored in an append.
	Stamp Stamp `json:"stamp,omitzero"`
	// Position is where a log in Kafka has the event's record, counted from 1.
	Position uint64 `json:"-"`
}

// Ack is the log's answer for one event of a stored batch.
type Ack struct {
	ID     string `json:"id"`
	Offset uint64 `json:"offset"`
	// Version is the entity's with this event. In Go, only an event with an ExpectedVersion gets it.
	Version uint64 `json:"version,omitempty"`
	// Duplicate means that the log already had this event, at Offset.
	Duplicate bool `json:"duplicate,omitempty"`
	// Forgotten marks a duplicate whose original was erased. It stays erased.
	Forgotten bool `json:"forgotten,omitempty"`
}

// NewID returns a random event id. A client that makes its ids before the
// first attempt can retry an append safely.
func NewID() string {
	return strings.ToLower(rand.Text())
}

// Repeats reports whether e, on its way into the log, has the content of the
// stored event. The timestamp is content only if e has one.
func (e *Event) Repeats(stored *Event) bool {
	return e.Type == stored.Type &&
		e.EntityID == stored.EntityID &&
		(e.Timestamp.IsZero() || e.Timestamp.Equal(stored.Timestamp)) &&
		e.ValidFrom.Equal(stored.ValidFrom) && e.ValidTo.Equal(stored.ValidTo) &&
		samejson.Equal(e.Payload, stored.Payload) &&
		samejson.Equal(e.Metadata, stored.Metadata)
}
