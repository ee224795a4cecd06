package log

import (
	"cmp"
	"fmt"
	"time"

	"github.com/memrt/memrt/runtime/event"
)

// History is what a verdict needs to know of one tenant's earlier events.
type History interface {
	// Find returns the event with the id, or nil.
	Find(id string) (*event.Event, error)
	// EntityHead returns the offset of the entity's last event, or 0.
	EntityHead(entityID string) (uint64, error)
	// Version is as in [Log.Version].
	Version(entityID string) (uint64, error)
	// Forgotten returns the offset that an erased id had, or 0.
	Forgotten(id string) (uint64, error)
	// Last returns the offset and RecordedAt of the last event, or zeros.
	Last() (uint64, time.Time)
}

// Verdict is the outcome for a batch that was not refused.
type Verdict struct {
	// Acks answers for each event of the batch.
	Acks []event.Ack
	// Fresh holds the events to store, as they will read back but for TenantID.
	Fresh []event.Event
}

// Judge decides on a batch, and changes neither it nor the history. Each event
// is judged as if those before it in the batch were stored. A refusal is an
// *event.Error; any other error is the history's.
func Judge(history History, batch []event.Event, clock Clock) (Verdict, error) {
	verdict := Verdict{Acks: make([]event.Ack, len(batch)), Fresh: make([]event.Event, 0, len(batch))}
	pending := NewPending(history, len(batch))
	for i := range batch {
		e := &batch[i]
		if offset, err := pending.Forgotten(e.ID); err != nil {
			return Verdict{}, err
		} else if offset != 0 {
			verdict.Acks[i] = event.Ack{ID: e.ID, Offset: offset, Duplicate: true, Forgotten: true}
			continue
		}
		original, err := pending.Find(e.ID)
		if err != nil {
			return Verdict{}, err
		}
		if original != nil {
			if !e.Repeats(original) {
				return Verdict{}, idTaken(i, original, pending.byID[e.ID] != nil)
			}
			verdict.Acks[i] = event.Ack{ID: e.ID, Offset: original.Offset, Duplicate: true}
			continue
		}
		if err := cmp.Or(checkOffset(pending, i, e), checkVersion(pending, i, e)); err != nil {
			return Verdict{}, err
		}
		head, previous := pending.Last()
		offset := cmp.Or(e.Offset, head+1)
		if offset <= head {
			return Verdict{}, &event.Error{Kind: event.ErrConflict, Index: i, Field: "offset", Reason: fmt.Sprintf(
				"is %d, but the tenant has events up to offset %d already", offset, head)}
		}
		verdict.Acks[i] = event.Ack{ID: e.ID, Offset: offset}
		verdict.Fresh = append(verdict.Fresh, stamp(*e, offset, clock(e.RecordedAt, previous)))
		if i < len(batch)-1 {
			pending.Add(verdict.Fresh[len(verdict.Fresh)-1:])
		}
	}
	return verdict, nil
}

func stamp(e event.Event, offset uint64, recordedAt time.Time) event.Event {
	e.Offset, e.RecordedAt, e.ExpectedOffset, e.ExpectedVersion = offset, recordedAt, nil, nil
	if e.Timestamp.IsZero() {
		e.Timestamp = e.RecordedAt
	}
	e.Timestamp, e.ValidFrom, e.ValidTo = e.Timestamp.UTC(), e.ValidFrom.UTC(), e.ValidTo.UTC()
	return e
}

func idTaken(index int, original *event.Event, inBatch bool) error {
	owner := fmt.Sprintf("the event at offset %d", original.Offset)
	if inBatch {
		owner = "an earlier event of this batch"
	}
	return &event.Error{Kind: event.ErrConflict, Index: index, Field: "id", Reason: fmt.Sprintf(
		"%q belongs to %s, which has other content; give this event a new id", original.ID, owner)}
}

func checkOffset(pending *Pending, index int, e *event.Event) error {
	if e.ExpectedOffset == nil {
		return nil
	}
	head, err := pending.EntityHead(e.EntityID)
	if err != nil || head <= *e.ExpectedOffset {
		return err
	}
	found := fmt.Sprintf("an event at offset %d; read the entity again and retry with that offset", head)
	if _, inBatch := pending.entities[e.EntityID]; inBatch {
		found = "an earlier event in this batch; set it only on the entity's first event in a batch"
	}
	return &event.Error{Kind: event.ErrConflict, Index: index, Field: "expected_offset", Reason: fmt.Sprintf(
		"is %d, but entity %q has %s", *e.ExpectedOffset, e.EntityID, found)}
}

func checkVersion(pending *Pending, index int, e *event.Event) error {
	if e.ExpectedVersion == nil {
		return nil
	}
	version, err := pending.Version(e.EntityID)
	if err != nil || version == *e.ExpectedVersion {
		return err
	}
	refusal := event.Versions{Expected: *e.ExpectedVersion, Current: version}.Conflict(index, e.EntityID)
	if _, inBatch := pending.entities[e.EntityID]; inBatch {
		refusal.Reason += ", which counts its earlier events in this batch"
	}
	return refusal
}
