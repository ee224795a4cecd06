package main

import (
	"encoding/json"

	"github.com/memrt/memrt/internal/rules"
	"github.com/memrt/memrt/sdk"
)

// source is raw JSON because metadata is free-form: a version that is a number
// must not cost the event.
type source struct {
	Name    json.RawMessage `json:"source,omitempty"`
	EventID json.RawMessage `json:"source_event_id,omitempty"`
	Version json.RawMessage `json:"source_version,omitempty"`
	Origin  json.RawMessage `json:"origin,omitempty"`
}

func (s *source) bytes() int { return len(s.Name) + len(s.EventID) + len(s.Version) + len(s.Origin) }

type subject struct {
	Key      string      `json:"key"`
	Stamp    rules.Stamp `memrt:"stamp"`
	Metadata struct {
		source
		Project json.RawMessage `json:"project,omitempty"`
	} `memrt:"metadata" json:",omitzero" rare:"Many writers name no source."`
}

type observation struct {
	subject
	Value      json.RawMessage `json:"value"`
	Confidence *float64        `json:"confidence" rare:"Many writers state none."`
}

func (s *store) observe(e sdk.Event, o observation) error {
	return s.file(e, &o.subject, &record{Kind: observed, Value: o.Value, Confidence: o.Confidence})
}

type correction struct {
	subject
	Value      json.RawMessage `json:"value"`
	Supersedes string          `json:"supersedes"`
}

func (s *store) correct(e sdk.Event, c correction) error {
	return s.file(e, &c.subject, &record{Kind: corrected, Value: c.Value, Supersedes: c.Supersedes})
}

type retraction struct {
	subject
	Supersedes string   `json:"supersedes"`
	Reason     *string  `json:"reason" rare:"Many writers give none."`
	Also       []uint64 `json:"also_offsets,omitempty" rare:"Only an erasure's stand-in has it."`
}

func (s *store) retract(e sdk.Event, r retraction) error {
	filed := record{Kind: retracted, Supersedes: r.Supersedes, Also: r.Also}
	if r.Reason != nil {
		filed.Reason = *r.Reason
	}
	return s.file(e, &r.subject, &filed)
}

func (s *store) setAuthority(e sdk.Event, a rules.Authority) error {
	s.authorities.Put(keyNumber(e.Offset), authority{a, e.Offset})
	return new(rules.Policy).Set(a)
}

// file completes a record from its envelope and subject, and puts it at the end of its thread.
func (s *store) file(e sdk.Event, about *subject, r *record) error {
	m := &about.Metadata
	r.ID, r.Offset, r.Timestamp, r.RecordedAt = e.ID, e.Offset, e.Timestamp, e.RecordedAt
	r.Key, r.Stamp, r.Project = about.Key, about.Stamp, m.Project
	r.Source = source{unlessNull(m.Name), unlessNull(m.EventID), unlessNull(m.Version), unlessNull(m.Origin)}

	at := filing{threadFor(r.Key), e.Offset}
	switch event := r.event(e.EntityID); {
	case event.IsStandIn() && r.Kind != observed:
		// It has lost its key, and is of its target's fact.
		if target, known := s.find(r.Supersedes); known {
			at.Thread = target.Thread
		}
		if at.Thread != sharedThread {
			r.Key = at.Thread
		}
	case rules.Name(r.Project) == "":
		r.Project = nil
		if inherited := rules.Inherit(event.Link, nil, func(id string) string { return s.projectOf(e.EntityID, id) }); inherited != "" {
			r.Project = json.RawMessage(inherited)
		}
	}
	s.ids.Put(e.ID, at)
	if err := s.put(at.key(e.EntityID), r); err != nil {
		return err
	}
	var begun bool
	if at.Thread != sharedThread {
		var t thread
		key := threadKey(e.EntityID, at.Thread)
		t, begun = s.threads.Get(key)
		s.extend(&t, e.EntityID, r)
		s.threads.Put(key, t)
	}
	if !begun {
		s.starts.Put(keyPart(e.EntityID)+keyNumber(e.Offset), at)
	}
	return nil
}

// projectOf returns that of an earlier event of the entity, as JSON.
func (s *store) projectOf(entityID, eventID string) string {
	at, known := s.find(eventID)
	if !known {
		return ""
	}
	key := at.key(entityID)
	row, _ := s.events.Get(key)
	return string(s.whole(key, row).Project)
}

func unlessNull(text json.RawMessage) json.RawMessage {
	if string(text) == "null" {
		return nil
	}
	return text
}
