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
	// entities is nil until it is needed, which is seldom.
	entities   map[string]pendingEntity
	head       uint64
	recordedAt time.Time
}

type pendingEntity struct{ head, events uint64 }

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
		if p.entities != nil {
			p.count(e)
		}
	}
}

func (p *Pending) count(e *event.Event) {
	before := p.entities[e.EntityID]
	p.entities[e.EntityID] = pendingEntity{max(before.head, e.Offset), before.events + 1}
}

func (p *Pending) entity(id string) pendingEntity {
	if p.entities == nil {
		p.entities = map[string]pendingEntity{}
		for _, e := range p.byID {
			p.count(e)
		}
	}
	return p.entities[id]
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
	if head := p.entity(entityID).head; head != 0 {
		return head, nil
	}
	return p.stored.EntityHead(entityID)
}

// Version implements [History].
func (p *Pending) Version(entityID string) (uint64, error) {
	stored, err := p.stored.Version(entityID)
	return stored + p.entity(entityID).events, err
}

// Forgotten implements [History]. A receipt counts once it is stored.
func (p *Pending) Forgotten(id string) (uint64, error) { return p.stored.Forgotten(id) }

// Last implements [History].
func (p *Pending) Last() (uint64, time.Time) { return p.head, p.recordedAt }
