package claims

import (
	"fmt"
	"iter"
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
		for c := range l.Claims(f) {
			rank := RankPlain
			for b := range l.backingsOf(c) {
				b.rank = l.rank(f, b.voice)
				rank = max(rank, b.rank)
			}
			l.setRank(f, l.claims.At(c), rank)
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

func (l *Ledger) setRank(f Fact, c *claimRecord, rank Rank) {
	counts := &l.facts.At(f).claims
	counts[c.rank]--
	counts[rank]++
	c.rank = rank
	l.noteContest(f)
}

func (l *Ledger) noteContest(f Fact) {
	switch record, contested := l.facts.At(f), l.Verdict(f).Overruled > 0; {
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

// Verdict counts the claims of a fact that stand.
type Verdict struct {
	// Rank is the highest among them. Leading claims have it, and the rest are Overruled.
	Rank               Rank
	Leading, Overruled uint32
}

// Verdict judges a fact. It is disputed if several claims lead.
func (l *Ledger) Verdict(f Fact) (v Verdict) {
	for rank, count := range l.facts.At(f).claims {
		if count > 0 {
			v = Verdict{Rank: Rank(rank), Leading: count, Overruled: v.Overruled + v.Leading}
		}
	}
	return v
}

// Rank returns the rank of a claim that stands.
func (l *Ledger) Rank(c Claim) Rank { return l.claims.At(c).rank }

// Overruled yields the support of every overruled claim, in no order. It is worked
// out on demand, because one event can overrule any number, and the next free them.
func (l *Ledger) Overruled() iter.Seq[Entry] {
	return func(yield func(Entry) bool) {
		for f := range l.contested {
			top := l.Verdict(f).Rank
			for c := range l.Claims(f) {
				if l.Rank(c) < top && !l.eachSupport(c, yield) {
					return
				}
			}
		}
	}
}

func (l *Ledger) eachSupport(c Claim, yield func(Entry) bool) bool {
	for b := range l.backingsOf(c) {
		for e := b.latest; e != 0; e = l.entries.At(e).earlier {
			if !yield(e) {
				return false
			}
		}
	}
	return true
}
