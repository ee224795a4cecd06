package source

import (
	"cmp"
)

// readTombstone leaves out the id and the timestamp, which are most often in
// the value that a tombstone lacks.
func (m *Mapping) readTombstone(e *Mapped, in *scope) (wanted bool, _ *Refusal) {
	switch {
	case m.SkipsTombstones():
		return false, nil
	case m.templates["tombstone"] != nil:
	case m.format == formatDebezium:
		table := in.topic.table()
		e.IfLive, e.Type, e.Payload, e.Metadata = true, table+endings[opDelete], rowOf(in.key), changeMetadata(opDelete, table)
		in.payload = e.Payload
	default:
		return false, refuse("the record is a tombstone: set tombstone=TYPE to admit it as an event, or tombstone=skip")
	}
	entity := "tombstone_entity"
	if m.templates[entity] == nil {
		entity = "entity"
	}
	return true, cmp.Or(m.fill(&e.Type, "tombstone", in), m.fill(&e.EntityID, entity, in), m.fill(&e.TenantID, "tenant", in))
}

// SkipsTombstones reports whether the mapping passes over them.
func (m *Mapping) SkipsTombstones() bool {
	text, _ := m.templates["tombstone"].constant()
	return text == skipTombstones
}
