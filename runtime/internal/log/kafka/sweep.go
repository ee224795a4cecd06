package kafka

import (
	"context"
	"fmt"
	"slices"
	"time"
)

const (
	// sweepEvery is how often a daemon looks for erasures that another has left unfinished.
	sweepEvery = 5 * time.Second
	// The broker is asked whether records are gone a few times in each compaction lag, within these bounds.
	minConfirmEvery = 250 * time.Millisecond
	maxConfirmEvery = 5 * time.Minute
	maxTombstones   = 10_000
)

// sweep takes erasures through their stages. Every daemon that mirrors the
// partition does so, and a step that two of them take does no harm.
func (p *partition) sweep(ctx context.Context) {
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
			tombstones := p.log.origin.records(plainFormat, kindTombstone, newBatchID(), noBasis, make([][]byte, len(chunk))...)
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
