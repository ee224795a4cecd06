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
	// It has been so since an offset. earlier is its version before, from 1, or 0.
	since   uint64
	earlier uint32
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
	model := cmp.Or(argument.Given(v.Metadata.Model), callerModel)
	if err := checkModel(model); err != nil {
		return err
	}
	x.takeVector(digest{kind: vectorStored, offset: e.Offset}, rules.NodeOfVector(e.EntityID), model, code)
	return nil
}

// changing returns the handler of a kind of event that has no vector.
func (x *index) changing(k kind) func(sdk.Event, struct{}) error {
	return func(e sdk.Event, _ struct{}) error {
		x.discard(0)
		subject := e.EntityID
		if k == vectorDeleted {
			subject = rules.NodeOfVector(e.EntityID)
		}
		x.take(digest{kind: k, offset: e.Offset}, subject)
		return nil
	}
}

func (x *index) foldVector(d *digest, name string, m *modelSpace) {
	s := x.reach(name)
	x.revise(s)
	x.dropVector(s)
	if s.latest == 0 && !s.deleted {
		s.space, s.row = m.number, m.Add(d.inverseLength, d.offset, 0)
		m.countBrought(0, d.offset)
		m.noteTally(d.offset)
		return
	}
	// The node's event is older than the vector, so the past must see it arrive.
	s.space, s.row = m.number, m.Add(d.inverseLength, 0, 0)
	x.moveVector(s, s.latest)
}

// foldChange follows a node, or deletes a vector.
func (x *index) foldChange(d *digest, name string) {
	if d.kind == nodeCreated {
		x.reach(name)
	}
	switch s := x.find(name); {
	case d.kind == nodeCreated, d.kind == nodeUpdated && s.latest != 0:
		x.revise(s)
		s.latest, s.deleted = d.offset, false
		x.moveVector(s, d.offset)
	case d.kind == nodeDeleted && s.latest != 0:
		// The vector goes with the node. Were it to fall back on its own event,
		// which may repeat the node's text, a search would still find the node.
		x.revise(s)
		s.latest, s.deleted = 0, true
		x.dropVector(s)
	case d.kind == vectorDeleted && s.space != 0:
		x.revise(s)
		x.dropVector(s)
	}
}

func (x *index) dropVector(s *subject) {
	x.moveVector(s, 0)
	s.space = 0
}

// moveVector makes a subject's vector, if it has one, count under an offset.
func (x *index) moveVector(s *subject, offset uint64) {
	if s.space != 0 {
		m := x.spaces[s.space-1]
		m.countBrought(m.Offset(s.row), offset)
		m.Move(s.row, offset, x.offset)
		m.noteTally(x.offset)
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
