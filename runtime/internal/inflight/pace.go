package inflight

import (
	"errors"
	"fmt"
	"os"
	"sync"
	"time"
)

// A client may pause for maxStall, and must average minBytesPerSecond. While
// others wait for what it holds, the crowded figures apply.
const (
	maxStall          = 30 * time.Second
	minBytesPerSecond = 1 << 10

	crowdedStall          = 2 * time.Second
	crowdedBytesPerSecond = 32 << 10
)

var errSlow = fmt.Errorf("the client stalled, or was too slow: %w", os.ErrDeadlineExceeded)

// pace times one direction of an exchange.
type pace struct {
	// setDeadline fails only where there is nothing to wait for: in process, or
	// on a closed connection.
	setDeadline func(time.Time) error

	mu         sync.Mutex
	movedBytes int64
	// waited is the time that the finished steps took, and stepBegan is zero between steps.
	waited    time.Duration
	stepBegan time.Time
	dropped   bool
}

// step makes one read or write, under a deadline.
func (p *pace) step(move func() (int, error)) (int, error) {
	p.mu.Lock()
	if p.dropped {
		p.mu.Unlock()
		return 0, errSlow
	}
	p.stepBegan = time.Now()
	_ = p.setDeadline(p.stepBegan.Add(min(maxStall, maxStall+p.lead(minBytesPerSecond))))
	p.mu.Unlock()

	n, err := move()

	p.mu.Lock()
	defer p.mu.Unlock()
	p.movedBytes += int64(n)
	p.waited += time.Since(p.stepBegan)
	p.stepBegan = time.Time{}
	if p.dropped || errors.Is(err, os.ErrDeadlineExceeded) {
		p.dropped = true
		return n, errSlow
	}
	_ = p.setDeadline(time.Time{})
	return n, err
}

// arm sets a deadline for what net/http does outside any step.
func (p *pace) arm() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.dropped {
		_ = p.setDeadline(time.Now().Add(maxStall))
	}
}

// lead is how far the client is ahead of a rate.
func (p *pace) lead(bytesPerSecond int64) time.Duration {
	return time.Duration(p.movedBytes*1000/bytesPerSecond)*time.Millisecond - p.waited
}

// holdsOthersUp allows a longer pause to a client that has kept going for longer,
// since slow ones move in bursts.
func (p *pace) holdsOthersUp() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	allowed := min(max(crowdedStall, p.waited), crowdedStall+p.lead(crowdedBytesPerSecond))
	return !p.stepBegan.IsZero() && time.Since(p.stepBegan) > allowed
}

// drop fails the step under way, and all later ones.
func (p *pace) drop() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.dropped = true
	_ = p.setDeadline(time.Now())
}
