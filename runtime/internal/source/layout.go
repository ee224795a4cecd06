package source

import (
	"maps"
	"slices"
	"strings"
)

// Layout is what a mapping makes of the values that one schema describes.
type Layout struct {
	// Path leads from a value to its event's payload.
	Path []string
	// Changes means that each table has a type of event for each kind of change.
	Changes bool
	// Shared means that the record names its type, so a field may be meant for only some of the types.
	Shared bool
	// AddsText means that the mapping gives the payload its text.
	AddsText bool
}

// LayoutOf returns the layout of values that have these members. With neither a format
// nor a type, a mapping stands for whichever format the values have, Debezium's too.
func (m *Mapping) LayoutOf(members []string) Layout {
	has := func(names ...string) bool {
		return !slices.ContainsFunc(names, func(name string) bool { return !slices.Contains(members, name) })
	}
	_, constant := m.templates["type"].constant()
	untyped, auto := m.templates["type"] == nil, m.format == formatAuto
	l := Layout{Shared: !constant, AddsText: m.templates["text"] != nil}
	switch {
	case m.format == formatDebezium || auto && untyped && has("before", "after", "source", "op"):
		l.Path, l.Changes = []string{"after"}, untyped
	case (auto || m.format == formatCloudEvents) && has("specversion"):
		l.Path = []string{"data"}
	case m.format == formatEnvelope || auto && has("event_type", "entity_id", "payload"):
		l.Path = []string{"payload"}
	}
	if unwrap := m.templates["payload"]; unwrap != nil {
		l.Path = unwrap[0].path
	}
	return l
}

// Types adds, to the types or the names of tables, the other types that their changes have.
func (l Layout) Types(given []string) (types []string) {
	if !l.Changes {
		return given
	}
	for _, table := range given {
		if i := strings.LastIndexByte(table, '.'); i >= 0 && slices.Contains(slices.Collect(maps.Values(endings)), table[i:]) {
			table = table[:i]
		}
		for _, ending := range endings {
			types = append(types, table+ending)
		}
	}
	slices.Sort(types)
	return slices.Compact(types)
}
