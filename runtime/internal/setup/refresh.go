package setup

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/memrt/memrt/runtime/internal/background"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/projection"
	"github.com/memrt/memrt/runtime/internal/registry"
	"github.com/memrt/memrt/runtime/internal/schema"
	"github.com/memrt/memrt/runtime/internal/source"
)

// changes orders the changes of the setup. It is apart from the admin turn,
// so that a long install here does not hold up what another daemon has set.
type changes struct {
	mu sync.Mutex
	// offered has caught up and is being recorded. A reload that meets its record
	// first takes it, rather than fold the same module again.
	offered *projection.Plugin
	// failure is set while the log holds a setup that this release cannot read.
	failure atomic.Pointer[error]
}

// Load puts the log's setup in force, and keeps it so if others may change it.
func (s *Service) Load(ctx context.Context) error {
	if _, err := builtinIndex(); err != nil {
		return err
	}
	if err := s.reload(ctx, nil); err != nil {
		return err
	}
	s.resumeUpgrades()
	s.sweep()
	if s.Log.IsShared() {
		s.Background.Go(s.follow)
	}
	return nil
}

// Refresh brings the setup in line with the log. ready, unless nil, has caught
// up and takes over under its name, unless the log names another module by now.
// The caller has the admin turn.
func (s *Service) Refresh(ctx context.Context, ready *projection.Plugin) error {
	if err := s.reload(context.WithoutCancel(ctx), ready); err != nil {
		return err
	}
	s.sweep()
	return nil
}

// Offer lets any reload put a plugin in force. withdraw ends that, and retires
// the plugin unless one did.
func (s *Service) Offer(plugin *projection.Plugin) (withdraw func()) {
	r := &s.changes
	r.mu.Lock()
	defer r.mu.Unlock()
	r.offered = plugin
	return func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.offered = nil
		if !s.Current().runs(plugin) {
			s.Engine.Retire(plugin)
		}
	}
}

// sweep removes the checkpoints that no plugin in use and no rollback needs. The
// caller has the admin turn, or else it would take those of an install.
func (s *Service) sweep() {
	s.changes.mu.Lock()
	defer s.changes.mu.Unlock()
	var keep []*projection.Plugin
	for _, p := range s.Current().Plugins {
		keep = append(keep, p.running()...)
		if p.Previous != nil {
			keep = append(keep, p.Previous.Plugin)
		}
	}
	if err := s.Engine.Sweep(keep); err != nil {
		s.Background.Logger.Warn("could not remove old checkpoints", "error", err)
	}
}

// reload is refresh without the sweep, and needs no admin turn.
func (s *Service) reload(ctx context.Context, ready *projection.Plugin) error {
	head, err := s.Log.Head(ctx, log.SystemTenant)
	if err != nil {
		return err
	}
	if err := s.Access.Refresh(ctx); err != nil {
		return err
	}
	s.changes.mu.Lock()
	defer s.changes.mu.Unlock()
	old := s.Current()
	next, err := s.nextSetup(ctx, old, ready)
	if err != nil {
		if ctx.Err() == nil && !errors.Is(err, fault.ErrUnavailable) {
			s.changes.failure.Store(&err)
		}
		return err
	}
	s.changes.failure.Store(nil)
	next.offset = max(old.offset, head)
	s.current.Store(next)
	for _, was := range old.Plugins {
		for _, plugin := range was.running() {
			if !next.runs(plugin) {
				s.Engine.Retire(plugin)
			} else {
				s.heedSkips(plugin, old.Registry.Skips[plugin.Hash], next.Registry.Skips[plugin.Hash])
			}
		}
	}
	s.heedTexts(old, next)
	for _, p := range next.Plugins {
		if old.Plugins != nil && !old.runs(p.Plugin) && p.Plugin != ready && p.Plugin != s.changes.offered {
			s.beginUpgrade(p)
		}
	}
	return nil
}

func (s *Service) nextSetup(ctx context.Context, old *State, ready *projection.Plugin) (*State, error) {
	state, err := old.Registry.Refreshed(ctx, s.Log)
	if err != nil {
		return nil, err
	}
	next := &State{Registry: state, Plugins: map[string]*Installed{}, Schemas: maps.Clone(schema.Builtins())}
	for eventType, text := range state.Schemas {
		next.Schemas[eventType] = old.Schemas[eventType]
		if next.Schemas[eventType] == nil || !slices.Equal(old.Registry.Schemas[eventType], text) {
			next.Schemas[eventType] = schema.New(text)
		}
	}
	for name, slot := range state.Plugins {
		p, err := s.resolve(slot, old.Plugins[name], ready)
		if err != nil {
			return nil, err
		}
		for _, plugin := range p.running() {
			next.Instruct(plugin)
		}
		next.Plugins[name] = p
	}
	next.assignAll()
	return next, nil
}

// resolve finds the plugin for a slot: the one made ready, the one running, or a
// new one, which another daemon has installed.
func (s *Service) resolve(slot registry.Slot, running *Installed, ready *projection.Plugin) (*Installed, error) {
	p, err := s.Instantiate(slot.Current)
	if err == nil && slot.Previous != nil {
		p.Previous, err = s.Instantiate(slot.Previous.Current)
	}
	switch {
	case err != nil:
		return nil, err
	case ready != nil && ready.Name() == p.Name() && ready.Hash == p.Hash:
		p.Plugin = ready
	case running != nil && running.Hash == p.Hash:
		p.Plugin, p.outgoing = running.Plugin, running.outgoing
	case s.changes.offered != nil && s.changes.offered.Hash == p.Hash:
		p.Plugin = s.changes.offered
	case running != nil && !s.Background.Lazy:
		p.outgoing = &outgoing{Installed: &Installed{Plugin: running.Plugin, Release: running.Release}}
	}
	return p, nil
}

// running returns the versions of a plugin that may have projections.
func (p *Installed) running() []*projection.Plugin {
	if p.outgoing == nil {
		return []*projection.Plugin{p.Plugin}
	}
	return []*projection.Plugin{p.Plugin, p.outgoing.Plugin}
}

func (t *State) runs(plugin *projection.Plugin) bool {
	p := t.Plugins[plugin.Name()]
	return p != nil && slices.Contains(p.running(), plugin)
}

// heedSkips folds again the projections whose skips have changed.
func (s *Service) heedSkips(plugin *projection.Plugin, before, after map[string][]uint64) {
	for tenant, now := range after {
		was, same := before[tenant], 0
		for same < min(len(was), len(now)) && was[same] == now[same] {
			same++
		}
		if changed := slices.Concat(was[same:], now[same:]); len(changed) > 0 {
			if err := s.Engine.Reload(plugin, tenant, slices.Min(changed)); err != nil {
				s.Background.Logger.Warn("could not remove old checkpoints", "error", err)
			}
		}
	}
}

// reloadIfSet is reload, unless all that has come is sources' positions, as it does every few seconds.
func (s *Service) reloadIfSet(ctx context.Context) error {
	through := s.Current().offset
	for e, err := range s.Log.Read(ctx, log.SystemTenant, log.Filter{After: through}) {
		if err != nil {
			return err
		} else if e.Type != source.TypeEntry {
			return s.reload(ctx, nil)
		}
		through = e.Offset
	}
	s.changes.mu.Lock()
	defer s.changes.mu.Unlock()
	next := *s.Current()
	next.offset = max(next.offset, through)
	s.current.Store(&next)
	return nil
}

// KeepCurrent returns once whatever any daemon had set up before the call is in
// force here. If the brokers do not answer, the setup stays as it is, and
// answers say that they are stale.
func (s *Service) KeepCurrent(ctx context.Context) {
	if !s.Log.IsShared() {
		return
	}
	if head, err := s.Log.Head(ctx, log.SystemTenant); err == nil && head > s.Current().offset {
		_ = s.reloadIfSet(ctx) // follow reports a failure.
	}
}

// follow puts in force what other daemons set up, as it comes.
func (s *Service) follow() {
	// A reload that starts background work does so before this returns, or not at all.
	defer s.amend(func(*Installed) {})
	for failing := false; s.Background.Closing.Err() == nil; {
		err := s.Log.Wait(s.Background.Closing, log.SystemTenant, s.Current().offset)
		if err == nil {
			err = s.reloadIfSet(s.Background.Closing)
		}
		if err != nil && !failing && s.Background.Closing.Err() == nil {
			s.Background.Logger.Warn("cannot follow the plugins, schemas and tokens of other daemons, and trying again", "error", err)
		}
		failing = err != nil
		if failing {
			s.Background.Rest(background.RetryAfter)
		}
	}
}
