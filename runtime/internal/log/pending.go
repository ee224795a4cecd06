package log

import (
	"time"

	"github.com/memrt/memrt/runtime/event"
)

// Pending is a [History] followed by events that are judged but not yet
// stored, such as the earlier batches of a commit group.
type Pending struct {
	stored History
	byID   map[string]*event.Event
	// entityHeads is nil until it is needed, which is seldom.
	entityHeads map[string]uint64
	head        uint64
	recordedAt  time.Time
}

// NewPending returns the history with nothing added, and room for some events.
func NewPending(stored History, events int) *Pending {
	p := &Pending{stored: stored, byID: make(map[string]*event.Event, events)}
	p.head, p.recordedAt = stored.Last()
	return p
}

// Add appends the fresh events of a verdict. It keeps the slice.
func (p *Pending) Add(fresh []event.Event) {
	for i := range fresh {
		e := &fresh[i]
		p.byID[e.ID], p.head, p.recordedAt = e, e.Offset, e.RecordedAt
		if p.entityHeads != nil {
			p.entityHeads[e.EntityID] = e.Offset
		}
	}
}

// Find implements [History].
func (p *Pending) Find(id string) (*event.Event, error) {
	if e, ok := p.byID[id]; ok {
		return e, nil
	}
	return p.stored.Find(id)
}

// EntityHead implements [History].
func (p *Pending) EntityHead(entityID string) (uint64, error) {
	if p.entityHeads == nil {
		p.entityHeads = map[string]uint64{}
		for _, e := range p.byID {
			p.entityHeads[e.EntityID] = max(p.entityHeads[e.EntityID], e.Offset)
		}
	}
	if offset, ok := p.entityHeads[entityID]; ok {
		return offset, nil
	}
	return p.stored.EntityHead(entityID)
}

// Forgotten implements [History]. A receipt counts once it is stored.
func (p *Pending) Forgotten(id string) (uint64, error) { return p.stored.Forgotten(id) }

// Last implements [History].
func (p *Pending) Last() (uint64, time.Time) { return p.head, p.recordedAt }
