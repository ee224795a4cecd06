package ingest

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/memrt/memrt/internal/bind"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/plainjson"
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
			return &event.Error{Kind: fault.ErrInvalid, Field: name[0], Reason: "holds what looks like a credential or a private span: choose another name"}
		}
	}
	return redactParts(e, &e.Payload, &e.Metadata)
}

// RedactImported is [Redact] for another system's event, whose names nobody can
// choose again. An entity that is named by a credential gets a hash for a name,
// here and in the edges that lead to it.
func RedactImported(e *event.Event) error {
	if err := e.Normalize(); err != nil {
		return err
	}
	entity := redact.Entity(e.EntityID)
	renamed := entity != e.EntityID
	e.EntityID = entity
	if e.Type == event.TypeEdgeCreated {
		var members map[string]json.RawMessage
		_ = json.Unmarshal(e.Payload, &members) // Admission says what is wrong with it.
		for _, end := range []string{"source", "target"} {
			if name := bind.StringMember(e.Payload, end); redact.Entity(name) != name {
				members[end] = plainjson.Of(redact.Entity(name))
				e.Payload, renamed = plainjson.Of(members), true
			}
		}
	}
	if err := Redact(e); err != nil || !renamed {
		return err
	}
	return markRedacted(e)
}

// sanitise redacts a writer's event, if its route or the options call for that.
func (s *Service) sanitise(e *event.Event, route string) error {
	switch {
	case route == event.RouteApproval:
		return nil // Approve has done it, and knows that the key is only a title.
	case route == event.RouteHook:
		// Its metadata has only the names that the session is found by.
		return redactParts(e, &e.Payload)
	case route == event.RouteMCP || s.RedactAll:
		return Redact(e)
	}
	return nil
}

// RedactContent is [Redact] for an event about an entity that is stored already,
// which must be open to correction whatever its name.
func RedactContent(e *event.Event) error {
	if err := e.Normalize(); err != nil {
		return err
	}
	return redactParts(e, &e.Payload, &e.Metadata)
}

// matchEarlierWrites makes a redacted event a plain repeat, if the log has it from
// a time when less was redacted. Otherwise a retry or a repeated import would conflict.
func (s *Service) matchEarlierWrites(ctx context.Context, tenant string, batch []event.Event) error {
	for i := range batch {
		e := &batch[i]
		if string(bind.Member(e.Metadata, "redacted")) != "true" {
			continue
		}
		stored, err := s.Log.ByID(ctx, tenant, e.ID)
		if errors.Is(err, fault.ErrNotFound) {
			continue
		} else if err != nil {
			return err
		}
		if !e.Repeats(&stored) && repeatsOnceRedacted(e, stored) {
			e.EntityID, e.Payload, e.Metadata = stored.EntityID, stored.Payload, stored.Metadata
		}
	}
	return nil
}

func repeatsOnceRedacted(e *event.Event, stored event.Event) bool {
	err := RedactImported(&stored)
	return err == nil && e.Repeats(&stored)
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
	return markRedacted(e)
}

func markRedacted(e *event.Event) error {
	metadata := map[string]json.RawMessage{}
	if len(e.Metadata) > 0 {
		if err := json.Unmarshal(e.Metadata, &metadata); err != nil {
			return err
		}
	}
	metadata["redacted"] = json.RawMessage("true")
	e.Metadata = plainjson.Of(metadata)
	return e.Normalize()
}
