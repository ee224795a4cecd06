package setup

import (
	"maps"
	"sync"
	"time"

	"github.com/memrt/memrt/runtime/internal/background"
	"github.com/memrt/memrt/runtime/internal/projection"
)

// ShortWait is the backlog, in offsets, that a query waits for rather than ask
// the old version.
const ShortWait = 256

// outgoing is a version that another daemon's install replaced before this store
// had caught up the new one.
type outgoing struct {
	*Installed
	// passed holds the tenants that the new version has taken over, for good.
	passed sync.Map
}

// leads reports whether the old version is still the one to ask about a tenant.
func (s *Service) leads(p *Installed, tenant string) bool {
	old := p.outgoing
	if old == nil || !old.Release.Serves(tenant) {
		return false
	}
	if _, passed := old.passed.Load(tenant); passed {
		return false
	}
	if s.Engine.Reach(p.Plugin, tenant)+ShortWait < s.Engine.Reach(old.Plugin, tenant) {
		return true
	}
	if s.Engine.Reach(old.Plugin, tenant) > 0 { // Or else any name that is asked about would be kept.
		old.passed.Store(tenant, true)
	}
	return false
}

// Outgoing returns the old version of a plugin while the new one is far behind on a
// tenant, and else nil. It sets the new one catching up.
func (s *Service) Outgoing(p *Installed, tenant string) *projection.Plugin {
	if !s.leads(p, tenant) {
		return nil
	}
	s.Engine.Wake(p.Plugin, tenant, s.Engine.Reach(p.outgoing.Plugin, tenant))
	return p.outgoing.Plugin
}

// beginUpgrade catches up a plugin that is new to this store, and then retires
// the version that it replaces. A lazy store leaves that to whoever asks.
func (s *Service) beginUpgrade(p *Installed) {
	if s.Background.Lazy || s.Background.Closing.Err() != nil {
		return
	}
	s.Background.Go(func() {
		for s.catchUpHeld(p) != nil && s.Background.Closing.Err() == nil && s.Current().runs(p.Plugin) {
			s.Background.Rest(background.RetryAfter)
		}
		if p.outgoing != nil && s.Background.Closing.Err() == nil {
			s.endUpgrade(p.Name(), p.outgoing)
		}
	})
}

func (s *Service) catchUpHeld(p *Installed) error {
	tenants, err := s.Background.Tenants(s.Background.Closing)
	if err != nil {
		return err
	}
	for _, tenant := range tenants {
		if !p.Release.Serves(tenant) {
			continue
		}
		if _, err := s.Engine.CatchUp(s.Background.Closing, p.Plugin, tenant, time.Time{}); err != nil {
			return err
		}
		if p.outgoing != nil {
			p.outgoing.passed.Store(tenant, true)
		}
	}
	return nil
}

func (s *Service) endUpgrade(name string, old *outgoing) {
	s.amend(func(p *Installed) {
		if p.Name() == name && p.outgoing == old {
			p.outgoing = nil
			s.Engine.Retire(old.Plugin)
		}
	})
	if done, err := s.Administer(s.Background.Closing); err == nil {
		defer done()
		s.sweep()
	}
}

// amend makes a new setup, of copies of the plugins that change has seen.
func (s *Service) amend(change func(*Installed)) {
	s.changes.mu.Lock()
	defer s.changes.mu.Unlock()
	next := *s.Current()
	next.Plugins = maps.Clone(next.Plugins)
	for name, p := range next.Plugins {
		next.Plugins[name] = new(*p)
		change(next.Plugins[name])
	}
	s.current.Store(&next)
}

// resumeUpgrades finds, as a store opens, the old versions whose checkpoints are
// ahead of those of the plugins in force.
func (s *Service) resumeUpgrades() {
	if s.Background.Lazy {
		return
	}
	s.amend(func(p *Installed) {
		if old := p.Previous; p.outgoing == nil && old != nil && s.Engine.Outruns(old.Plugin, p.Plugin, ShortWait) {
			p.outgoing = &outgoing{Installed: &Installed{Plugin: old.Fresh(), Release: old.Release}}
			s.Current().Instruct(p.outgoing.Plugin)
		}
	})
	for _, p := range s.Current().Plugins {
		if p.outgoing != nil {
			s.beginUpgrade(p)
		}
	}
}
