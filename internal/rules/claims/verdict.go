package claims

import (
	"cmp"
	"iter"
	"maps"
	"slices"

	"github.com/memrt/memrt/internal/rules"
)

// Ranks holds the ranks that a fact's standing claims have in each project. A project
// weighs its own support and that which has no project, and never another's.
type Ranks struct {
	// of has each claim's highest rank by project, and top each project's highest.
	of  map[string]map[Claim]rules.Rank
	top map[string]rules.Rank
	// leading counts the claims that lead, where Status has asked.
	leading map[view]int
}

type view struct {
	project string
	shared  bool
}

// Ranks weighs the support of a fact.
func (l *Ledger) Ranks(f Fact) Ranks { return l.ranksOf(l.backingsOfFact(f)) }

func (l *Ledger) ranksOf(backings iter.Seq[*backingRecord]) Ranks {
	r := Ranks{of: map[string]map[Claim]rules.Rank{}, top: map[string]rules.Rank{}, leading: map[view]int{}}
	for b := range backings {
		project := l.names.Name(b.project)
		if r.of[project] == nil {
			r.of[project] = map[Claim]rules.Rank{}
		}
		r.of[project][b.claim], r.top[project] = max(r.of[project][b.claim], b.rank), max(r.top[project], b.rank)
	}
	return r
}

// Projects returns those that support a claim, sorted. "" stands for no project.
func (r Ranks) Projects() []string { return slices.Sorted(maps.Keys(r.of)) }

// Of returns a claim's rank in a project.
func (r Ranks) Of(project string, c Claim) rules.Rank { return max(r.of[project][c], r.of[""][c]) }

// Top returns the rank that leads in a project. The claims below it are overruled there.
func (r Ranks) Top(project string) rules.Rank { return max(r.top[project], r.top[""]) }

// Verdict is a fact as one project has it. It is disputed if several claims lead.
type Verdict struct {
	// Leading and Overruled are newest first.
	Leading, Overruled []Claim
}

// Verdict judges the claims that a project supports and, if shared is set, those
// that have no project.
func (r Ranks) Verdict(project string, shared bool) (v Verdict) {
	all := slices.Collect(maps.Keys(r.of[project]))
	if shared {
		all = slices.AppendSeq(all, maps.Keys(r.of[""]))
	}
	slices.SortFunc(all, func(a, b Claim) int { return cmp.Compare(b, a) })
	for _, c := range slices.Compact(all) {
		if r.Of(project, c) == r.Top(project) {
			v.Leading = append(v.Leading, c)
		} else {
			v.Overruled = append(v.Overruled, c)
		}
	}
	return v
}

// Status says what has become of an entry's value in its own project: "current",
// "disputed", "overruled", "superseded" or "retracted". A retraction has none.
// r is of its fact, and shared is as in [Ranks.Verdict].
func (l *Ledger) Status(e Entry, r Ranks, shared bool) string {
	in := view{l.Project(e), shared}
	switch by := l.EndedBy(e); {
	case l.BackingOf(e) == 0:
		return ""
	case by != 0 && l.BackingOf(by) == 0:
		return "retracted"
	case by != 0:
		return "superseded"
	case r.Of(in.project, l.backings.At(l.BackingOf(e)).claim) < r.Top(in.project):
		return "overruled"
	case r.leading[in] == 0:
		r.leading[in] = len(r.Verdict(in.project, shared).Leading)
	}
	if r.leading[in] > 1 {
		return "disputed"
	}
	return "current"
}

// Overruled yields every entry that is overruled in its own project, in no order. It is
// worked out on demand, because one event can overrule any number, and the next free them.
func (l *Ledger) Overruled() iter.Seq[Entry] {
	return func(yield func(Entry) bool) {
		for f := range l.contested {
			for e := range l.overruledAmong(l.backingsOfFact(f)) {
				if !yield(e) {
					return
				}
			}
		}
	}
}

// overruledAmong takes the backings of one fact.
func (l *Ledger) overruledAmong(backings iter.Seq[*backingRecord]) iter.Seq[Entry] {
	return func(yield func(Entry) bool) {
		ranks := l.ranksOf(backings)
		for b := range backings {
			if project := l.names.Name(b.project); ranks.Of(project, b.claim) == ranks.Top(project) {
				continue
			}
			for e := b.latest; e != 0; e = l.entries.At(e).earlier {
				if !yield(e) {
					return
				}
			}
		}
	}
}
