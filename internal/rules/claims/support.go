package claims

import (
	"cmp"
	"slices"

	"github.com/memrt/memrt/internal/rules"
)

// Support sums up the events behind a claim that stands.
type Support struct {
	// Lead is the latest of those whose word weighs most. So an agent that repeats
	// a tool's result neither takes its standing nor makes it younger.
	Lead  Entry
	Rank  rules.Rank
	Count uint32
	// Confidence is the highest stated, or Unstated.
	Confidence float64
	// Latest is newest first.
	Latest []Entry
}

// Support returns a claim's support in a project and, if shared is set, in no
// project, with up to most of its latest entries.
func (l *Ledger) Support(c Claim, project string, shared bool, most int) Support {
	s := Support{Confidence: Unstated}
	var lead *backingRecord
	for b := range l.backingsOf(c) {
		if l.names.Name(b.project) != project && (b.project != 0 || !shared) {
			continue
		}
		s.Count, s.Confidence = s.Count+b.support, max(s.Confidence, b.confidence)
		if lead == nil || cmp.Or(cmp.Compare(b.rank, lead.rank), l.weight(b)-l.weight(lead), cmp.Compare(b.latest, lead.latest)) > 0 {
			lead = b
		}
		for e, n := b.latest, 0; e != 0 && n < most; e, n = l.entries.At(e).earlier, n+1 {
			s.Latest = append(s.Latest, e)
		}
	}
	slices.Sort(s.Latest)
	slices.Reverse(s.Latest)
	s.Lead, s.Rank, s.Latest = lead.latest, lead.rank, s.Latest[:min(most, len(s.Latest))]
	return s
}

// weight puts first-hand word before an agent's, and that before a model's.
func (l *Ledger) weight(b *backingRecord) int {
	switch l.names.Name(b.standing) {
	case "user", "tool":
		return 2
	case "agent":
		return 1
	default:
		return 0
	}
}

// AddRepeats counts, as support beside an entry that was just folded, earlier events
// that said the same in the same voice. confidence is their highest, or Unstated.
func (l *Ledger) AddRepeats(e Entry, count uint32, confidence float64) {
	b := l.backings.At(l.BackingOf(e))
	b.support, b.confidence = b.support+count, max(b.confidence, confidence)
}

// SoleBacking returns the one backing of a fact that stands, or 0 if none does. It is
// not ok if several do, or if that one's claim has ever had another. It walks the whole ledger.
func (l *Ledger) SoleBacking(f Fact) (sole Backing, ok bool) {
	c := l.facts.At(f).newest
	if c == 0 {
		return 0, true
	}
	sole = l.claims.At(c).first
	for b := Backing(1); b < l.backings.Len(); b++ {
		if b != sole && l.backings.At(b).claim == c {
			return 0, false
		}
	}
	return sole, l.claims.At(c).older == 0
}
