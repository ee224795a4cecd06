package runtime

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/memrt/memrt/runtime/internal/bundle"
	"github.com/memrt/memrt/runtime/internal/projection"
	"github.com/memrt/memrt/runtime/internal/registry"
	"github.com/memrt/memrt/runtime/internal/schema"
)

// setup is the plugins and schemas in force. A change makes a new one.
type setup struct {
	state *registry.State
	// offset is how much of the system tenant it is known to cover.
	offset  uint64
	plugins map[string]*installed
	// schemas holds the built-in and the registered, by event type.
	schemas map[string]*schema.Schema
}

// installed is a release with its running plugin.
type installed struct {
	*projection.Plugin
	release registry.Release
	// previous is what a rollback returns to, or nil.
	previous *installed
	// outgoing is the version that answers while this one catches up, or nil.
	outgoing *outgoing
}

var builtinIndex = sync.OnceValues(bundle.Read)

// Builtins returns the names of the plugins that memrt carries.
func Builtins() []string {
	index, _ := builtinIndex() // Open reports a bundle that cannot be read.
	names := make([]string, len(index.Plugins))
	for i, p := range index.Plugins {
		names[i] = p.Name
	}
	return names
}

func builtinHashes() (hashes []string) {
	index, _ := builtinIndex() // Open reports a bundle that cannot be read.
	for _, p := range index.Plugins {
		hashes = append(hashes, p.Hash)
	}
	return hashes
}

// BuiltinModule returns the .wasm file of a built-in plugin.
func BuiltinModule(name string) ([]byte, error) {
	if !slices.Contains(Builtins(), name) {
		return nil, noBuiltin(name)
	}
	return bundle.Module(name)
}

func noBuiltin(name string) error {
	return fail(ErrNotFound, "there is no built-in plugin %q: they are %s", name, strings.Join(Builtins(), ", "))
}

// instantiate returns the plugin of a release, not yet compiled.
func (s *Store) instantiate(release registry.Release) (*installed, error) {
	manifest, hash := release.Manifest, release.Hash
	source := func(ctx context.Context) ([]byte, error) { return registry.ReadModule(ctx, s.log, release) }
	if release.Builtin {
		index, _ := builtinIndex()
		i := slices.IndexFunc(index.Plugins, func(p bundle.Plugin) bool { return p.Name == release.Name })
		if i < 0 {
			return nil, noBuiltin(release.Name)
		}
		manifest, hash = index.Plugins[i].Manifest, index.Plugins[i].Hash
		source = func(context.Context) ([]byte, error) { return bundle.Module(release.Name) }
	}
	plugin, err := projection.NewPlugin(manifest, hash, source)
	if err != nil {
		return nil, fmt.Errorf("load the plugin %s: %w", release.Name, err)
	}
	return &installed{Plugin: plugin, release: release}, nil
}

func (t *setup) sorted() []*installed {
	return slices.SortedFunc(maps.Values(t.plugins), func(a, b *installed) int { return strings.Compare(a.Name(), b.Name()) })
}

func (t *setup) serving(tenant string) []*installed {
	return slices.DeleteFunc(t.sorted(), func(p *installed) bool { return !p.release.Serves(tenant) })
}

func (s *Store) pluginsFor(tenant string) []*projection.Plugin {
	var plugins []*projection.Plugin
	for _, p := range s.setup.Load().serving(tenant) {
		plugins = append(plugins, p.Plugin)
	}
	return plugins
}

func (t *setup) plugin(name string) (*installed, error) {
	if p := t.plugins[name]; p != nil {
		return p, nil
	}
	if slices.Contains(Builtins(), name) {
		return nil, fail(ErrNotFound, "the plugin %s was removed: `memrt plugin install --builtin %s` puts it back", name, name)
	}
	return nil, fail(ErrNotFound, "no plugin %.80q is installed: there are %s", name, strings.Join(slices.Sorted(maps.Keys(t.plugins)), ", "))
}

func (t *setup) servingAs(name, tenant string) (*installed, error) {
	p, err := t.plugin(name)
	if err == nil && !p.release.Serves(tenant) {
		return nil, fail(ErrNotFound, "the plugin %s is not installed for the tenant %q", name, tenant)
	}
	return p, err
}

// withPlugin calls use with the plugin that serves a tenant under a name, and
// again with its successor if an upgrade got in between.
func withPlugin[T any](s *Store, name, tenant string, use func(*installed) (T, error)) (result T, err error) {
	for {
		p, err := s.setup.Load().servingAs(name, tenant)
		if err != nil {
			s.keepCurrent(s.closing) // Another daemon may just have installed it.
			p, err = s.setup.Load().servingAs(name, tenant)
		}
		if err != nil {
			return result, err
		}
		if result, answered := askOutgoing(s, p, tenant, use); answered {
			return result, nil
		}
		if result, err = use(p); !errors.Is(err, projection.ErrRetired) {
			return result, err
		}
	}
}
