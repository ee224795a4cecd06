package kafka

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/memrt/memrt/runtime/internal/broker"
)

const (
	// sweepEvery is how often a daemon looks for erasures that another has left unfinished.
	sweepEvery = 5 * time.Second
	// The broker is asked whether records are gone a few times in each compaction lag, within these bounds.
	minConfirmEvery = 250 * time.Millisecond
	maxConfirmEvery = 5 * time.Minute
	maxTombstones   = 10_000
)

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
	case kindRuling:
		e.Stage = stageRuled
	case kindSwept:
		e.Stage = stageSwept
	case kindGone:
		e.Stage = stageGone
	default:
		return nil
	}
	if err := unmarshal(r, &e); err != nil {
		return err
	}
	return p.record(noteStage, e)
}

// record notes an erasure's stage, unless it has come that far already.
func (p *partition) record(noteType string, e erasure) error {
	p.mu.Lock()
	known := p.erasures[e.Through]
	p.mu.Unlock()
	if known != nil && known.Stage >= e.Stage {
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
	if known := p.erasures[e.Through]; known != nil && e.Stage > stageRuled {
		e.ruling = known.ruling
	}
	if e.Stage == stageGone {
		e.Void, e.Erased = nil, nil
	}
	p.erasures[e.Through] = &e
}

// before returns the erasures that have not reached a stage, in order.
func (p *partition) before(s stage) (pending []*erasure) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, through := range slices.Sorted(maps.Keys(p.erasures)) {
		if e := p.erasures[through]; e.Stage < s {
			pending = append(pending, e)
		}
	}
	return pending
}

// sweep takes erasures through their stages. Every daemon that mirrors the
// partition does so, and a step that two of them take does no harm.
func (p *partition) sweep() {
	ctx := p.log.running
	var confirmed time.Time
	for {
		every := min(max(p.log.settings.Load().compactWithin/4, minConfirmEvery), maxConfirmEvery)
		if !pause(ctx, min(every, sweepEvery), p.due) {
			return
		}
		err := p.tombstone(ctx)
		if err == nil && time.Since(confirmed) >= every {
			confirmed, err = time.Now(), p.confirm(ctx)
		}
		if now, _ := p.observe(); err != nil && ctx.Err() == nil && now.trouble == nil {
			p.log.options.Logger.Warn("an erasure on the broker is delayed", "partition", p.number, "error", err)
		}
	}
}

// tombstone writes each ruling that is due, and then a tombstone for each record that it names.
func (p *partition) tombstone(ctx context.Context) error {
	if len(p.before(stageSwept)) == 0 {
		return nil
	}
	if err := p.catchUp(ctx); err != nil {
		return err
	}
	for _, e := range p.before(stageSwept) {
		if e.Stage == stageDue {
			if err := p.write(ctx, kindRuling, e.ruling); err != nil {
				return err
			}
		}
		keys, err := p.remaining(ctx, e.positions(), len(e.Void)+len(e.Erased))
		if err != nil {
			return err
		}
		for chunk := range slices.Chunk(keys, maxTombstones) {
			tombstones := p.log.origin.records(kindTombstone, newBatchID(), make([][]byte, len(chunk))...)
			for i, key := range chunk {
				tombstones[i].Key = key
			}
			if _, err := p.log.client.Produce(ctx, p.number, tombstones); err != nil {
				return err
			}
		}
		if err := p.write(ctx, kindSwept, mark{e.Through, time.Now().UTC()}); err != nil {
			return err
		}
	}
	return p.catchUp(ctx)
}

// confirm reads where the swept records were. While any is left it writes a tick,
// because a broker compacts a segment only once a later write has closed it.
func (p *partition) confirm(ctx context.Context) error {
	if len(p.before(stageGone)) == 0 {
		return nil
	}
	if err := p.catchUp(ctx); err != nil {
		return err
	}
	for _, e := range p.before(stageGone) {
		left, err := p.remaining(ctx, e.positions(), 1)
		if err != nil || e.Stage < stageSwept {
			return err
		}
		if len(left) > 0 { // Compaction goes in order, so the later ones can wait too.
			tick := p.log.origin.bookkeeping(kindTick, struct{}{})
			tick[0].Key = []byte(kindTick)
			_, err := p.log.client.Produce(ctx, p.number, tick)
			return err
		}
		if err := p.write(ctx, kindGone, mark{e.Through, time.Now().UTC()}); err != nil {
			return err
		}
	}
	return nil
}

func (p *partition) write(ctx context.Context, kind string, value any) error {
	_, err := p.log.client.Produce(ctx, p.number, p.log.origin.bookkeeping(kind, value))
	return err
}

// remaining returns the keys of the records that are still at some rising positions, and stops once it has enough.
func (p *partition) remaining(ctx context.Context, positions []int64, enough int) (keys [][]byte, err error) {
	for len(positions) > 0 && len(keys) < enough {
		fetched, err := p.log.client.Peek(ctx, p.number, positions[0])
		if err != nil {
			return nil, err
		}
		if fetched.Next <= positions[0] {
			return nil, fmt.Errorf("the broker has nothing yet at offset %d", positions[0])
		}
		for _, r := range fetched.Records {
			if _, named := slices.BinarySearch(positions, r.Offset); named {
				keys = append(keys, slices.Clone(r.Key))
			}
		}
		passed, _ := slices.BinarySearch(positions, fetched.Next)
		positions = positions[passed:]
	}
	return keys, nil
}

// Copy says what the broker still has of erased events.
type Copy struct {
	// Swept means that every record has its tombstone, and Gone that a read has since found none of them.
	Swept, Gone bool
	// At is when the last of them was swept, or found gone.
	At time.Time
	// CompactWithin is the topic's max.compaction.lag.ms.
	CompactWithin time.Duration
}

// Copy describes a tenant's erasures up to the receipt at an offset, and any copies
// that were sent since, as far as the mirror has come. It asks no broker.
func (l *Log) Copy(tenant string, receipt uint64) Copy {
	p := l.partitions[l.PartitionOf(tenant)].Load()
	if p == nil {
		return Copy{}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	var at [stageGone + 1]time.Time
	least := stageGone
	if receipt > p.lastReceipt[tenant] {
		least = stageDue
	}
	for _, e := range p.erasures {
		if e.Tenant == tenant && e.Receipt <= receipt {
			if least = min(least, e.Stage); e.At.After(at[e.Stage]) {
				at[e.Stage] = e.At
			}
		}
	}
	return Copy{least >= stageSwept, least == stageGone, at[least], l.settings.Load().compactWithin}
}
