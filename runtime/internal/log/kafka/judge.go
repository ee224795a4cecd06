package kafka

import (
	"errors"
	"slices"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/log"
)

// A judgement is the verdict on a whole batch, if that is the next in the partition.
type judgement struct {
	batch   *batch
	fresh   []event.Event
	outcome outcome
}

// judge leaves no trace of the batch.
func (p *partition) judge(b *batch) (*judgement, error) {
	if err := p.purge(b.tenant); err != nil {
		return nil, err
	}
	verdict, err := log.Judge(p.mirror.History(b.tenant), b.events, b.clock)
	if _, refused := errors.AsType[*event.Error](err); err != nil && !refused {
		return nil, err
	}
	if len(verdict.Fresh) > 0 {
		if overtaken, err := p.overtaken(b); err != nil || overtaken {
			return &judgement{batch: b, outcome: outcome{err: ErrOvertaken}}, err
		}
	}
	return &judgement{b, verdict.Fresh, outcome{verdict.Acks, err}}, nil
}

// enact tells the batch's writer, if that is here, and stores what is fresh. The writer need
// not wait for the mirror: the topic has its batch, and a read first catches up with the topic.
func (p *partition) enact(j *judgement) error {
	ruled, err := p.noteVerdict(j.batch, j.fresh)
	if err != nil {
		return err
	}
	own := p.tell(j.batch, j.outcome)
	p.writing = p.writing || own
	if own && ruled {
		nudge(p.due) // The writer's daemon sweeps at once, and the others only if it fails to.
	}
	return p.store(j.batch.tenant, j.fresh)
}

func (p *partition) store(tenant string, fresh []event.Event) error {
	if len(fresh) == 0 {
		return nil
	}
	if err := p.mirror.Store(tenant, fresh); err != nil {
		return err
	}
	last := &fresh[len(fresh)-1]
	p.anchor, p.next = event.Event{ID: last.ID, Position: last.Position}, int64(last.Position)
	if slices.ContainsFunc(fresh, isReceipt) {
		p.unpurged[tenant] = true
	}
	if notify := p.log.onFold.Load(); notify != nil {
		(*notify)(tenant)
	}
	return nil
}

func isReceipt(e event.Event) bool { return e.Type == log.TypeReceipt }
