package kafka

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/memrt/memrt/runtime/internal/log"
)

const (
	// staleAfter is how long a caller that a mirror could serve waits for a broker.
	staleAfter = 3 * time.Second
	// caveatLingers covers the time between a stale read and the answer that must own up to it.
	caveatLingers = 2 * time.Second
)

// current returns a tenant's partition, once its mirror has all that any daemon had
// acknowledged. If no broker can say, it is returned as it stands: see [Log.Caveat].
func (l *Log) current(ctx context.Context, tenant string) (_ *partition, done func(), _ error) {
	p, done, err := l.partition(ctx, l.PartitionOf(tenant))
	if err != nil {
		return nil, done, err
	}
	return p, done, p.currentOrStale(ctx)
}

// upToDate is current, but fails in place of going stale.
func (l *Log) upToDate(ctx context.Context, tenant string) (_ *partition, done func(), _ error) {
	p, done, err := l.partition(ctx, l.PartitionOf(tenant))
	if err != nil {
		return nil, done, err
	}
	// The first read of a partition may take longer than an append would wait.
	if err = p.catchUp(ctx); err != nil {
		err = retry(ctx, l.options.Timeout, p.catchUp)
	}
	if err == nil || isBroken(err) || l.ready(ctx) != nil {
		return p, done, cmp.Or(l.ready(ctx), err)
	}
	return nil, done, fmt.Errorf("the log is %w, and nothing was stored: %w", log.ErrUnavailable, err)
}

// CurrentHead is [Log.Head], but fails if no broker can vouch for the answer.
func (l *Log) CurrentHead(ctx context.Context, tenant string) (uint64, error) {
	p, done, err := l.upToDate(ctx, tenant)
	defer done()
	if err != nil {
		return 0, err
	}
	return p.mirror.Head(ctx, tenant)
}

func (p *partition) currentOrStale(ctx context.Context) error {
	err := p.catchUp(ctx)
	if err == nil {
		return nil
	}
	if stopped := p.log.ready(ctx); stopped != nil {
		return stopped
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case p.caughtUp: // Even if the topic is damaged: the mirror may be the best copy left.
	case isBroken(err):
		return err
	case p.folded == 0:
		return fmt.Errorf("the log is %w, and this daemon has no copy of partition %d: %w", log.ErrUnavailable, p.number, err)
	}
	p.staleAt, p.staleWhy = time.Now(), err
	return nil
}

// catchUp returns once the mirror has all that the partition had when it was called, or fails as soon as it cannot.
func (p *partition) catchUp(ctx context.Context) error {
	end, err := p.checkEnd(ctx)
	if err != nil {
		return err
	}
	for needed := false; ; needed = true {
		now, changed := p.observe()
		if now.trouble != nil || now.caughtUp && now.folded >= end {
			return now.trouble
		}
		if !needed {
			defer p.need()()
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return fmt.Errorf("partition %d is read up to offset %d of %d: %w", p.number, now.folded, end, ctx.Err())
		case <-p.log.running.Done():
			return errClosed
		}
	}
}

// checkEnd asks the broker where the partition ends. Callers share an answer, if it was asked for after they came.
func (p *partition) checkEnd(ctx context.Context) (int64, error) {
	p.mu.Lock()
	begun := p.checks
	p.mu.Unlock()
	select {
	case p.checking <- struct{}{}:
		defer func() { <-p.checking }()
	case <-ctx.Done():
		return 0, ctx.Err()
	}
	p.mu.Lock()
	now, shared := p.progress, p.checked > begun
	p.checks++
	p.mu.Unlock()
	if shared || now.trouble != nil {
		return now.end, now.trouble
	}
	var end int64
	err := retry(ctx, staleAfter, func(ctx context.Context) (err error) {
		now, _ = p.observe()
		if now.trouble != nil {
			return nil
		}
		end, err = p.log.client.End(ctx, p.number)
		return err
	})
	if now.trouble != nil {
		return 0, now.trouble
	}
	p.update(func() {
		if err == nil {
			p.checked, p.end = p.checks, max(p.end, end)
		} else if ctx.Err() == nil && p.trouble == nil {
			p.trouble = err // Spares others the wait, until the follower hears from the broker.
			nudge(p.wanted)
		}
		end = p.end
	})
	return end, err
}

// Caveat says why what was just read of a tenant may be stale, or is empty.
func (l *Log) Caveat(tenant string) string {
	p := l.partitions[l.PartitionOf(tenant)].Load()
	if p == nil {
		return ""
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	why := p.trouble
	if why == nil && time.Since(p.staleAt) < caveatLingers {
		why = p.staleWhy
	}
	if why == nil {
		return ""
	}
	return fmt.Sprintf("the answer may be stale, as it comes from this daemon's copy of the log (%v)", why)
}
