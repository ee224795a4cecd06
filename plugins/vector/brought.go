package main

import (
	"cmp"
	"fmt"

	"github.com/memrt/memrt/internal/rules"
	"github.com/memrt/memrt/plugins/internal/argument"
	"github.com/memrt/memrt/plugins/vector/internal/space"
	"github.com/memrt/memrt/sdk"
)

const callerModel = "caller"

// subject is a node and the vector brought for it. Either may be absent.
type subject struct {
	// latest is the offset of the node's latest event, or 0 if there is no node.
	latest uint64
	row    uint32
	// space is 0 if there is no vector.
	space uint16
	// deleted says that there was a node.
	deleted bool
}

// find returns a blank subject, which is kept nowhere, for an unknown name.
func (x *index) find(name string) *subject {
	if number := x.names.Find(name); number != 0 {
		return x.subjects.At(number)
	}
	return new(subject)
}

func (x *index) reach(name string) *subject { return x.subjects.Reach(x.names.Add(name)) }

type storedVector struct {
	Metadata struct {
		Embedding []float64 `json:"embedding"`
		Model     *string   `json:"model" rare:"Most callers have one model, and do not name it."`
	} `memrt:"metadata"`
}

func (x *index) storeVector(e sdk.Event, v storedVector) error {
	x.discard(10 * len(v.Metadata.Embedding))
	code, err := space.Encode(v.Metadata.Embedding)
	if err != nil {
		return fmt.Errorf("metadata.embedding %w", err)
	}
	number, err := x.spaceFor(cmp.Or(argument.Given(v.Metadata.Model), callerModel), len(code.Upper))
	if err != nil {
		return err
	}
	s := x.reach(rules.NodeOfVector(e.EntityID))
	x.dropVector(s, e.Offset)
	m := x.spaces[number-1]
	if s.latest == 0 && !s.deleted {
		s.space, s.row = number, m.Add(code, e.Offset, 0)
		m.countBrought(0, e.Offset)
		return nil
	}
	// The node's event is older than the vector, so the past must see it arrive.
	s.space, s.row = number, m.Add(code, 0, 0)
	x.moveVector(s, s.latest, e.Offset)
	return nil
}

func (x *index) deleteVector(e sdk.Event, _ struct{}) error {
	x.discard(0)
	x.dropVector(x.find(rules.NodeOfVector(e.EntityID)), e.Offset)
	return nil
}

func (x *index) createNode(e sdk.Event, _ struct{}) error {
	x.discard(0)
	s := x.reach(e.EntityID)
	s.latest, s.deleted = e.Offset, false
	x.moveVector(s, e.Offset, e.Offset)
	return nil
}

func (x *index) updateNode(e sdk.Event, _ struct{}) error {
	x.discard(0)
	if s := x.find(e.EntityID); s.latest != 0 {
		s.latest = e.Offset
		x.moveVector(s, e.Offset, e.Offset)
	}
	return nil
}

// deleteNode takes the vector with the node. Were it to fall back on its own
// event, which may repeat the node's text, a search would still find the node.
func (x *index) deleteNode(e sdk.Event, _ struct{}) error {
	x.discard(0)
	if s := x.find(e.EntityID); s.latest != 0 {
		s.latest, s.deleted = 0, true
		x.dropVector(s, e.Offset)
	}
	return nil
}

func (x *index) dropVector(s *subject, at uint64) {
	x.moveVector(s, 0, at)
	s.space = 0
}

// moveVector makes a subject's vector, if it has one, count under an offset.
func (x *index) moveVector(s *subject, offset, at uint64) {
	if s.space != 0 {
		m := x.spaces[s.space-1]
		m.countBrought(m.Offset(s.row), offset)
		m.Move(s.row, offset, at)
	}
}

// countBrought follows a vector from one offset to another. Either may be 0.
func (m *modelSpace) countBrought(from, to uint64) {
	if from != 0 && m.brought.CheckedRemove(from) && !m.embedded(from) {
		m.sources--
	}
	if to != 0 && m.brought.CheckedAdd(to) && !m.embedded(to) {
		m.sources++
	}
}
