package kafka

import (
	"bytes"
	"context"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/broker"
	"github.com/memrt/memrt/runtime/internal/log"
)

// A batch is what is left of one append, which had the positions [start, end).
type batch struct {
	id, tenant string
	start, end int64
	basis      int64
	clock      log.Clock
	events     []event.Event
}

// fold takes a stretch of the partition into the mirror. After a failure, p.next says how far it got.
func (p *partition) fold(ctx context.Context, fetched broker.Fetched) error {
	if fetched.Start > 0 {
		return p.log.missingStart(p.number)
	}
	if int64(len(fetched.Records)) != fetched.Next-p.next || p.pins.lost {
		if err := p.lookAhead(ctx); err != nil {
			return err
		}
	}
	for records := fetched.Records; len(records) > 0; {
		if err := p.fillHoles(records[0].Offset); err != nil {
			return err
		}
		taken, err := p.foldNext(ctx, records)
		if err != nil {
			return err
		}
		p.next, records = records[taken-1].Offset+1, records[taken:]
	}
	return p.fillHoles(fetched.Next)
}

// foldNext folds the first record, with those of its batch, and says how many that were.
func (p *partition) foldNext(ctx context.Context, records []broker.Record) (taken int, err error) {
	first, err := readLabel(&records[0])
	switch {
	case err != nil:
		return 0, err
	case string(first.tag) != p.log.origin.tag() && string(first.kind) != kindOrigin:
		return 1, p.skipForeign(ctx, first, records[0].Offset)
	case string(first.kind) != kindEvent:
		return 1, p.foldBookkeeping(string(first.kind), &records[0])
	}
	b, err := readBatch(first, records)
	if err != nil {
		return 0, err
	}
	whole := int64(len(b.events)) == first.size
	if !whole && p.pins.through[b.tenant] < b.end {
		if b.start < p.next && p.anchor.Position > uint64(b.start) && records[len(b.events)-1].Offset == b.end-1 {
			return len(b.events), nil // The mirror resumed after the last fresh event of this batch.
		}
		if err := p.lookAhead(ctx); err != nil {
			return 0, err
		}
	}
	switch {
	case p.pins.through[b.tenant] >= b.end:
		err = p.foldPinned(b)
	case whole:
		var j *judgement
		if j, err = p.judge(b); err == nil {
			err = p.enact(j)
		}
	default:
		err = broken("part of the batch at offset %d of partition %d is gone, and memrt did not erase it; restore a backup into a new topic", b.start, p.number)
	}
	return len(b.events), err
}

// readBatch decodes the records that follow the first without a hole, as far as they are of its batch.
func readBatch(first label, records []broker.Record) (*batch, error) {
	start := records[0].Offset - first.index
	b := &batch{id: string(first.batch), start: start, end: start + first.size, basis: first.basis, clock: clockOf(&records[0])}
	b.events = make([]event.Event, 0, min(int(first.size), len(records)))
	var reader envelopeReader
	for i := range records {
		r := &records[i]
		if r.Offset >= b.end || r.Offset != records[0].Offset+int64(i) {
			break
		}
		b.events = append(b.events, event.Event{Position: uint64(r.Offset) + 1})
		if !bytes.HasPrefix(r.Key, first.batch) || !reader.read(r.Value, &b.events[i]) {
			return nil, broken("the record at offset %d is not the event that its batch's header promises", r.Offset)
		}
	}
	b.tenant = b.events[0].TenantID
	return b, nil
}

// skipForeign passes over a record that is not of this log, as every reader does.
func (p *partition) skipForeign(ctx context.Context, l label, position int64) error {
	if l.kind != nil {
		if err := p.verify(ctx); err != nil {
			return err
		}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.foreign++
	if p.foreign == 1 {
		p.log.options.Logger.Warn("ignoring records that another producer wrote to the log's topic", "partition", p.number, "first", position)
	}
	return nil
}
