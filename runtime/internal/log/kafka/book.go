package kafka

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strconv"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/log"
)

// book is the tenant in which a mirror keeps its own notes, so that they are
// stored in order with the events. No other tenant has a name that is not UTF-8.
const book = "\xff"

// The types of note. A note's entity is the tenant that it concerns.
const (
	noteVoid   = "void"   // a ruling with one batch's void positions
	noteDue    = "due"    // an erasure that this reader has ruled on
	noteStage  = "stage"  // an erasure, as the topic's bookkeeping has moved it on
	noteBegun  = "begun"  // the origin was read, so the mirror is a copy even with no events
	notePinned = "pinned" // the position before which the mirror needs rulings
)

// maxVoids bounds the void positions of one ruling, give or take a batch.
const maxVoids = 100_000

// note stores a note. If resumeAt is not zero, the mirror may resume there.
func (p *partition) note(noteType, tenant string, value any, resumeAt int64) error {
	head, _ := p.mirror.History(book).Last()
	return p.mirror.Store(book, []event.Event{{
		ID: strconv.FormatUint(head+1, 10), Type: noteType, EntityID: tenant,
		Offset: head + 1, Position: uint64(resumeAt), Payload: marshal(value),
	}})
}

func (p *partition) notePinned(through int64) error {
	if through <= p.pinnedThrough {
		return nil
	}
	err := p.note(notePinned, "", through, 0)
	if err == nil {
		p.pinnedThrough = through
	}
	return err
}

func (p *partition) readBook() error {
	for note, err := range p.mirror.Read(p.log.running, book, log.Filter{Types: []string{noteDue, noteStage, notePinned}}) {
		if err == nil && note.Type == notePinned {
			err = json.Unmarshal(note.Payload, &p.pinnedThrough)
		} else if err == nil {
			var e erasure
			err = json.Unmarshal(note.Payload, &e)
			p.advance(e)
		}
		if err != nil {
			return err
		}
	}
	p.pins.lost = p.pinnedThrough > p.next
	return nil
}

// noteVerdict notes what an erasure will need to know of a batch, and rules if the
// batch has a receipt, or a copy of a forgotten event. It comes before the batch is
// stored: after a crash between the two, the batch is judged and noted again.
func (p *partition) noteVerdict(b *batch, fresh []event.Event) (ruled bool, err error) {
	history := p.mirror.History(b.tenant)
	void, rest := ruling{Tenant: b.tenant, Through: b.end}, fresh
	for i := range b.events {
		if e := &b.events[i]; len(rest) > 0 && rest[0].Position == e.Position {
			ruled, rest = ruled || e.Type == log.TypeReceipt, rest[1:]
		} else if offset, err := history.Forgotten(e.ID); err != nil {
			return false, err
		} else {
			ruled, void.Void = ruled || offset != 0, append(void.Void, int64(e.Position)-1)
		}
	}
	if len(void.Void) > 0 {
		var resumeAt int64
		if len(fresh) == 0 && !ruled {
			resumeAt = b.end
		}
		err = p.note(noteVoid, b.tenant, void, resumeAt)
	}
	if err != nil || !ruled {
		return false, err
	}
	return true, p.rule(b, fresh)
}

// rule makes the rulings that end with a batch.
func (p *partition) rule(b *batch, fresh []event.Event) error {
	rulings, err := p.voidsSinceRuling(b.tenant)
	if err != nil {
		return err
	}
	last := &rulings[len(rulings)-1]
	last.Through = b.end
	for i := range fresh {
		if fresh[i].Type == log.TypeReceipt {
			if err := p.addReceipt(last, &fresh[i], fresh[:i]); err != nil {
				return err
			}
		}
	}
	for _, r := range rulings {
		if err := p.record(noteDue, erasure{ruling: r}); err != nil {
			return err
		}
	}
	return nil
}

// voidsSinceRuling returns at least one ruling. Each but the last ends with a batch.
func (p *partition) voidsSinceRuling(tenant string) ([]ruling, error) {
	var notes []ruling
	var ruled int64
	filter := log.Filter{EntityID: tenant, Types: []string{noteVoid, noteDue}, Reverse: true}
	for note, err := range p.mirror.Read(p.log.running, book, filter) {
		var r ruling
		if err == nil {
			err = json.Unmarshal(note.Payload, &r)
		}
		if err != nil {
			return nil, err
		}
		if r.Tenant != tenant {
			continue // The system tenant's name selects every entity.
		}
		if note.Type == noteDue {
			ruled = max(ruled, r.Through)
			continue
		}
		if r.Through <= ruled {
			break
		}
		notes = append(notes, r)
	}
	rulings := []ruling{{Tenant: tenant}}
	for _, note := range slices.Backward(notes) {
		if len(rulings[len(rulings)-1].Void) >= maxVoids {
			rulings = append(rulings, ruling{Tenant: tenant})
		}
		if r := &rulings[len(rulings)-1]; note.Through > max(r.Through, ruled) {
			r.Through, r.Void = note.Through, append(r.Void, note.Void...)
			ruled = r.Through
		}
	}
	return rulings, nil
}

// addReceipt adds the events that a receipt erases, which are in the mirror or earlier in its batch.
func (p *partition) addReceipt(r *ruling, e *event.Event, earlier []event.Event) error {
	receipt, err := log.ReadReceipt(e)
	if err != nil {
		return err
	}
	r.Receipts = append(r.Receipts, e.Offset)
	for _, named := range receipt.Erased {
		found, err := p.mirror.ByOffset(p.log.running, r.Tenant, named.Offset)
		if errors.Is(err, log.ErrNotFound) {
			i, ok := slices.BinarySearchFunc(earlier, named.Offset, func(e event.Event, offset uint64) int { return cmp.Compare(e.Offset, offset) })
			if !ok {
				continue // An earlier receipt has erased it.
			}
			found = earlier[i]
		} else if err != nil {
			return err
		}
		at := found.RecordedAt
		r.Erased = append(r.Erased, erased{int64(found.Position) - 1, int64(found.Offset), at.Unix(), int64(at.Nanosecond())})
	}
	return nil
}
