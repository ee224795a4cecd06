package main

import (
	"encoding/json"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/memrt/memrt/internal/packed"
	"github.com/memrt/memrt/internal/rules"
	"github.com/memrt/memrt/plugins/internal/offsets"
)

// facet holds the offsets that have each value of one attribute.
type facet struct {
	names packed.Names
	sets  packed.Column[offsets.Set] // by number in names
	used  uint32                     // values that have an offset
}

// use returns the set of a value's number, for an offset to be added.
func (f *facet) use(value uint32) *offsets.Set {
	set := f.sets.Reach(value)
	if set.End() == 0 {
		f.used++
	}
	return set
}

// offsets returns the set of a value's number, which the caller must not change.
func (f *facet) offsets(value uint32) *roaring64.Bitmap {
	if value >= f.sets.Len() {
		return roaring64.New()
	}
	return f.sets.At(value).Bitmap()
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

func (m *metadata) names() [rules.Keys]string {
	return [...]string{rules.Project: rules.Name(m.Project), rules.Agent: rules.Name(m.Agent), rules.Session: rules.Name(m.SessionID)}
}

// number returns the scope of an event that inherits none.
func (c *catalog) number(names [rules.Keys]string) (s scope) {
	for key, name := range names {
		if name != "" {
			s[key] = c.scopes[key].names.Add(name)
		}
	}
	return s
}

// scope returns what the event being folded states, and for the rest what it inherits.
func (c *catalog) scope(link rules.Link) scope {
	s := c.stated
	for key := range s {
		if s[key] == 0 {
			s[key] = rules.Inherit(link,
				func(id string) uint32 { return c.node(id).scope[key] },
				func(id string) uint32 { return c.entries.At(c.entryOf(link.EntityID, id)).scope[key] })
		}
	}
	return s
}
