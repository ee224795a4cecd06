package inflight

import (
	"context"
	"runtime"
	"slices"
	"sync"
	"time"
)

const (
	// lookEvery is how often a waiting claim looks for clients that are too slow.
	lookEvery = 250 * time.Millisecond
	// collectFromBytes is the size from which a claim that had to wait first has the
	// heap collected. The room that it is given is still full of its last holder's
	// garbage, which would otherwise pile up to the size of the whole heap.
	collectFromBytes = 16 << 20
)

// pool shares bytes out among claims.
type pool struct {
	sizeBytes int64

	mu                     sync.Mutex
	largeBytes, smallBytes int64
	holders                map[*claim]bool
	queue                  []*waiter
	// newestNext says which end of the queue is served next.
	newestNext bool
}

func newPool(sizeBytes int64) *pool { return &pool{sizeBytes: sizeBytes, holders: map[*claim]bool{}} }

// claim is what one body or reply holds. The pool's mutex guards it.
type claim struct {
	pool *pool
	// pace is that of the client for whom the bytes are held.
	pace                   *pace
	largeBytes, smallBytes int64
	ended                  bool
}

type waiter struct {
	claim   *claim
	bytes   int64
	granted chan struct{}
}

// grow raises the claim to at least bytes, if that takes no waiting.
func (c *claim) grow(bytes int64) bool {
	p := c.pool
	p.mu.Lock()
	defer p.mu.Unlock()
	if c.ended || bytes <= max(freeBytes, c.largeBytes, c.smallBytes) {
		return true
	}
	inTurn := c.largeBytes > 0 || len(p.queue) == 0
	if !c.fitsSmall(bytes) && (!inTurn || !c.fitsLarge(bytes)) {
		return false
	}
	c.hold(bytes)
	return true
}

// set makes the claim bytes, even past the pool's size. That is for memory which
// is taken already, and it keeps others out until enough is given back.
func (c *claim) set(bytes int64) {
	c.pool.mu.Lock()
	defer c.pool.mu.Unlock()
	c.hold(bytes)
	c.pool.admit()
}

// end gives all back for good, though a read may yet report to its meter.
func (c *claim) end() {
	c.pool.mu.Lock()
	defer c.pool.mu.Unlock()
	c.ended = true
	c.hold(0)
	c.pool.admit()
}

// await gives back what the claim holds, so that no two wait for each other, and
// then waits for bytes.
func (c *claim) await(ctx context.Context, bytes int64, deadline time.Time) error {
	c.set(0)
	if c.grow(bytes) {
		return nil
	}
	p, w := c.pool, &waiter{c, bytes, make(chan struct{})}
	p.mu.Lock()
	p.queue = append(p.queue, w)
	p.admit()
	p.mu.Unlock()
	defer p.leave(w)

	ctx, cancel := context.WithDeadlineCause(ctx, deadline, ErrBusy)
	defer cancel()
	for {
		select {
		case <-w.granted:
			if bytes >= collectFromBytes {
				runtime.GC()
			}
			return nil
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(lookEvery):
			p.dropSlow()
		}
	}
}

func (c *claim) fitsSmall(bytes int64) bool {
	return bytes <= smallClaimBytes && c.pool.smallBytes-c.smallBytes+bytes <= smallShareBytes
}

// fitsLarge lets a claim that is larger than the pool have it alone.
func (c *claim) fitsLarge(bytes int64) bool {
	others := c.pool.largeBytes - c.largeBytes
	return others == 0 || others+bytes <= c.pool.sizeBytes
}

func (c *claim) hold(bytes int64) {
	p := c.pool
	var large, small int64
	switch {
	case bytes <= freeBytes || c.ended:
		delete(p.holders, c)
	case c.fitsSmall(bytes):
		small, p.holders[c] = bytes, true
	default:
		large, p.holders[c] = bytes, true
	}
	p.largeBytes += large - c.largeBytes
	p.smallBytes += small - c.smallBytes
	c.largeBytes, c.smallBytes = large, small
}

// admit serves the two ends of the queue in turn. So the oldest is not starved, and
// a newcomer does not wait while a crowd of stalled clients is dropped one by one.
func (p *pool) admit() {
	for len(p.queue) > 0 {
		next := 0
		if p.newestNext {
			next = len(p.queue) - 1
		}
		w := p.queue[next]
		if !w.claim.fitsSmall(w.bytes) && !w.claim.fitsLarge(w.bytes) {
			return
		}
		w.claim.hold(w.bytes)
		close(w.granted)
		p.queue = slices.Delete(p.queue, next, next+1)
		p.newestNext = !p.newestNext
	}
}

func (p *pool) leave(w *waiter) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.queue = slices.DeleteFunc(p.queue, func(other *waiter) bool { return other == w })
	p.admit()
}

// dropSlow cuts off the holders that are too slow to be waited for. Each gives
// its bytes back as its request ends.
func (p *pool) dropSlow() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for c := range p.holders {
		if c.pace.holdsOthersUp() {
			c.pace.drop()
		}
	}
}
