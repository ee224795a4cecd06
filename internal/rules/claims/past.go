package claims

import (
	"iter"

	"github.com/memrt/memrt/internal/rules"
)

// OverruledAt is Overruled as it was at an offset, when policy was in force.
func (l *Ledger) OverruledAt(offset uint64, policy *rules.Policy) iter.Seq[Entry] {
	return func(yield func(Entry) bool) {
		for _, f := range l.everContested {
			for e := range l.overruledAmong(l.backingsThen(f, offset, policy)) {
				if l.entries.At(e).offset <= offset && !yield(e) {
					return
				}
			}
		}
	}
}

// backingsThen yields copies of a fact's backings that stood at an offset, with the ranks that they had.
func (l *Ledger) backingsThen(f Fact, offset uint64, policy *rules.Policy) iter.Seq[*backingRecord] {
	hadCome := func(e Entry) bool { return e != 0 && l.entries.At(e).offset <= offset }
	return func(yield func(*backingRecord) bool) {
		var then backingRecord
		for b := l.facts.At(f).latestBacking; b != 0; b = then.previous {
			then = *l.backings.At(b)
			if !hadCome(then.first) || hadCome(then.endedBy) {
				continue
			}
			then.rank = l.rankUnder(policy, f, then.voice)
			if !yield(&then) {
				return
			}
		}
	}
}
