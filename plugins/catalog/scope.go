package main

import (
	"encoding/json"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/memrt/memrt/plugins/internal/claims"
	"github.com/memrt/memrt/plugins/internal/packed"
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

// number returns the number of a metadata value, or inherited if it is absent.
func (f *facet) number(value json.RawMessage, inherited uint32) uint32 {
	if len(value) == 0 {
		return inherited
	}
	return claims.Name(&f.names, value)
}

// scope holds an event's numbers in the facets that a node's update or a correction inherits.
type scope struct{ project, agent, session, nodeType uint32 }

// metadata is read raw: it is free-form, and a value of an unexpected type
// must not cost an event its place in recall.
type metadata struct {
	Project   json.RawMessage `json:"project,omitempty" rare:"Many writers give no scope."`
	Agent     json.RawMessage `json:"agent,omitempty" rare:"Many writers give no scope."`
	SessionID json.RawMessage `json:"session_id,omitempty" rare:"Many writers give no scope."`
}

func (c *catalog) scope(m metadata, inherited scope) scope {
	return scope{
		project:  c.projects.number(m.Project, inherited.project),
		agent:    c.agents.number(m.Agent, inherited.agent),
		session:  c.sessions.number(m.SessionID, inherited.session),
		nodeType: inherited.nodeType,
	}
}
