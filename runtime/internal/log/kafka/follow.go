package kafka

import (
	"context"
	"errors"
	"time"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/broker"
	"github.com/memrt/memrt/runtime/internal/log"
)

const (
	fetchWait     = time.Second
	releasedEvery = 15 * time.Second
	maxRetryAfter = time.Second
)

// follow folds the partition into its mirror, until the log closes or is found damaged.
func (p *partition) follow() {
	ctx, logger := p.log.running, p.log.options.Logger.With("partition", p.number)
	for delay := retryAfter; ; delay = min(2*delay, maxRetryAfter) {
		err := p.verify(ctx)
		for err == nil {
			if err = p.step(ctx); err == nil {
				delay = retryAfter
			}
		}
		if ctx.Err() != nil {
			return
		}
		err = errors.Join(err, p.purgeAll())
		if before, _ := p.observe(); before.trouble == nil || isBroken(err) {
			logger.Warn("cannot read the log", "error", err)
		}
		p.update(func() { p.trouble = err })
		if isBroken(err) || !pause(ctx, delay, p.wanted) {
			return
		}
	}
}

func isBroken(err error) bool { return errors.Is(err, log.ErrDamaged) }

// verify checks that the topic is still the one that the mirror was folded from.
// It runs after every failure, since a topic cannot be replaced without one.
func (p *partition) verify(ctx context.Context) error {
	l := p.log
	found, err := l.originOf(ctx, 0, origin{})
	if err == nil && found == l.origin && p.number != 0 {
		found, err = l.originOf(ctx, p.number, l.origin)
	}
	if err != nil {
		return err
	}
	if found != l.origin {
		return l.replaced()
	}
	position := max(int64(p.anchor.Position)-1, 0)
	fetched, err := l.client.Peek(ctx, p.number, position)
	if err != nil {
		return p.explain(ctx, err)
	}
	// The anchor may have been erased since, but no other record can have its place.
	if p.anchor.ID != "" && len(fetched.Records) > 0 && fetched.Records[0].Offset == position {
		var e event.Event
		if !new(envelopeReader).read(fetched.Records[0].Value, &e) || e.ID != p.anchor.ID {
			return l.replaced()
		}
	}
	if before, _ := p.observe(); before.trouble != nil {
		l.options.Logger.Info("the log's broker answers again", "partition", p.number)
	}
	p.update(func() { p.trouble, p.end = nil, max(p.end, fetched.End) })
	return nil
}

// explain says what became of the topic, if a position is out of its range.
func (p *partition) explain(ctx context.Context, err error) error {
	if !errors.Is(err, broker.ErrOutOfRange) {
		return err
	}
	if start, err := p.log.client.Start(ctx, p.number); err != nil {
		return err
	} else if start > 0 {
		return p.log.missingStart(p.number)
	}
	return p.log.replaced()
}

// step folds what this daemon is writing, and then what one fetch brings.
func (p *partition) step(ctx context.Context) error {
	if p.writing {
		p.writing = false
		if err := p.foldOffers(ctx); err != nil {
			return err
		}
	}
	p.dropOffers()
	wait := fetchWait
	if now, _ := p.observe(); !now.caughtUp {
		wait = 0
	} else if p.released.Load() && p.waiting.Load() == 0 && p.next >= now.end {
		pause(ctx, releasedEvery, p.wanted)
	}
	fetched, err := p.log.client.Fetch(ctx, p.number, p.next, wait)
	if err != nil {
		return p.explain(ctx, err)
	}
	if fetched.Start > 0 {
		return p.log.missingStart(p.number)
	}
	if err := p.fold(ctx, fetched); err != nil {
		return err
	}
	return p.report(fetched.End)
}

// report carries out the receipts that were folded, and tells callers how far the mirror has come.
func (p *partition) report(end int64) error {
	for tenant := range p.unpurged {
		// A purge rewrites segments, so a rebuild saves them up while it needs no verdicts.
		if p.pins.through[tenant] <= p.next {
			if err := p.purge(tenant); err != nil {
				return err
			}
		}
	}
	p.update(func() {
		if p.trouble, p.end = nil, max(p.end, end); len(p.unpurged) == 0 {
			p.folded, p.caughtUp = p.next, p.caughtUp || p.next >= end
		}
	})
	return nil
}
