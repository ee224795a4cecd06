package runtime

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/projection"
	"github.com/memrt/memrt/runtime/internal/registry"
	"github.com/memrt/memrt/runtime/internal/schema"
	"github.com/memrt/memrt/runtime/internal/source"
)

// followRest spaces the attempts to follow a log that is failing.
const followRest = time.Second

// refreshState orders the changes of the setup. It is apart from the admin turn,
// so that a long install here does not hold up what another daemon has set.
type refreshState struct {
	mu sync.Mutex
	// offered has caught up and is being recorded. A reload that meets its record
	// first takes it, rather than fold the same module again.
	offered *projection.Plugin
	// failure is set while the log holds a setup that this release cannot read.
	failure atomic.Pointer[error]
}

func (s *Store) loadSetup(ctx context.Context) error {
	if _, err := builtinIndex(); err != nil {
		return err
	}
	s.setup.Store(&setup{state: registry.Initial(Builtins())})
	if err := s.reload(ctx, nil); err != nil {
		return err
	}
	s.resumeUpgrades()
	s.sweep()
	return nil
}

// refresh brings the setup in line with the log. ready, unless nil, has caught
// up and takes over under its name, unless the log names another module by now.
// The caller has the admin turn.
func (s *Store) refresh(ctx context.Context, ready *projection.Plugin) error {
	if err := s.reload(context.WithoutCancel(ctx), ready); err != nil {
		return err
	}
	s.sweep()
	return nil
}

// offer lets any reload put a plugin in force. withdraw ends that, and retires
// the plugin unless one did.
func (s *Store) offer(plugin *projection.Plugin) (withdraw func()) {
	r := &s.cluster.refresh
	r.mu.Lock()
	defer r.mu.Unlock()
	r.offered = plugin
	return func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		if r.offered = nil; !s.setup.Load().runs(plugin) {
			s.engine.Retire(plugin)
		}
	}
}

// sweep removes the checkpoints that no plugin in use and no rollback needs. The
// caller has the admin turn, or else it would take those of an install.
func (s *Store) sweep() {
	s.cluster.refresh.mu.Lock()
	defer s.cluster.refresh.mu.Unlock()
	var keep []*projection.Plugin
	for _, p := range s.setup.Load().plugins {
		if keep = append(keep, p.running()...); p.previous != nil {
			keep = append(keep, p.previous.Plugin)
		}
	}
	if err := s.engine.Sweep(keep); err != nil {
		s.options.Logger.Warn("could not remove old checkpoints", "error", err)
	}
}

// reload is refresh without the sweep, and needs no admin turn.
func (s *Store) reload(ctx context.Context, ready *projection.Plugin) error {
	head, err := s.log.Head(ctx, log.SystemTenant)
	if err != nil {
		return err
	}
	if err := s.refreshAccess(ctx); err != nil {
		return err
	}
	s.cluster.refresh.mu.Lock()
	defer s.cluster.refresh.mu.Unlock()
	old := s.setup.Load()
	next, err := s.nextSetup(ctx, old, ready)
	if err != nil {
		if ctx.Err() == nil && !errors.Is(err, ErrUnavailable) {
			s.cluster.refresh.failure.Store(&err)
		}
		return err
	}
	s.cluster.refresh.failure.Store(nil)
	next.offset = max(old.offset, head)
	s.setup.Store(next)
	for _, was := range old.plugins {
		for _, plugin := range was.running() {
			if !next.runs(plugin) {
				s.engine.Retire(plugin)
			} else {
				s.heedSkips(plugin, old.state.Skips[plugin.Hash], next.state.Skips[plugin.Hash])
			}
		}
	}
	for _, p := range next.plugins {
		if old.plugins != nil && !old.runs(p.Plugin) && p.Plugin != ready && p.Plugin != s.cluster.refresh.offered {
			s.beginUpgrade(p)
		}
	}
	return nil
}

func (s *Store) nextSetup(ctx context.Context, old *setup, ready *projection.Plugin) (*setup, error) {
	state, err := old.state.Refreshed(ctx, s.log)
	if err != nil {
		return nil, err
	}
	next := &setup{state: state, plugins: map[string]*installed{}, schemas: maps.Clone(schema.Builtins())}
	for eventType, text := range state.Schemas {
		if next.schemas[eventType] = old.schemas[eventType]; next.schemas[eventType] == nil || !slices.Equal(old.state.Schemas[eventType], text) {
			next.schemas[eventType] = schema.New(text)
		}
	}
	for name, slot := range state.Plugins {
		p, err := s.resolve(slot, old.plugins[name], ready)
		if err != nil {
			return nil, err
		}
		for _, plugin := range p.running() {
			plugin.SetSkips(state.Skips[plugin.Hash])
		}
		next.plugins[name] = p
	}
	return next, nil
}

// resolve finds the plugin for a slot: the one made ready, the one running, or a
// new one, which another daemon has installed.
func (s *Store) resolve(slot registry.Slot, running *installed, ready *projection.Plugin) (*installed, error) {
	p, err := s.instantiate(slot.Current)
	if err == nil && slot.Previous != nil {
		p.previous, err = s.instantiate(*slot.Previous)
	}
	switch {
	case err != nil:
		return nil, err
	case ready != nil && ready.Name() == p.Name() && ready.Hash == p.Hash:
		p.Plugin = ready
	case running != nil && running.Hash == p.Hash:
		p.Plugin, p.outgoing = running.Plugin, running.outgoing
	case s.cluster.refresh.offered != nil && s.cluster.refresh.offered.Hash == p.Hash:
		p.Plugin = s.cluster.refresh.offered
	case running != nil && !s.options.Lazy:
		p.outgoing = &outgoing{installed: &installed{Plugin: running.Plugin, release: running.release}}
	}
	return p, nil
}

// running returns the versions of a plugin that may have projections.
func (p *installed) running() []*projection.Plugin {
	if p.outgoing == nil {
		return []*projection.Plugin{p.Plugin}
	}
	return []*projection.Plugin{p.Plugin, p.outgoing.Plugin}
}

func (t *setup) runs(plugin *projection.Plugin) bool {
	p := t.plugins[plugin.Name()]
	return p != nil && slices.Contains(p.running(), plugin)
}

// heedSkips folds again the projections whose skips have changed.
func (s *Store) heedSkips(plugin *projection.Plugin, before, after map[string][]uint64) {
	for tenant, now := range after {
		was, same := before[tenant], 0
		for same < min(len(was), len(now)) && was[same] == now[same] {
			same++
		}
		if changed := slices.Concat(was[same:], now[same:]); len(changed) > 0 {
			if err := s.engine.Reload(plugin, tenant, slices.Min(changed)); err != nil {
				s.options.Logger.Warn("could not remove old checkpoints", "error", err)
			}
		}
	}
}

// reloadIfSet is reload, unless all that has come is sources' positions, as it does every few seconds.
func (s *Store) reloadIfSet(ctx context.Context) error {
	through := s.setup.Load().offset
	for e, err := range s.log.Read(ctx, log.SystemTenant, log.Filter{After: through}) {
		if err != nil {
			return err
		} else if e.Type != source.TypeEntry {
			return s.reload(ctx, nil)
		}
		through = e.Offset
	}
	s.cluster.refresh.mu.Lock()
	defer s.cluster.refresh.mu.Unlock()
	next := *s.setup.Load()
	next.offset = max(next.offset, through)
	s.setup.Store(&next)
	return nil
}

// keepCurrent returns once whatever any daemon had set up before the call is in
// force here. If the brokers do not answer, the setup stays as it is, and
// answers say that they are stale.
func (s *Store) keepCurrent(ctx context.Context) {
	if s.options.Kafka == nil {
		return
	}
	if head, err := s.log.Head(ctx, log.SystemTenant); err == nil && head > s.setup.Load().offset {
		_ = s.reloadIfSet(ctx) // followSetup reports a failure.
	}
}

// followSetup puts in force what other daemons set up, as it comes.
func (s *Store) followSetup() {
	// A reload that starts background work does so before this returns, or not at all.
	defer s.amend(func(*installed) {})
	for failing := false; s.closing.Err() == nil; {
		err := s.log.Wait(s.closing, log.SystemTenant, s.setup.Load().offset)
		if err == nil {
			err = s.reloadIfSet(s.closing)
		}
		if err != nil && !failing && s.closing.Err() == nil {
			s.options.Logger.Warn("cannot follow the plugins, schemas and tokens of other daemons, and trying again", "error", err)
		}
		if failing = err != nil; failing {
			s.rest(followRest)
		}
	}
}

func (s *Store) rest(length time.Duration) {
	select {
	case <-time.After(length):
	case <-s.closing.Done():
	}
}
