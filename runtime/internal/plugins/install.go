package plugins

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/projection"
	"github.com/memrt/memrt/runtime/internal/registry"
	"github.com/memrt/memrt/runtime/internal/sandbox"
	"github.com/memrt/memrt/runtime/internal/setup"
)

// MaxModuleBytes bounds a plugin's .wasm file.
const MaxModuleBytes = 64 << 20

// DefaultMemoryBytes bounds a projection's memory, unless a store says otherwise.
const DefaultMemoryBytes = 2 << 30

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
	// Displaced names the plugins that are not asked while it holds their roles.
	Displaced []string `json:"displaced,omitempty"`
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
func (s *Service) Install(ctx context.Context, request InstallRequest) (Installed, error) {
	done, err := s.Setup.Administer(ctx)
	if err != nil {
		return Installed{}, err
	}
	defer done()
	defer s.announce(nil)()
	next, err := s.candidate(ctx, request)
	if err != nil {
		return Installed{}, err
	}
	old := s.Setup.Current().Plugins[next.Name()]
	if next.Release.Tenants, err = servedTenants(request, old); err != nil {
		s.Engine.Retire(next.Plugin)
		return Installed{}, err
	}
	if old != nil && old.Hash == next.Hash && old.Release.Builtin == next.Release.Builtin && slices.Equal(old.Release.Tenants, next.Release.Tenants) {
		s.Engine.Retire(next.Plugin)
		b, err := s.backfill(ctx, old)
		return Installed{Plugin: s.describe(old), Unchanged: true, Folded: b.folded, DeadLetters: b.deadLetters}, err
	}
	return s.takeOver(ctx, next, func(b *backfill) (warnings []string, err error) {
		if warnings, err = s.vet(ctx, next, old, b, request.Force); err != nil {
			return nil, err
		}
		if !next.Release.Builtin {
			if next.Release.Chunks, err = registry.StoreModule(ctx, s.Log, next.Hash, request.Module); err != nil {
				return nil, err
			}
		}
		return warnings, registry.Install(ctx, s.Log, next.Release)
	})
}

// Rollback returns a plugin to the version that it replaced, as an upgrade would.
// A second rollback goes back one more. To go forward again, install the later version.
func (s *Service) Rollback(ctx context.Context, name string) (Installed, error) {
	done, err := s.Setup.Administer(ctx)
	if err != nil {
		return Installed{}, err
	}
	defer done()
	current, err := s.Setup.Current().Plugin(name)
	if err != nil {
		return Installed{}, err
	}
	if current.Previous == nil {
		return Installed{}, fault.NotFound("%s %s is the earliest version that was installed, so there is none to roll back to", name, current.Manifest.Version)
	}
	next := &setup.Installed{Plugin: current.Previous.Fresh(), Release: current.Previous.Release}
	return s.takeOver(ctx, next, func(b *backfill) ([]string, error) {
		return b.remarks(), registry.RollBack(ctx, s.Log, next.Release)
	})
}

// Rebuild throws away a plugin's checkpoints and folds the whole log again, for
// every tenant. Its projections answer meanwhile.
func (s *Service) Rebuild(ctx context.Context, name string) (Installed, error) {
	done, err := s.Setup.Administer(ctx)
	if err != nil {
		return Installed{}, err
	}
	defer done()
	old, err := s.Setup.Current().Plugin(name)
	if err != nil {
		return Installed{}, err
	}
	old.SetTransient(true)
	defer old.SetTransient(false)
	if err := s.Engine.DropCheckpoints(old.Plugin); err != nil {
		return Installed{}, fmt.Errorf("drop the checkpoints of %s: %w", name, err)
	}
	next := &setup.Installed{Plugin: old.Fresh(), Release: old.Release}
	return s.takeOver(ctx, next, func(b *backfill) ([]string, error) { return b.remarks(), nil })
}

// takeOver backfills a plugin, has commit judge and record it, and then puts it
// in the place of any other of its name.
func (s *Service) takeOver(ctx context.Context, next *setup.Installed, commit func(*backfill) (warnings []string, err error)) (Installed, error) {
	defer s.announce(next)()
	s.Setup.Current().Instruct(next.Plugin)
	var warnings []string
	var b *backfill
	err := s.Setup.Current().CheckPlace(next)
	if err == nil {
		b, err = s.backfill(ctx, next)
	}
	withdraw := s.Setup.Offer(next.Plugin)
	if err == nil {
		warnings, err = commit(b)
	}
	if err == nil {
		err = s.Setup.Refresh(ctx, next.Plugin)
	}
	withdraw()
	if err != nil {
		// The refresh sweeps away the checkpoints that the attempt wrote.
		if swept := s.Setup.Refresh(ctx, nil); swept != nil && !errors.Is(swept, fault.ErrClosed) {
			err = errors.Join(err, swept)
		}
		return Installed{}, err
	}
	now := s.Setup.Current().Plugins[next.Name()]
	if now == nil || now.Hash != next.Hash {
		now, warnings = next, append(warnings, "another daemon replaced or removed it straight afterwards: `memrt plugin list` shows what holds")
	}
	_, displaced := s.Setup.Current().Holds(now)
	return Installed{Plugin: s.describe(now), Displaced: displaced, Folded: b.folded, DeadLetters: b.deadLetters, Warnings: warnings}, nil
}

func (s *Service) candidate(ctx context.Context, request InstallRequest) (*setup.Installed, error) {
	if request.Builtin != "" && len(request.Module) > 0 {
		return nil, fault.Invalid("give a module or the name of a built-in plugin, not both")
	}
	if request.Builtin != "" {
		return s.Setup.Instantiate(registry.Release{Name: request.Builtin, Builtin: true})
	}
	plugin, err := s.load(ctx, request.Module)
	if err != nil {
		return nil, err
	}
	return &setup.Installed{Plugin: plugin, Release: registry.Release{Name: plugin.Name(), Hash: plugin.Hash, Manifest: plugin.Declared}}, nil
}

// load compiles a module that a caller has given.
func (s *Service) load(ctx context.Context, module []byte) (*projection.Plugin, error) {
	defer s.Background.Begin("compiling the module").End()
	return load(ctx, s.Engine.Sandbox, module, s.MemoryBytes)
}

func load(ctx context.Context, engine *sandbox.Engine, module []byte, memoryBytes uint64) (*projection.Plugin, error) {
	if len(module) > MaxModuleBytes {
		return nil, fault.TooLarge("the module is %d bytes, past the limit of %d MiB", len(module), MaxModuleBytes>>20)
	}
	plugin, err := projection.Load(ctx, engine, slices.Clone(module), memoryBytes)
	if err != nil && ctx.Err() == nil {
		return nil, fault.Invalid("%w", err)
	}
	return plugin, err
}

func servedTenants(request InstallRequest, old *setup.Installed) ([]string, error) {
	if request.AllTenants && len(request.Tenants) > 0 {
		return nil, fault.Invalid("name the tenants or ask for all, not both")
	}
	if len(request.Tenants) == 0 && !request.AllTenants && old != nil {
		return old.Release.Tenants, nil
	}
	var tenants []string
	for _, name := range request.Tenants {
		tenant, err := fault.Tenant(name)
		if err != nil {
			return nil, err
		}
		tenants = append(tenants, tenant)
	}
	slices.Sort(tenants)
	return slices.Compact(tenants), nil
}
