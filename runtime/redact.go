package runtime

import (
	"encoding/json"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/redact"
)

// Redact removes <private> spans and credentials from an event's payload and
// metadata, and if there were any, sets "redacted" in its metadata. It refuses
// an event with one in its id, type or entity, by which others may name it. A
// refusal is an [*event.Error].
func Redact(e *event.Event) error {
	if err := e.Normalize(); err != nil {
		return err
	}
	for _, name := range [][2]string{{"id", e.ID}, {"event_type", e.Type}, {"entity_id", e.EntityID}} {
		if redact.Text(name[1]) != name[1] {
			return &event.Error{Kind: ErrInvalid, Field: name[0], Reason: "holds what looks like a credential or a private span: choose another name"}
		}
	}
	return redactParts(e, &e.Payload, &e.Metadata)
}

// sanitise redacts a writer's event, if its route or the options call for that.
func (s *Store) sanitise(e *event.Event, route string) error {
	switch {
	case route == event.RouteHook:
		// Its metadata has only the names that the session is found by.
		return redactParts(e, &e.Payload)
	case route == event.RouteMCP || s.options.Capture.RedactAppends:
		return Redact(e)
	}
	return nil
}

// redactParts leaves the bytes of an event that has no secret as they are.
func redactParts(e *event.Event, parts ...*json.RawMessage) error {
	changed := false
	for _, part := range parts {
		if len(*part) == 0 {
			continue
		}
		cleaned, redacted, err := redact.JSON(*part, nil)
		if err != nil {
			return err
		}
		if redacted {
			*part, changed = cleaned, true
		}
	}
	if !changed {
		return nil
	}
	metadata := map[string]json.RawMessage{}
	if len(e.Metadata) > 0 {
		if err := json.Unmarshal(e.Metadata, &metadata); err != nil {
			return err
		}
	}
	metadata["redacted"] = json.RawMessage("true")
	e.Metadata = plainJSON(metadata)
	return e.Normalize()
}
