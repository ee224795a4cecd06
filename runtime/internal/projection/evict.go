package projection

import (
	"container/list"
	"slices"
	"time"
)

const (
	tendEvery = 200 * time.Millisecond
	// saveAfterIdle is when a projection that has gone quiet writes a checkpoint,
	// so that a kill leaves little to fold again.
	saveAfterIdle = 5 * time.Second
	// The tenant used last is safe from the memory budget. So are the projections
	// of the others among the last sparedTenants, until they have been idle for a
	// second per bytesPerIdleSecond. Large tenants that take turns would otherwise
	// spend their time evicting each other.
	sparedTenants      = 8
	bytesPerIdleSecond = 16 << 20
	// overheadBytes is what a projection takes of the host's heap, with the collector's share.
	overheadBytes = 8 << 10
	// keptBlank bounds the projections that have met no event. Most of a small
	// tenant's are such, and opening one again costs next to nothing.
	keptBlank = 512
)

// useOrder lists the engine's projections, those used longest ago first, so that
// nothing has to visit them all. The engine's mutex guards it.
type useOrder struct {
	// Those in quiet have nothing left to do but leave, and are older than those in recent.
	quiet, recent list.List
	// tenants are the last to have been used, the latest at the end.
	tenants []string
	// blank are those that had met no event when they were first released, in that order.
	blank []*projection
}

func (u *useOrder) remove(p *projection) {
	if p.place != nil {
		// A list ignores an element that is another's.
		u.quiet.Remove(p.place)
		u.recent.Remove(p.place)
	}
}

func (u *useOrder) touch(p *projection) {
	p.lastUsed = time.Now()
	if p.place == nil || p.quiet {
		u.remove(p)
		p.place, p.quiet = u.recent.PushBack(p), false
	}
	u.recent.MoveToBack(p.place)

	u.tenants = append(slices.DeleteFunc(u.tenants, func(tenant string) bool { return tenant == p.tenant }), p.tenant)
	if len(u.tenants) > sparedTenants {
		u.tenants = slices.Delete(u.tenants, 0, 1)
	}
}

func (u *useOrder) setQuiet(p *projection) {
	u.remove(p)
	p.place, p.quiet = u.quiet.PushBack(p), true
}

// spares reports whether a projection is safe from the memory budget.
func (u *useOrder) spares(p *projection) bool {
	n := slices.Index(u.tenants, p.tenant)
	return n == len(u.tenants)-1 || n >= 0 && time.Since(p.lastUsed).Seconds()*bytesPerIdleSecond <= float64(p.heldBytes())
}

// visit goes through a list for as long as the function returns true. That may move or remove the projection.
func visit(projections *list.List, each func(*projection) bool) {
	for place := projections.Front(); place != nil; {
		p := place.Value.(*projection)
		place = place.Next()
		if !each(p) {
			return
		}
	}
}

// tend checkpoints and evicts idle projections, and unloads their code, until the engine closes.
func (e *Engine) tend() {
	ticker := time.NewTicker(tendEvery)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			closeAll(e.detachIdle())
			closeAll(e.detachExcess())
			e.unloadIdle()
		case <-e.ctx.Done():
			return
		}
	}
}

// closeAll closes projections that have been evicted.
func closeAll(projections []*projection) {
	for _, p := range projections {
		p.noteTrouble(p.ctx)
		p.close()
	}
}

// detachIdle takes out the projections that have gone unused for too long.
func (e *Engine) detachIdle() (evicted []*projection) {
	e.mu.Lock()
	defer e.mu.Unlock()
	visit(&e.order.recent, func(p *projection) bool {
		if time.Since(p.lastUsed) <= min(saveAfterIdle, e.IdleAfter) {
			return false
		}
		hasPast := p.past.dropIfStale()
		switch {
		case !p.isIdle():
		case p.worthSaving():
			p.kick(0, true)
		case !hasPast || time.Since(p.lastUsed) > e.IdleAfter:
			e.order.setQuiet(p)
		}
		return true
	})
	visit(&e.order.quiet, func(p *projection) bool {
		expired := time.Since(p.lastUsed) > e.IdleAfter
		if expired {
			e.takeOut(p)
			evicted = append(evicted, p)
		}
		return expired
	})
	return evicted
}

// detachExcess takes out idle projections until the rest fit in the memory budget.
func (e *Engine) detachExcess() (evicted []*projection) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.ctx.Err() != nil {
		return nil
	}
	heldBytes := e.Sandbox.HeldBytes() + uint64(len(e.projections))*overheadBytes
	evict := func(p *projection) bool {
		if heldBytes <= e.ResidentBytes {
			return false
		}
		if e.order.spares(p) || !p.isIdle() {
			return true
		}
		heldBytes -= min(p.heldBytes(), heldBytes)
		if p.worthSaving() {
			// It goes next time. A user who comes meanwhile finds it still here,
			// rather than a checkpoint half written.
			p.kick(0, true)
		} else {
			e.takeOut(p)
			evicted = append(evicted, p)
		}
		return true
	}
	visit(&e.order.quiet, evict)
	visit(&e.order.recent, evict)
	return evicted
}

// detachBlank notes a projection that is being released, and takes out an
// earlier one if too many have met no event.
func (e *Engine) detachBlank(released *projection) (evicted []*projection) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if released.wasBlank || !released.isBlank() {
		return nil
	}
	released.wasBlank, e.order.blank = true, append(e.order.blank, released)
	if len(e.order.blank) <= keptBlank {
		return nil
	}
	p := e.order.blank[0]
	p.wasBlank, e.order.blank[0], e.order.blank = false, nil, e.order.blank[1:]
	if e.projections[p.key] != p || !p.isIdle() || !p.isBlank() || slices.Contains(e.order.tenants, p.tenant) {
		return nil
	}
	e.takeOut(p)
	return []*projection{p}
}

// takeOut takes a projection out of the engine, whose mutex the caller holds.
func (e *Engine) takeOut(p *projection) {
	delete(e.projections, p.key)
	e.order.remove(p)
}

func (p *projection) current() (live *fold, running bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.live, p.running
}

// isIdle is for a caller who holds the engine's mutex.
func (p *projection) isIdle() bool {
	_, running := p.current()
	return p.users == 0 && !running
}

func (p *projection) isBlank() (blank bool) {
	if live, _ := p.current(); live != nil {
		live.change(func() { blank = live.state.isBlank() && live.state.Halt == nil })
	}
	return blank
}

func (p *projection) worthSaving() bool {
	live, _ := p.current()
	return live != nil && live.worthSaving()
}

// heldBytes returns the memory that closing the projection would free.
func (p *projection) heldBytes() uint64 {
	bytes := overheadBytes + p.past.heldBytes.Load()
	if live, _ := p.current(); live != nil {
		bytes += live.heldBytes()
	}
	return bytes
}

func (f *fold) heldBytes() uint64 {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.instance == nil {
		return 0
	}
	return f.instance.HeldBytes()
}
