package setup

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/memrt/memrt/runtime/internal/bundle"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/projection"
	"github.com/memrt/memrt/runtime/internal/registry"
	"github.com/memrt/memrt/runtime/internal/schema"
)

// State is the plugins and schemas in force. A change makes a new one.
type State struct {
	Registry *registry.State
	// offset is how much of the system tenant it is known to cover.
	offset  uint64
	Plugins map[string]*Installed
	// Schemas holds the built-in and the registered, by event type.
	Schemas map[string]*schema.Schema
	// assignments has one for each tenant that a release names, and one for the others.
	assignments map[string]*Assignment
}

// Installed is a release with its running plugin.
type Installed struct {
	*projection.Plugin
	Release registry.Release
	// Previous is what a rollback returns to, or nil.
	Previous *Installed
	// outgoing is the version that answers while this one catches up, or nil.
	outgoing *outgoing
}

// Instantiate returns the plugin of a release, not yet compiled.
func (s *Service) Instantiate(release registry.Release) (*Installed, error) {
	manifest, hash := release.Manifest, release.Hash
	source := func(ctx context.Context) ([]byte, error) { return registry.ReadModule(ctx, s.Log, release) }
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
	return &Installed{Plugin: plugin, Release: release}, nil
}

// Instruct tells a plugin what operators have skipped and dismissed for its module.
func (t *State) Instruct(plugin *projection.Plugin) {
	plugin.SetSkips(t.Registry.Skips[plugin.Hash])
	dismissed := map[string]projection.Dismissed{}
	for tenant, d := range t.Registry.Dismissals[plugin.Hash] {
		dismissed[tenant] = projection.Dismissed(d)
	}
	plugin.SetDismissed(dismissed)
}

// Sorted returns the plugins by name.
func (t *State) Sorted() []*Installed {
	return slices.SortedFunc(maps.Values(t.Plugins), func(a, b *Installed) int { return strings.Compare(a.Name(), b.Name()) })
}

// Serving returns the plugins of a tenant by name.
func (t *State) Serving(tenant string) []*Installed {
	return slices.DeleteFunc(t.Sorted(), func(p *Installed) bool { return !p.Release.Serves(tenant) })
}

// PluginsFor returns the plugins that serve a tenant.
func (s *Service) PluginsFor(tenant string) []*projection.Plugin {
	var plugins []*projection.Plugin
	for _, p := range s.Current().Serving(tenant) {
		plugins = append(plugins, p.Plugin)
	}
	return plugins
}

// Plugin returns the plugin of a name, or an error that lists the others.
func (t *State) Plugin(name string) (*Installed, error) {
	if p := t.Plugins[name]; p != nil {
		return p, nil
	}
	if slices.Contains(Builtins(), name) {
		return nil, fault.NotFound("the plugin %s was removed: `memrt plugin install --builtin %s` puts it back", name, name)
	}
	return nil, fault.NotFound("no plugin %.80q is installed: there are %s", name, strings.Join(slices.Sorted(maps.Keys(t.Plugins)), ", "))
}

func (t *State) servingAs(name, tenant string) (*Installed, error) {
	p, err := t.Plugin(name)
	if err == nil && !p.Release.Serves(tenant) {
		return nil, fault.NotFound("the plugin %s is not installed for the tenant %q", name, tenant)
	}
	return p, err
}

// Use calls use with the plugin that serves a tenant under a name, and again with
// its successor if an upgrade got in between.
func (s *Service) Use(name, tenant string, use func(*Installed) error) error {
	for {
		p, err := s.Current().servingAs(name, tenant)
		if err != nil {
			s.KeepCurrent(s.Background.Closing) // Another daemon may just have installed it.
			p, err = s.Current().servingAs(name, tenant)
		}
		if err != nil {
			return err
		}
		if err := use(p); !errors.Is(err, projection.ErrRetired) {
			return err
		}
	}
}
