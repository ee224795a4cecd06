package kafka

import (
	"encoding/json"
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
