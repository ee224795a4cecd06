package postings

import (
	"cmp"
	"slices"
)

// MaxTerms bounds a search, so that no sum of scores can overflow.
const MaxTerms = 1024

// Searcher holds the memory that a search writes, in one piece. The zero
// value is ready.
type Searcher struct {
	// Counts has the terms that are to weigh as if so many documents held them. It may be nil.
	Counts map[uint32]uint32

	index   *Index
	allowed func(document uint32) bool
	top     top
	scorer  scorer
	termPass
	windowSums
}

// Search returns the best documents for at most MaxTerms distinct terms that
// are in the index, best first, and the newest first among equals. Only
// documents that allowed accepts take a place.
func (s *Searcher) Search(x *Index, terms []uint32, limit int, allowed func(document uint32) bool) []Hit {
	if len(terms) == 0 || limit <= 0 {
		return nil
	}
	s.index, s.allowed, s.top = x, allowed, newTop(min(limit, len(x.norms)))
	s.scorer.init(x)
	cursors := make([]cursor, len(terms))
	for i, term := range terms {
		cursors[i] = x.open(term, x.weight(max(x.Count(term), s.Counts[term])), &s.scorer)
	}
	slices.SortFunc(cursors, func(a, b cursor) int { return cmp.Compare(a.best, b.best) })
	if len(terms) <= fewTerms && slices.Min(terms) >= x.FirstSigned {
		s.byTerm(cursors)
	} else {
		s.byWindow(cursors)
	}
	return s.top.sorted()
}
