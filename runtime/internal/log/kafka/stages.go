package kafka

import (
	"cmp"
	"slices"
	"time"

	"github.com/memrt/memrt/runtime/internal/broker"
)

// erasures is what a partition knows of its rulings. Only the follower changes it, under the partition's mu.
type erasures struct {
	pending  map[int64]*erasure // by Through
	finished map[int64]bool
	goneAt   map[receiptName]time.Time
}

type receiptName struct {
	tenant string
	offset uint64
}

// A stage is how far an erasure has come. Each but the first begins with a record in the topic.
type stage int

const (
	stageDue   stage = iota
	stageRuled       // its ruling is written
	stageSwept       // and its tombstones
	stageGone        // and a read has found none of its records
)

// An erasure is a ruling on its way through the stages.
type erasure struct {
	ruling
	Stage stage     `json:"stage"`
	At    time.Time `json:"at,omitzero"`
}

// mark is the value of the records that begin the last two stages.
type mark struct {
	Through int64     `json:"through"`
	At      time.Time `json:"at"`
}

func (p *partition) foldBookkeeping(kind string, r *broker.Record) error {
	var e erasure
	switch kind {
	case kindDiscard:
		return p.foldDiscard(r)
	case kindTick:
		p.log.foldTick(r)
		return nil
	case kindRuling:
		e.Stage = stageRuled
	case kindSwept:
		e.Stage = stageSwept
	case kindGone:
		e.Stage = stageGone
	default:
		if r.Offset == 0 {
			return p.note(noteBegun, "", nil, 1)
		}
		return nil
	}
	if err := unmarshal(r, &e); err != nil {
		return err
	}
	return p.record(noteStage, e)
}

// record notes an erasure's stage, unless it has come that far already.
func (p *partition) record(noteType string, e erasure) error {
	if known := p.pending[e.Through]; p.finished[e.Through] || known != nil && known.Stage >= e.Stage {
		return nil
	}
	if err := p.note(noteType, e.Tenant, e, 0); err != nil {
		return err
	}
	p.advance(e)
	return nil
}

// advance replaces an erasure, which is never changed in place.
func (p *partition) advance(e erasure) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if known := p.pending[e.Through]; known != nil && e.Stage > stageRuled {
		e.ruling = known.ruling
	}
	if e.Stage < stageGone {
		p.pending[e.Through] = &e
		return
	}
	delete(p.pending, e.Through)
	p.finished[e.Through] = true
	for _, offset := range e.Receipts {
		p.goneAt[receiptName{e.Tenant, offset}] = e.At
	}
}

// before returns the erasures that have not reached a stage, in order.
func (p *partition) before(s stage) (found []*erasure) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, e := range p.pending {
		if e.Stage < s {
			found = append(found, e)
		}
	}
	slices.SortFunc(found, func(a, b *erasure) int { return cmp.Compare(a.Through, b.Through) })
	return found
}

// Copy says what the broker still has of erased events. Its zero value means that tombstones are yet to be written.
type Copy struct {
	// GoneAt, unless zero, is when a read found none of the records.
	GoneAt time.Time
	// DueAt, unless zero, is when the last tombstone will have waited out the topic's max.compaction.lag.ms.
	DueAt time.Time
}

// Copy describes a tenant's erasures up to the receipt at an offset, and any copies
// that were sent since, as far as the mirror has come. It asks no broker.
func (l *Log) Copy(tenant string, receipt uint64) (found Copy) {
	p := l.partitions[l.PartitionOf(tenant)].Load()
	if p == nil {
		return found
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, e := range p.pending {
		if e.Tenant != tenant || len(e.Receipts) > 0 && e.Receipts[0] > receipt {
			continue
		}
		if e.Stage < stageSwept {
			return Copy{}
		}
		if due := e.At.Add(l.settings.Load().compactWithin); due.After(found.DueAt) {
			found.DueAt = due
		}
	}
	if found.DueAt.IsZero() {
		found.GoneAt = p.goneAt[receiptName{tenant, receipt}]
	}
	return found
}
