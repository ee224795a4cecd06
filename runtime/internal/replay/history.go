package replay

import (
	"cmp"
	"math"
	"slices"

	"github.com/memrt/memrt/internal/rules"
	"github.com/memrt/memrt/internal/rules/claims"
	"github.com/memrt/memrt/internal/rules/liveness"
)

// Record is an event, and what has become of it.
type Record struct {
	rules.Event
	// Named is the earlier event of the same entity that a correction or retraction names, or nil.
	Named *Record
	// Created is the create that began the node's life which this event is a version of,
	// or corrects. It is nil for any other event.
	Created *Record
	// EndedBy is the first event that hid this one for good, if any did, and Ended is the reverse.
	EndedBy *Record
	Ended   []*Record

	entry                       liveness.Entry
	ended, suspended, overruled bool
}

// Hidden reports whether recall must leave the event out.
func (r *Record) Hidden() bool { return r.ended || r.suspended || r.overruled }

// IsOfNode reports whether the event created or updated a node.
func (r *Record) IsOfNode() bool { return r.Type == rules.NodeCreated || r.Type == rules.NodeUpdated }

// History is some entities' events, folded.
type History struct {
	// Records are in order. They leave out the events that nothing can have hidden.
	Records []*Record
	Claims  *claims.Ledger
	tracker *liveness.Tracker
}

// At returns the record at an offset, or a blank one.
func (h *History) At(offset uint64) *Record {
	i, found := slices.BinarySearchFunc(h.Records, offset, func(r *Record, offset uint64) int { return cmp.Compare(r.Offset, offset) })
	if !found {
		return new(Record)
	}
	return h.Records[i]
}

// Status is [claims.Ledger.Status] for an observation or a correction, and "" if the log lacks it.
func (h *History) Status(eventID string) string {
	if e := h.Claims.FindEntry(eventID); e != 0 {
		return h.Claims.Status(e, h.Claims.Ranks(h.Claims.FactOf(e)), true)
	}
	return ""
}

// Created returns the create of a node that exists, or nil.
func (h *History) Created(entityID string) *Record { return h.record(h.tracker.Life(entityID)) }

func (h *History) record(e liveness.Entry) *Record {
	if e == 0 {
		return nil
	}
	return h.Records[e-1]
}

func fold(records []*Record, changes []PolicyChange) *History {
	h := &History{Records: records}
	h.tracker = liveness.New(h.end, func(edge liveness.Entry, hidden bool) { h.record(edge).suspended = hidden })
	h.Claims = &h.tracker.Claims
	setPolicy := func(before uint64) {
		for ; len(changes) > 0 && changes[0].Offset < before; changes = changes[1:] {
			_ = h.Claims.SetAuthority(changes[0].Authority) // One that cannot be read gives no authority to plugins either.
		}
	}
	for i, r := range records {
		setPolicy(r.Offset)
		r.entry = liveness.Entry(i + 1)
		var target liveness.Target
		if r.Named != nil {
			target, r.Created = liveness.Target{Entry: r.Named.entry, OfNode: r.Named.IsOfNode()}, r.Named.Created
		}
		h.tracker.Fold(&r.Event, r.entry, target)
		if r.IsOfNode() {
			r.Created = h.Created(r.EntityID)
		}
	}
	setPolicy(math.MaxUint64)
	h.tracker.EachOverruled(func(e liveness.Entry) { h.record(e).overruled = true })
	return h
}

func (h *History) end(ended, by liveness.Entry) {
	r := h.record(ended)
	if !r.ended && by != 0 {
		r.EndedBy = h.record(by)
		r.EndedBy.Ended = append(r.EndedBy.Ended, r)
	}
	r.ended = true
}
