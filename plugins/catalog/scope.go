package main

import (
	"encoding/json"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/memrt/memrt/internal/packed"
	"github.com/memrt/memrt/internal/rules"
	"github.com/memrt/memrt/sdk"
)

// facet holds the offsets that have each value of one attribute.
type facet struct {
	names packed.Names
	sets  packed.Column[offsetSet] // by number in names
	used  uint32                   // values that have an offset
}

// add notes an offset under a value's number, unless that is 0.
func (f *facet) add(value uint32, offset uint64) {
	if value == 0 {
		return
	}
	if value >= f.sets.Len() {
		f.sets.Reach(value)
	}
	set := f.sets.At(value)
	if set.to == 0 {
		f.used++
	}
	set.add(offset)
}

// offsets returns the set of a value's number, which the caller must not change.
func (f *facet) offsets(value uint32) *roaring64.Bitmap {
	if value >= f.sets.Len() {
		return roaring64.New()
	}
	return f.sets.At(value).bitmap()
}

// scope holds an event's numbers in the facets of projects, agents and sessions.
type scope [rules.Keys]uint32

// metadata is read raw: it is free-form, and a value of an unexpected type
// must not cost an event its place in recall.
type metadata struct {
	Project   json.RawMessage `json:"project,omitempty" rare:"Many writers give no scope."`
	Agent     json.RawMessage `json:"agent,omitempty" rare:"Many writers give no scope."`
	SessionID json.RawMessage `json:"session_id,omitempty" rare:"Many writers give no scope."`
}

// stated returns the scope of an event that inherits none.
func (c *catalog) stated(m metadata) (s scope) {
	for key, value := range m.values() {
		if name := rules.Name(value); name != "" {
			s[key] = c.scopes[key].names.Add(name)
		}
	}
	return s
}

func (m *metadata) values() [rules.Keys]json.RawMessage {
	return [...]json.RawMessage{rules.Project: m.Project, rules.Agent: m.Agent, rules.Session: m.SessionID}
}

// scope returns what an event states, and for the rest what it inherits.
func (c *catalog) scope(e sdk.Event, m metadata, link rules.Link) scope {
	link.Type, link.EntityID = e.Type, e.EntityID
	s := c.stated(m)
	for key := range s {
		if s[key] == 0 {
			s[key] = rules.Inherit(link,
				func(id string) uint32 { return c.node(id).scope[key] },
				func(id string) uint32 { return c.entries.At(c.entryOf(e.EntityID, id)).scope[key] })
		}
	}
	return s
}
