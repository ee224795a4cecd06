package setup

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/memrt/memrt/internal/bind"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/projection"
	"github.com/memrt/memrt/runtime/internal/rank"
	"github.com/memrt/memrt/runtime/internal/users"
	"github.com/memrt/memrt/sdk/abi"
)

// Assignment says which plugin does what for a tenant. It is made when the setup changes.
type Assignment struct {
	// Holders names the plugin that has each role, and Arms holds the arms by plugin. A role
	// that nobody has stays with the built-in plugin that is missing, so that answers say so.
	Holders map[abi.Role]string
	Arms    map[string]bind.Arm
	Texts   bind.Texts
}

// Resolve returns the plugin that a name or an [abi.Role.Holder] stands for.
func (a *Assignment) Resolve(name string) string {
	if role, ok := strings.CutPrefix(name, abi.RolePrefix); ok {
		return cmp.Or(a.Holders[abi.Role(role)], name)
	}
	return name
}

// HasRole reports whether a plugin holds any role.
func (a *Assignment) HasRole(name string) bool {
	for _, holder := range a.Holders {
		if holder == name {
			return true
		}
	}
	return false
}

// CountsHistory reports whether a plugin may keep totals that its users take for those of all time.
// One that comes with memrt or holds a role indexes memories, and is meant to lose what expires.
func (s *Service) CountsHistory(name, tenant string) bool {
	p := s.Current().Plugins[name]
	return p != nil && !p.Release.Builtin && !s.For(tenant).HasRole(name)
}

// For returns the assignment in force for a tenant.
func (s *Service) For(tenant string) *Assignment { return s.Current().assignment(tenant) }

// otherTenants stands for every tenant that no release names.
const otherTenants = ""

func (t *State) assignment(tenant string) *Assignment {
	return cmp.Or(t.assignments[users.Tenant(tenant)], t.assignments[otherTenants])
}

// assignAll gives each role to the latest install that offers it, and else to a built-in plugin.
func (t *State) assignAll() {
	precedence := func(p *Installed) uint64 {
		if p.Release.Builtin {
			return 0
		}
		return p.Release.Offset
	}
	plugins := t.Sorted()
	slices.SortStableFunc(plugins, func(a, b *Installed) int { return cmp.Compare(precedence(a), precedence(b)) })
	t.assignments = map[string]*Assignment{otherTenants: assign(plugins, otherTenants)}
	for _, p := range plugins {
		for _, tenant := range p.Release.Tenants {
			t.assignments[tenant] = assign(plugins, tenant)
		}
	}
}

// assign takes the plugins with the lowest precedence first.
func assign(plugins []*Installed, tenant string) *Assignment {
	a := &Assignment{Holders: map[abi.Role]string{}, Arms: map[string]bind.Arm{}, Texts: bind.Texts{}}
	manifests := slices.Collect(maps.Values(builtinManifests()))
	for _, p := range plugins {
		if p.Release.Serves(tenant) {
			manifests = append(manifests, p.Manifest)
			maps.Copy(a.Texts, p.Texts)
		}
	}
	for _, m := range manifests {
		for _, role := range rolesOf(m) {
			a.Holders[role] = m.Name
		}
		a.Arms[m.Name] = bind.ArmOf(m, rolesOf(m))
	}
	maps.DeleteFunc(a.Arms, func(name string, arm bind.Arm) bool {
		return arm.Query == "" || name == rank.RerankSignal || arm.Role != "" && a.Holders[arm.Role] != name
	})
	return a
}

// rolesOf gives a plugin that declares no role those of the built-in one of its name.
func rolesOf(m *abi.Manifest) []abi.Role {
	if builtin := builtinManifests()[m.Name]; builtin != nil && len(m.Roles) == 0 {
		return builtin.Roles
	}
	return m.Roles
}

// TellsOfWholeTenant reports whether a query looks past the allow bitmap. Like a
// role, that passes to a plugin with a built-in one's name.
func TellsOfWholeTenant(m *abi.Manifest, query string) bool {
	return slices.ContainsFunc([]*abi.Manifest{m, builtinManifests()[m.Name]}, func(m *abi.Manifest) bool {
		return m != nil && m.Query(query) != nil && m.Query(query).WholeTenant
	})
}

// Holds returns the roles that a plugin has for any tenant, and the plugins that it has taken them from.
func (t *State) Holds(p *Installed) (roles []abi.Role, displaced []string) {
	for tenant, a := range t.assignments {
		for _, role := range rolesOf(p.Manifest) {
			if a.Holders[role] != p.Name() || !p.Release.Serves(tenant) {
				continue
			}
			roles = append(roles, role)
			for _, other := range t.Serving(tenant) {
				if other.Name() != p.Name() && slices.Contains(rolesOf(other.Manifest), role) {
					displaced = append(displaced, other.Name())
				}
			}
		}
	}
	slices.Sort(roles)
	slices.Sort(displaced)
	return slices.Compact(roles), slices.Compact(displaced)
}

// CheckPlace refuses a plugin whose roles or recall text cannot stand beside the others'.
func (t *State) CheckPlace(p *Installed) error {
	if builtin := builtinManifests()[p.Name()]; builtin != nil && len(builtin.Roles) > 0 && !slices.Equal(rolesOf(p.Manifest), builtin.Roles) {
		return fault.Invalid("%s has the name of a built-in plugin, so its roles are %q: give it another name", p.Name(), builtin.Roles)
	}
	if p.Name() == rank.RerankSignal && len(p.Manifest.Roles) > 0 {
		return fault.Invalid("recall keeps the name %s for its reranker: give the plugin another", p.Name())
	}
	for _, other := range t.Sorted() {
		shareTenant := len(p.Release.Tenants) == 0 || slices.ContainsFunc(p.Release.Tenants, other.Release.Serves)
		for _, read := range p.Reads {
			if _, taken := other.Texts[read.EventType]; taken && len(read.Text) > 0 && shareTenant && other.Name() != p.Name() {
				return fault.Conflict("%s gives recall text for %s, but %s does already: remove one, or install them for different tenants",
					p.Name(), read.EventType, other.Name())
			}
		}
	}
	return nil
}

// heedTexts folds again, and embeds, whatever was made from recall text that has changed.
func (s *Service) heedTexts(old, next *State) {
	changed := func(tenant string) bool {
		return projection.TextsDigest(old.assignment(tenant).Texts) != projection.TextsDigest(next.assignment(tenant).Texts)
	}
	named := slices.AppendSeq(slices.Collect(maps.Keys(old.assignments)), maps.Keys(next.assignments))
	if old.Plugins == nil || !slices.ContainsFunc(named, changed) {
		return
	}
	s.Engine.HeedTexts()
	if s.Background.Lazy || s.Background.Closing.Err() != nil {
		return
	}
	s.Background.Go(func() {
		tenants, _ := s.Background.Tenants(s.Background.Closing) // A tenant that is missed catches up at its next question.
		for _, tenant := range tenants {
			if changed(tenant) {
				s.TextChanged(tenant)
			}
		}
	})
}
