package kafka

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/memrt/memrt/runtime/internal/broker"
)

const (
	fetchWait     = time.Second
	releasedEvery = 15 * time.Second
	maxRetryAfter = time.Second
)

// follow folds the partition into its mirror, until ctx ends or the log is found damaged.
func (p *partition) follow(ctx context.Context) {
	logger := p.log.options.Logger.With("partition", p.number)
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

// step folds what this daemon is writing, and then fetches up to the end.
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
	} else if p.log.released[p.number].Load() && p.waiting.Load() == 0 && p.next >= now.end {
		pause(ctx, releasedEvery, p.wanted)
	}
	fetched, err := p.log.client.Fetch(ctx, p.number, p.next, wait)
	for err == nil {
		var fetchNext func() (broker.Fetched, error)
		if fetched.Next < fetched.End {
			fetchNext = p.fetchAhead(ctx, fetched.Next)
		}
		if err := p.fold(ctx, fetched); err != nil {
			return err
		}
		if err := p.report(fetched.End); err != nil || fetchNext == nil {
			return err
		}
		fetched, err = fetchNext()
	}
	return p.explain(ctx, err)
}

// fetchAhead begins a fetch, and returns a function that waits for it.
func (p *partition) fetchAhead(ctx context.Context, from int64) func() (broker.Fetched, error) {
	fetch := sync.OnceValues(func() (broker.Fetched, error) { return p.log.client.Fetch(ctx, p.number, from, fetchWait) })
	p.background.Go(func() { _, _ = fetch() })
	return fetch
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
		p.trouble, p.end = nil, max(p.end, end)
		if len(p.unpurged) == 0 {
			p.folded, p.caughtUp = p.next, p.caughtUp || p.next >= end
		}
	})
	return nil
}
