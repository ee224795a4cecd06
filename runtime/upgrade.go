package runtime

import (
	"fmt"
	"maps"
	"sync"
	"time"
)

// shortWait is the backlog, in offsets, that a query waits for rather than ask
// the old version.
const shortWait = 256

// outgoing is a version that another daemon's install replaced before this store
// had caught up the new one.
type outgoing struct {
	*installed
	// passed holds the tenants that the new version has taken over, for good.
	passed sync.Map
}

// leads reports whether the old version is still the one to ask about a tenant.
func (s *Store) leads(p *installed, tenant string) bool {
	old := p.outgoing
	if old == nil || !old.release.Serves(tenant) {
		return false
	}
	if _, passed := old.passed.Load(tenant); passed {
		return false
	}
	if s.engine.Reach(p.Plugin, tenant)+shortWait < s.engine.Reach(old.Plugin, tenant) {
		return true
	}
	if s.engine.Reach(old.Plugin, tenant) > 0 { // Or else any name that is asked about would be kept.
		old.passed.Store(tenant, true)
	}
	return false
}

// askOutgoing has the old version answer a query while the new one is far behind.
// Whatever it cannot answer, such as a new query or argument, waits for the new
// one. So does every call that is no query, since it is about the plugin in force.
func askOutgoing[T any](s *Store, p *installed, tenant string, use func(*installed) (T, error)) (result T, answered bool) {
	answer, isQuery := any(&result).(*Answer)
	if !isQuery || !s.leads(p, tenant) {
		return result, false
	}
	old := p.outgoing.installed
	s.engine.Wake(p.Plugin, tenant, s.engine.Reach(old.Plugin, tenant))
	result, err := use(old)
	if err != nil || answer.Status == Unavailable {
		return result, false
	}
	answer.Status, answer.Reason = Partial, joinReasons(answer.Reason, fmt.Sprintf(
		"%s was upgraded, and its old version answers until the new one has caught up; `memrt sync` waits for that", p.Name()))
	return result, true
}

// beginUpgrade catches up a plugin that is new to this store, and then retires
// the version that it replaces. A lazy store leaves that to whoever asks.
func (s *Store) beginUpgrade(p *installed) {
	if s.options.Lazy || s.closing.Err() != nil {
		return
	}
	s.background.Go(func() {
		for s.catchUpHeld(p) != nil && s.closing.Err() == nil && s.setup.Load().runs(p.Plugin) {
			s.rest(followRest)
		}
		if p.outgoing != nil && s.closing.Err() == nil {
			s.endUpgrade(p.Name(), p.outgoing)
		}
	})
}

func (s *Store) catchUpHeld(p *installed) error {
	tenants, err := s.heldTenants(s.closing)
	if err != nil {
		return err
	}
	for _, tenant := range tenants {
		if !p.release.Serves(tenant) {
			continue
		}
		if _, err := s.engine.CatchUp(s.closing, p.Plugin, tenant, time.Time{}); err != nil {
			return err
		}
		if p.outgoing != nil {
			p.outgoing.passed.Store(tenant, true)
		}
	}
	return nil
}

func (s *Store) endUpgrade(name string, old *outgoing) {
	s.amend(func(p *installed) {
		if p.Name() == name && p.outgoing == old {
			p.outgoing = nil
			s.engine.Retire(old.Plugin)
		}
	})
	if done, err := s.administer(s.closing); err == nil {
		defer done()
		s.sweep()
	}
}

// amend makes a new setup, of copies of the plugins that change has seen.
func (s *Store) amend(change func(*installed)) {
	s.cluster.refresh.mu.Lock()
	defer s.cluster.refresh.mu.Unlock()
	next := *s.setup.Load()
	next.plugins = maps.Clone(next.plugins)
	for name, p := range next.plugins {
		next.plugins[name] = new(*p)
		change(next.plugins[name])
	}
	s.setup.Store(&next)
}

// resumeUpgrades finds, as a store opens, the old versions whose checkpoints are
// ahead of those of the plugins in force.
func (s *Store) resumeUpgrades() {
	if s.options.Lazy || s.options.InMemory {
		return
	}
	s.amend(func(p *installed) {
		if old := p.previous; p.outgoing == nil && old != nil && s.engine.Outruns(old.Plugin, p.Plugin, shortWait) {
			p.outgoing = &outgoing{installed: &installed{Plugin: old.Fresh(), release: old.release}}
			p.outgoing.SetSkips(s.setup.Load().state.Skips[old.Hash])
		}
	})
	for _, p := range s.setup.Load().plugins {
		if p.outgoing != nil {
			s.beginUpgrade(p)
		}
	}
}
