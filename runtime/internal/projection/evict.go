package projection

import (
	"slices"
	"time"
)

const (
	tendEvery = 200 * time.Millisecond
	// saveAfterIdle is when a projection that has gone quiet writes a checkpoint,
	// so that a kill leaves little to fold again.
	saveAfterIdle = 5 * time.Second
	// A projection is safe from the memory budget until it has been idle for a
	// second per this many bytes. Large tenants that take turns would otherwise
	// spend their time evicting each other.
	bytesPerIdleSecond = 16 << 20
)

// tend checkpoints and evicts idle projections, and unloads their code, until the engine closes.
func (e *Engine) tend() {
	ticker := time.NewTicker(tendEvery)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			for _, p := range e.detachIdle() {
				p.close()
			}
			e.unloadIdle()
		case <-e.ctx.Done():
			return
		}
	}
}

// detachIdle takes out the projections that should leave memory.
func (e *Engine) detachIdle() (evicted []*projection) {
	e.mu.Lock()
	defer e.mu.Unlock()
	var residentBytes uint64
	var idle []*projection
	var latest *projection
	for _, p := range e.projections {
		p.past.dropIfStale()
		residentBytes += p.memoryBytes()
		if latest == nil || p.lastUsed.After(latest.lastUsed) {
			latest = p
		}
		if _, running := p.current(); p.users == 0 && !running {
			idle = append(idle, p)
		}
	}
	slices.SortFunc(idle, func(a, b *projection) int { return a.lastUsed.Compare(b.lastUsed) })
	for _, p := range idle {
		idleFor, bytes := time.Since(p.lastUsed), p.memoryBytes()
		crowded := residentBytes > e.ResidentBytes && p.tenant != latest.tenant && idleFor.Seconds()*bytesPerIdleSecond > float64(bytes)
		switch {
		case idleFor <= e.IdleAfter && !crowded:
			if idleFor > saveAfterIdle && p.worthSaving() {
				p.kick(0, true)
			}
		case p.worthSaving():
			// It goes next time. A user who comes meanwhile finds it still here,
			// rather than a checkpoint half written.
			p.kick(0, true)
			residentBytes -= min(bytes, residentBytes)
		default:
			delete(e.projections, p.key)
			evicted = append(evicted, p)
			residentBytes -= min(bytes, residentBytes)
		}
	}
	return evicted
}

func (p *projection) current() (live *fold, running bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.live, p.running
}

func (p *projection) worthSaving() bool {
	live, _ := p.current()
	return live != nil && live.worthSaving()
}

func (p *projection) memoryBytes() uint64 {
	bytes := p.past.memoryBytes.Load()
	if live, _ := p.current(); live != nil {
		bytes += live.memoryBytes()
	}
	return bytes
}
