package claims

import "github.com/memrt/memrt/internal/rules"

// SetAuthority changes the policy, and ranks anew all that stands.
func (l *Ledger) SetAuthority(a rules.Authority) error {
	if err := l.policy.Set(a); err != nil {
		return err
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

func (l *Ledger) rank(f Fact, v voice) rules.Rank { return l.rankUnder(&l.policy, f, v) }

func (l *Ledger) rankUnder(policy *rules.Policy, f Fact, v voice) rules.Rank {
	key := rules.TextKey
	if !l.OfText(f) {
		key = l.Key(f)
	}
	return policy.Rank(rules.Stamp{Standing: l.names.Name(v.standing), Source: l.names.Name(v.source)}, key)
}

// count notes that a fact has gained or lost a backing of some rank.
func (l *Ledger) count(f Fact, rank rules.Rank, change int) {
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
		if !record.everContested {
			l.everContested = append(l.everContested, f)
		}
		record.contested, record.everContested, l.contested[f] = true, true, struct{}{}
	default:
		record.contested = false
		delete(l.contested, f)
	}
}
