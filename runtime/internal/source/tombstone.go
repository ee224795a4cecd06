package source

import (
	"cmp"

	"github.com/memrt/memrt/runtime/event"
)

// readTombstone leaves out the id and the timestamp, which are most often in
// the value that a tombstone lacks.
func (m *Mapping) readTombstone(e *Mapped, in *scope) (wanted bool, _ *Refusal) {
	typeSetting := "tombstone"
	switch {
	case m.SkipsTombstones():
		return false, nil
	case m.templates["tombstone"] != nil:
	case m.format == formatDebezium:
		table := in.topic.table()
		e.IfLive, e.Type, e.Payload, e.Metadata = true, table+endings[opDelete], rowOf(in.key), withChange(nil, opDelete, table)
		in.payload, typeSetting = e.Payload, "type"
	default:
		return false, refuse("the record is a tombstone: set tombstone=TYPE to admit it as an event, or tombstone=skip")
	}
	entity := "tombstone_entity"
	if m.templates[entity] == nil {
		entity = "entity"
	}
	return true, cmp.Or(m.fill(&e.Type, typeSetting, in), m.fill(&e.EntityID, entity, in), m.fill(&e.TenantID, "tenant", in))
}

// SkipsTombstones reports whether the mapping passes over them.
func (m *Mapping) SkipsTombstones() bool {
	text, _ := m.templates["tombstone"].constant()
	return text == skipTombstones
}

// Ends reports whether one of Debezium's tombstones deletes a row, given the last event
// that the topic gave its entity. It does if compaction has removed the delete before it.
func (e *Mapped) Ends(last *event.Event, topic Topic) bool {
	op, table := changeOf(last)
	if op == opDelete || e.Precedes(last) {
		return false
	}
	if table != "" && e.Type == topic.table()+endings[opDelete] {
		e.Type = table + endings[opDelete]
		e.Metadata = withChange(e.Metadata, opDelete, table)
	}
	return true
}

// MissedDelete returns the event for a delete that the topic no longer has, given the last
// event of its entity. It returns nothing if that is a delete itself.
func (m *Mapping) MissedDelete(last *event.Event) (*Mapped, *Refusal) {
	e := &Mapped{Place: PlaceOf(last), Event: event.Event{EntityID: last.EntityID, TenantID: last.TenantID, Metadata: last.Metadata}}
	e.ID = e.Place.ID() + "#deleted"
	op, table := changeOf(last)
	tombstone, _ := m.templates["tombstone"].constant()
	switch {
	case op == opDelete || last.Type == tombstone:
		return nil, nil
	case table != "" && m.templates["type"] == nil:
		e.Type, e.Payload, e.Metadata = table+endings[opDelete], last.Payload, withChange(last.Metadata, opDelete, table)
	case tombstone != "" && tombstone != skipTombstones:
		e.Type = tombstone
	default:
		return nil, refuse("the mapping has no type for a delete: set tombstone=TYPE, as a constant")
	}
	return e, nil
}

// ReadsDeletes reports whether it matters to the mapping that a key is deleted.
func (m *Mapping) ReadsDeletes() bool { return m.format == formatDebezium || !m.SkipsTombstones() }
