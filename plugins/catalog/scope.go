package main

import (
	"encoding/json"
	"slices"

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

// offsetSet spares a bitmap for the many values, such as a node's entity id,
// that only a few events have.
type offsetSet struct {
	few  [3]uint64 // zero is no offset
	many *roaring64.Bitmap
}

// add notes an offset under a value's number, unless that is 0.
func (f *facet) add(value uint32, offset uint64) {
	if value == 0 {
		return
	}
	set := f.sets.Reach(value)
	switch free := slices.Index(set.few[:], 0); {
	case free == 0:
		f.used++
		fallthrough
	case free > 0:
		set.few[free] = offset
	case set.many == nil:
		set.many = roaring64.BitmapOf(set.few[:]...)
		fallthrough
	default:
		set.many.Add(offset)
	}
}

// offsets returns the set of a value's number, which the caller must not change.
func (f *facet) offsets(value uint32) *roaring64.Bitmap {
	if value >= f.sets.Len() {
		return roaring64.New()
	}
	set := f.sets.At(value)
	if set.many != nil {
		return set.many
	}
	few := set.few[:]
	if free := slices.Index(few, 0); free >= 0 {
		few = few[:free]
	}
	bitmap := roaring64.New()
	bitmap.AddMany(few)
	return bitmap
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
