package claims

import (
	"fmt"
	"slices"

	"github.com/memrt/memrt/sdk"
	"github.com/memrt/memrt/sdk/abi"
)

// Rank is the weight of an event's word. A claim has that of its highest support,
// and overrules the claims below it.
type Rank uint8

// The ranks, which only an event's stamp and the tenant's policy decide.
const (
	RankPlain Rank = iota
	RankAuthority
	RankApproved
	rankCount
)

// Authority is the payload of memrt.authority.set.
type Authority struct {
	Format  int      `json:"format"`
	Domain  string   `json:"domain"`
	Sources []string `json:"sources"`
	Keys    []string `json:"keys"`
}

type policy struct {
	domains map[string]Authority
	// keys holds the patterns that each source is authoritative for.
	keys map[string][]string
}

// SetAuthority replaces a domain's policy, and ranks anew all that stands.
func (l *Ledger) SetAuthority(_ sdk.Event, a Authority) error {
	if a.Format != 1 {
		return fmt.Errorf("the authority has format %d, which this plugin does not know: upgrade it", a.Format)
	}
	if l.policy.domains == nil {
		l.policy.domains = map[string]Authority{}
	}
	if l.policy.domains[a.Domain] = a; len(a.Sources) == 0 {
		delete(l.policy.domains, a.Domain)
	}
	l.policy.keys = map[string][]string{}
	for _, domain := range l.policy.domains {
		for _, source := range domain.Sources {
			l.policy.keys[source] = append(l.policy.keys[source], domain.Keys...)
		}
	}
	for f := Fact(1); f < l.facts.Len(); f++ {
		for b := range l.backingsOfFact(f) {
			l.count(f, b.rank, -1)
			b.rank = l.rank(f, b.voice)
			l.count(f, b.rank, +1)
		}
	}
	return nil
}

func (l *Ledger) rank(f Fact, v voice) Rank {
	covers := func(pattern string) bool { return abi.Match(pattern, l.Key(f)) }
	switch {
	case l.names.Name(v.standing) == "approved":
		return RankApproved
	case slices.ContainsFunc(l.policy.keys[l.names.Name(v.source)], covers) && !l.OfText(f) && l.Key(f) != textKey:
		return RankAuthority
	default:
		return RankPlain
	}
}

// count notes that a fact has gained or lost a backing of some rank.
func (l *Ledger) count(f Fact, rank Rank, change int) {
	record := l.facts.At(f)
	record.backings[rank] += uint32(change)
	ranks := 0
	for _, count := range record.backings {
		ranks += int(min(count, 1))
	}
	switch contested := ranks > 1; {
	case contested == record.contested:
	case contested:
		if l.contested == nil {
			l.contested = map[Fact]struct{}{}
		}
		record.contested, l.contested[f] = true, struct{}{}
	default:
		record.contested = false
		delete(l.contested, f)
	}
}
