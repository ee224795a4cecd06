package trust

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/memrt/memrt/internal/rules"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/access"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/replay"
	"github.com/memrt/memrt/runtime/internal/timeline"
)

const (
	authorityEntity = "memrt:authority"

	maxDomains = 256
	// maxDomainNames bounds a domain's sources, and its keys.
	maxDomainNames = 64
)

// Authority says whose word settles the disputes of a domain.
type Authority struct {
	Domain string `json:"domain"`
	// Sources are compared with what an event's stamp vouches for.
	Sources []string `json:"sources"`
	// Keys are the facts' keys that the domain covers: exact, or prefixes followed by "*".
	Keys []string `json:"keys"`
	// Offset is where the policy came into force.
	Offset uint64 `json:"offset"`
}

// AuthorityRequest sets or removes the policy of one domain.
type AuthorityRequest struct {
	Tenant  string   `json:"-"`
	Domain  string   `json:"-"`
	Sources []string `json:"sources"`
	// Keys are DOMAIN and DOMAIN.* by default.
	Keys []string `json:"keys,omitempty"`
}

// AuthoritiesRequest asks for a tenant's policy.
type AuthoritiesRequest struct {
	Tenant string
	AsOf   timeline.AsOf
}

// Authorities is a tenant's policy, in order of domain.
type Authorities struct {
	Authorities []Authority `json:"authorities"`
}

// SetAuthority makes some sources authoritative for a domain, in place of any
// before. It settles the disputes that stand as well as later ones.
func (s *Service) SetAuthority(ctx context.Context, request AuthorityRequest) (Authority, error) {
	a := Authority{Domain: request.Domain, Sources: request.Sources, Keys: request.Keys}
	if len(a.Keys) == 0 {
		a.Keys = []string{a.Domain, a.Domain + ".*"}
	}
	if err := a.check(); err != nil {
		return Authority{}, err
	}
	now, err := s.Authorities(ctx, AuthoritiesRequest{Tenant: request.Tenant})
	if err != nil {
		return Authority{}, err
	}
	if now.index(a.Domain) < 0 && len(now.Authorities) >= maxDomains {
		return Authority{}, fault.TooLarge("the tenant has authorities for %d domains, which is the limit: remove one, or give one more keys", maxDomains)
	}
	a.Offset, err = s.recordAuthority(ctx, request.Tenant, a)
	return a, err
}

// RemoveAuthority ends a domain's policy and returns it. The disputes that it
// had settled are open again.
func (s *Service) RemoveAuthority(ctx context.Context, request AuthorityRequest) (Authority, error) {
	now, err := s.Authorities(ctx, AuthoritiesRequest{Tenant: request.Tenant})
	if err != nil {
		return Authority{}, err
	}
	i := now.index(request.Domain)
	if i < 0 {
		return Authority{}, fault.NotFound("no source is authoritative for %.200q: memrt authority list shows the domains", request.Domain)
	}
	_, err = s.recordAuthority(ctx, request.Tenant, Authority{Domain: request.Domain, Sources: []string{}, Keys: []string{}})
	return now.Authorities[i], err
}

// Authorities returns the policy in force.
func (s *Service) Authorities(ctx context.Context, request AuthoritiesRequest) (Authorities, error) {
	list := Authorities{Authorities: []Authority{}}
	at, err := s.Reads.Point(ctx, request.Tenant, request.AsOf, 0)
	if err != nil || at.Offset == 0 {
		return list, err
	}
	policy, offsets, err := s.readPolicy(ctx, at.Tenant, at.Offset)
	for _, a := range policy.Authorities {
		list.Authorities = append(list.Authorities, Authority{a.Domain, a.Sources, a.Keys, offsets[a.Domain]})
	}
	return list, err
}

func (list Authorities) index(domain string) int {
	return slices.IndexFunc(list.Authorities, func(a Authority) bool { return a.Domain == domain })
}

func (a *Authority) check() error {
	switch {
	case a.Domain == "" || strings.Contains(a.Domain, "*"):
		return fault.Invalid(`%.200q is not a domain: give a name with no "*", such as deploy`, a.Domain)
	case len(a.Sources) == 0:
		return fault.Invalid("sources is empty: name at least one, or remove the domain")
	case max(len(a.Sources), len(a.Keys)) > maxDomainNames:
		return fault.TooLarge("a domain has at most %d sources and %[1]d keys, not %d and %d", maxDomainNames, len(a.Sources), len(a.Keys))
	case slices.Contains(a.Sources, "") || slices.Contains(a.Sources, "*"):
		return fault.Invalid(`a source is empty or "*": name each one, as its events' metadata.source does`)
	}
	for _, key := range a.Keys {
		if key == "" || strings.Contains(strings.TrimSuffix(key, "*"), "*") {
			return fault.Invalid(`%.200q is not a key: name one exactly, or give a prefix followed by "*"`, key)
		}
	}
	for _, name := range slices.Concat([]string{a.Domain}, a.Sources, a.Keys) {
		if err := event.CheckName("a domain, source or key", name); err != nil {
			return err
		}
	}
	return nil
}

func (s *Service) recordAuthority(ctx context.Context, tenant string, a Authority) (offset uint64, err error) {
	caller := access.CallerOf(ctx)
	if access.IsThroughMCP(ctx) || len(caller.Projects) > 0 {
		return 0, fault.Forbidden("authority covers the whole tenant, so only its admin sets it: not an agent, nor a caller bound to projects")
	}
	if tenant, err = fault.Tenant(tenant); err != nil {
		return 0, err
	}
	e, err := event.New(authorityEntity, event.AuthoritySet{Format: rules.AuthorityFormat, Domain: a.Domain, Sources: a.Sources, Keys: a.Keys})
	if err != nil {
		return 0, err
	}
	e.ID, e.TenantID, e.Stamp = event.NewID(), tenant, event.Stamp{Writer: caller.Name}
	appended, err := s.Ingest.Store(ctx, tenant, []event.Event{e})
	return appended.LastOffset, err
}

// readPolicy folds the authorities up to an offset, or with 0 all of them. It also
// returns where each domain last changed.
func (s *Service) readPolicy(ctx context.Context, tenant string, through uint64) (*rules.Policy, map[string]uint64, error) {
	policy, offsets := new(rules.Policy), map[string]uint64{}
	changes, err := (&replay.Reader{Log: s.Log, Tenant: tenant, Through: through}).PolicyChanges(ctx)
	for _, change := range changes {
		if err := policy.Set(change.Authority); err != nil {
			return new(rules.Policy), nil, fmt.Errorf("at offset %d: %w", change.Offset, err)
		}
		offsets[change.Domain] = change.Offset
	}
	return policy, offsets, err
}
