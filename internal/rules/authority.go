package rules

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/memrt/memrt/sdk/abi"
)

// Rank is the weight of an event's word. A claim has that of its highest support,
// and overrules the claims below it.
type Rank uint8

// The ranks, and their number. Only an event's stamp and the tenant's policy decide them.
const (
	RankPlain Rank = iota
	RankAuthority
	RankApproved
	Ranks
)

const approved = "approved"

// IsPlain reports whether a stamp has the lowest rank under every policy.
func (s Stamp) IsPlain() bool { return s.Source == "" && s.Standing != approved }

// AuthorityFormat is the one format of an [Authority] so far.
const AuthorityFormat = 1

// Authority is the payload of memrt.authority.set. With no sources it removes its domain.
type Authority struct {
	Format  int      `json:"format"`
	Domain  string   `json:"domain"`
	Sources []string `json:"sources"`
	Keys    []string `json:"keys"`
}

// Policy is the authorities in force. Its zero value has none.
type Policy struct {
	// Authorities are in order of domain, and only Set changes them.
	Authorities []Authority
	bySource    map[string][]*Authority
}

// Set puts an authority in the place of its domain's last.
func (p *Policy) Set(a Authority) error {
	if a.Format != AuthorityFormat {
		return fmt.Errorf("the authority has format %d, and only %d is known: upgrade memrt", a.Format, AuthorityFormat)
	}
	p.Authorities = slices.DeleteFunc(p.Authorities, func(old Authority) bool { return old.Domain == a.Domain })
	if len(a.Sources) > 0 {
		p.Authorities = append(p.Authorities, a)
	}
	slices.SortFunc(p.Authorities, func(a, b Authority) int { return cmp.Compare(a.Domain, b.Domain) })
	p.bySource = map[string][]*Authority{}
	for i, a := range p.Authorities {
		for _, source := range a.Sources {
			p.bySource[source] = append(p.bySource[source], &p.Authorities[i])
		}
	}
	return nil
}

// Covering returns the first authority that a source has over a key, or nil.
func (p *Policy) Covering(source, key string) *Authority {
	for _, a := range p.bySource[source] {
		if key != TextKey && slices.ContainsFunc(a.Keys, func(pattern string) bool { return abi.Match(pattern, key) }) {
			return a
		}
	}
	return nil
}

// Rank weighs the word of a stamp on a key.
func (p *Policy) Rank(s Stamp, key string) Rank {
	switch {
	case s.Standing == approved:
		return RankApproved
	case p.Covering(s.Source, key) != nil:
		return RankAuthority
	default:
		return RankPlain
	}
}
