package log

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"time"

	"github.com/memrt/memrt/internal/bind"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/plainjson"
)

// Patch says what stands at an offset after an erasure, so that an earlier event
// stays hidden in every projection, whether or not that knows of erasure. It
// names that event by offset, and so holds nothing of it.
type Patch struct {
	Offset uint64 `json:"offset"`
	// Hides is an earlier offset. If its event is gone too, so is a stand-in.
	Hides uint64 `json:"hides"`
	// StandIn is the type of the event that replaces the erased one: a retraction
	// or a delete. If it is empty, the event at Offset is a correction or
	// retraction that stays, and is pointed at Hides in place of its erased target.
	StandIn string `json:"stand_in,omitempty"`
	// Also has an offset for each other part of a claim's support that the erased
	// event had ended. A stand-in has lost the stamp and project that decided it.
	Also []uint64 `json:"also,omitempty"`
}

// NewStandIn returns the event that replaces an erased one. hidden is the event
// at p.Hides.
func (p Patch) NewStandIn(hidden *event.Event, recordedAt time.Time) event.Event {
	payload := []byte("{}")
	if p.StandIn == event.TypeMemoryRetracted {
		key, _ := ClaimedKey(hidden)
		payload, _ = json.Marshal(struct { // It has only strings and numbers.
			event.MemoryRetracted
			Also []uint64 `json:"also_offsets,omitempty"`
		}{event.MemoryRetracted{Key: cmp.Or(key, event.TextKey), Supersedes: hidden.ID}, p.Also})
	}
	return event.Event{
		ID: p.StandInID(), Type: p.StandIn, EntityID: hidden.EntityID, TenantID: hidden.TenantID,
		Offset: p.Offset, Timestamp: recordedAt, RecordedAt: recordedAt, Payload: payload,
		Stamp: event.Stamp{Route: event.RouteErasure},
	}
}

// StandInID tells this stand-in from the others that its offset may have.
func (p Patch) StandInID() string {
	sum := sha256.Sum256(fmt.Append(nil, p.Hides, p.Also))
	return fmt.Sprintf("memrt:stand-in:%d:%x", p.Offset, sum[:8])
}

// ClaimedKey returns the key that an event gives a value. For any other memory
// it returns [event.TextKey] and false.
func ClaimedKey(e *event.Event) (key string, ok bool) {
	if e.Type != event.TypeMemoryObserved && e.Type != event.TypeMemoryCorrected {
		return event.TextKey, false
	}
	return bind.StringMember(e.Payload, "key"), true
}

// IsStandIn reports whether an erasure put an event in the place of another.
func IsStandIn(e *event.Event) bool {
	return e.Stamp.Route == event.RouteErasure && e.Type != TypeKey && e.Type != TypeReceipt
}

// Repointed returns a correction or retraction that supersedes hidden instead.
func Repointed(e event.Event, hidden *event.Event) (event.Event, error) {
	if bind.StringMember(e.Payload, "supersedes") == hidden.ID {
		return e, nil
	}
	var members map[string]json.RawMessage
	err := json.Unmarshal(e.Payload, &members)
	if err == nil {
		members["supersedes"] = plainjson.Of(hidden.ID)
		e.Payload = plainjson.Of(members)
	}
	return e, err
}
