package main

import (
	"encoding/json"

	"github.com/memrt/memrt/internal/packed"
	"github.com/memrt/memrt/internal/rules"
	"github.com/memrt/memrt/internal/rules/claims"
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

func (l *ledger) observe(e sdk.Event, o observation) error {
	l.add(e, observed, &o.subject, &rules.Event{Value: o.Value, Confidence: o.Confidence})
	return nil
}

type correction struct {
	subject
	Value      json.RawMessage `json:"value"`
	Supersedes string          `json:"supersedes"`
}

func (l *ledger) correct(e sdk.Event, c correction) error {
	l.add(e, corrected, &c.subject, &rules.Event{Link: rules.Link{Supersedes: c.Supersedes}, Value: c.Value})
	return nil
}

type retraction struct {
	subject
	Supersedes string   `json:"supersedes"`
	Reason     *string  `json:"reason" rare:"Many writers give none."`
	Also       []uint64 `json:"also_offsets,omitempty" rare:"Only an erasure's stand-in has it."`
}

func (l *ledger) retract(e sdk.Event, r retraction) error {
	record := l.add(e, retracted, &r.subject, &rules.Event{Link: rules.Link{Supersedes: r.Supersedes}, Also: r.Also})
	if r.Reason != nil {
		record.reason = l.texts.Add(*r.Reason)
	}
	return nil
}

func (l *ledger) setAuthority(_ sdk.Event, a rules.Authority) error { return l.SetAuthority(a) }

// add completes a claim from its envelope and subject, and puts it at the end of its fact's history.
func (l *ledger) add(e sdk.Event, k kind, s *subject, claim *rules.Event) *entryRecord {
	claim.ID, claim.Type, claim.EntityID, claim.Offset = e.ID, e.Type, e.EntityID, e.Offset
	claim.Key, claim.Stamp, claim.Project = s.Key, s.Stamp, s.Metadata.Project
	added := l.Fold(claim)
	f, m := l.FactOf(added), &s.Metadata
	history := l.facts.Reach(f)
	if history.events == 0 {
		l.list(f)
	}
	record := l.entries.Reach(added)
	*record = entryRecord{
		offset: e.Offset, timestamp: instantOf(e.Timestamp), recordedAt: instantOf(e.RecordedAt),
		kind: k, earlier: history.latest, confidence: claims.Unstated,
		standing: l.texts.Add(s.Stamp.Standing), vouched: l.texts.Add(s.Stamp.Source), route: l.texts.Add(s.Stamp.Route),
		source: sourceRecord{l.addJSON(m.Name), l.addJSON(m.EventID), l.addJSON(m.Version), l.addJSON(m.Origin)},
	}
	if k != retracted {
		record.value = l.texts.Add(packed.View(claim.Value))
	}
	if claim.Confidence != nil {
		record.confidence = *claim.Confidence
	}
	history.latest = added
	history.events++
	return record
}

// list puts a new fact last among its entity's.
func (l *ledger) list(f fact) {
	entity := l.entities.Reach(l.Entity(f))
	if entity.last == 0 {
		entity.first = f
	} else {
		l.facts.At(entity.last).next = f
	}
	entity.last = f
}

func (l *ledger) addJSON(text json.RawMessage) uint32 {
	if len(text) == 0 || string(text) == "null" {
		return 0
	}
	return l.texts.Add(packed.View(text))
}
