package runtime

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/memrt/memrt/runtime/internal/projection"
	"github.com/memrt/memrt/runtime/internal/registry"
)

// MaxModuleBytes bounds a plugin's .wasm file.
const MaxModuleBytes = 64 << 20

// InstallRequest installs a plugin, or upgrades the one of the same name.
type InstallRequest struct {
	// Module is the .wasm file.
	Module []byte
	// Builtin names a built-in plugin to put back, in place of a Module.
	Builtin string
	// Tenants are those that it serves. None means all, or on an upgrade, those
	// that the old version served. AllTenants widens an upgrade to all.
	Tenants    []string
	AllTenants bool
	// Force installs it in spite of an ErrContract.
	Force bool
}

// Installed is the outcome of an install, a rollback or a rebuild.
type Installed struct {
	Plugin
	// Unchanged means that this very module was installed already.
	Unchanged bool `json:"unchanged,omitempty"`
	// Folded and DeadLetters are summed over the tenants.
	Folded      uint64   `json:"folded"`
	DeadLetters uint64   `json:"dead_letters"`
	Warnings    []string `json:"warnings,omitempty"`
}

// Install adds a plugin or upgrades one, and returns once it has folded the log.
// The new version catches up beside the old, which answers until then. If
// anything fails, nothing has changed.
//
// Unless forced, it fails with [ErrContract] for a plugin that contradicts a
// writer's schema or the events in the log, that halts, or that leaves more
// dead letters than the version it would replace.
func (s *Store) Install(ctx context.Context, request InstallRequest) (Installed, error) {
	done, err := s.administer(ctx)
	if err != nil {
		return Installed{}, err
	}
	defer done()
	next, err := s.candidate(ctx, request)
	if err != nil {
		return Installed{}, err
	}
	old := s.setup.Load().plugins[next.Name()]
	if next.release.Tenants, err = servedTenants(request, old); err != nil {
		s.engine.Retire(next.Plugin)
		return Installed{}, err
	}
	if old != nil && old.Hash == next.Hash && old.release.Builtin == next.release.Builtin && slices.Equal(old.release.Tenants, next.release.Tenants) {
		s.engine.Retire(next.Plugin)
		b, err := s.backfill(ctx, old)
		return Installed{Plugin: old.describe(), Unchanged: true, Folded: b.folded, DeadLetters: b.deadLetters}, err
	}
	return s.takeOver(ctx, next, func(b *backfill) (warnings []string, err error) {
		if warnings, err = s.vet(ctx, next, old, b, request.Force); err != nil {
			return nil, err
		}
		if !next.release.Builtin {
			if next.release.Chunks, err = registry.StoreModule(ctx, s.log, next.Hash, request.Module); err != nil {
				return nil, err
			}
		}
		return warnings, registry.Install(ctx, s.log, next.release)
	})
}

// Rollback returns a plugin to the version that it replaced, as an upgrade would.
// A second rollback undoes the first.
func (s *Store) Rollback(ctx context.Context, name string) (Installed, error) {
	done, err := s.administer(ctx)
	if err != nil {
		return Installed{}, err
	}
	defer done()
	current, err := s.setup.Load().plugin(name)
	if err != nil {
		return Installed{}, err
	}
	if current.previous == nil {
		return Installed{}, fail(ErrNotFound, "%s %s replaced no other version, so there is none to roll back to", name, current.Manifest.Version)
	}
	next := &installed{Plugin: current.previous.Fresh(), release: current.previous.release}
	return s.takeOver(ctx, next, func(b *backfill) ([]string, error) {
		return b.remarks(), registry.Install(ctx, s.log, next.release)
	})
}

// Rebuild throws away a plugin's checkpoints and folds the whole log again, for
// every tenant. Its projections answer meanwhile.
func (s *Store) Rebuild(ctx context.Context, name string) (Installed, error) {
	done, err := s.administer(ctx)
	if err != nil {
		return Installed{}, err
	}
	defer done()
	old, err := s.setup.Load().plugin(name)
	if err != nil {
		return Installed{}, err
	}
	old.SetTransient(true)
	defer old.SetTransient(false)
	if err := s.engine.DropCheckpoints(old.Plugin); err != nil {
		return Installed{}, fmt.Errorf("drop the checkpoints of %s: %w", name, err)
	}
	next := &installed{Plugin: old.Fresh(), release: old.release}
	return s.takeOver(ctx, next, func(b *backfill) ([]string, error) { return b.remarks(), nil })
}

// takeOver backfills a plugin, has commit judge and record it, and then puts it
// in the place of any other of its name.
func (s *Store) takeOver(ctx context.Context, next *installed, commit func(*backfill) (warnings []string, err error)) (Installed, error) {
	next.SetSkips(s.setup.Load().state.Skips[next.Hash])
	var warnings []string
	b, err := s.backfill(ctx, next)
	withdraw := s.offer(next.Plugin)
	if err == nil {
		warnings, err = commit(b)
	}
	if err == nil {
		err = s.refresh(ctx, next.Plugin)
	}
	if withdraw(); err != nil {
		// The refresh sweeps away the checkpoints that the attempt wrote.
		if swept := s.refresh(ctx, nil); swept != nil && !errors.Is(swept, ErrClosed) {
			err = errors.Join(err, swept)
		}
		return Installed{}, err
	}
	now := s.setup.Load().plugins[next.Name()]
	if now == nil || now.Hash != next.Hash {
		now, warnings = next, append(warnings, "another daemon replaced or removed it straight afterwards: `memrt plugin list` shows what holds")
	}
	return Installed{Plugin: now.describe(), Folded: b.folded, DeadLetters: b.deadLetters, Warnings: warnings}, nil
}

func (s *Store) candidate(ctx context.Context, request InstallRequest) (*installed, error) {
	if request.Builtin != "" && len(request.Module) > 0 {
		return nil, fail(ErrInvalid, "give a module or the name of a built-in plugin, not both")
	}
	if request.Builtin != "" {
		return s.instantiate(registry.Release{Name: request.Builtin, Builtin: true})
	}
	plugin, err := s.load(ctx, request.Module)
	if err != nil {
		return nil, err
	}
	return &installed{Plugin: plugin, release: registry.Release{Name: plugin.Name(), Hash: plugin.Hash, Manifest: plugin.Declared}}, nil
}

// load compiles a module that a caller has given.
func (s *Store) load(ctx context.Context, module []byte) (*projection.Plugin, error) {
	if len(module) > MaxModuleBytes {
		return nil, fail(ErrTooLarge, "the module is %d bytes, past the limit of %d MiB", len(module), MaxModuleBytes>>20)
	}
	defer s.tasks.begin("compiling the module").end()
	plugin, err := projection.Load(ctx, s.sandbox, slices.Clone(module), s.options.PluginMemoryBytes)
	if err != nil && ctx.Err() == nil {
		return nil, &failure{ErrInvalid, err}
	}
	return plugin, err
}

func servedTenants(request InstallRequest, old *installed) ([]string, error) {
	if request.AllTenants && len(request.Tenants) > 0 {
		return nil, fail(ErrInvalid, "name the tenants or ask for all, not both")
	}
	if len(request.Tenants) == 0 && !request.AllTenants && old != nil {
		return old.release.Tenants, nil
	}
	var tenants []string
	for _, name := range request.Tenants {
		tenant, err := tenantName(name)
		if err != nil {
			return nil, err
		}
		tenants = append(tenants, tenant)
	}
	slices.Sort(tenants)
	return slices.Compact(tenants), nil
}
