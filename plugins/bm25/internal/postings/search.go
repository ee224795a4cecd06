package postings

import (
	"slices"

	"github.com/memrt/memrt/plugins/bm25/internal/dictionary"
	"github.com/memrt/memrt/sdk"
)

// MaxTerms bounds a search, so that no sum of scores can overflow.
const MaxTerms = 1024

// Term is something to search for.
type Term struct {
	Name string
	// Count is how many documents are taken to hold it, which decides its weight.
	Count uint32
	// Signed says that its number in a Builder is not below the first that is signed.
	Signed bool
}

// Allow is the offsets that may be found.
type Allow interface{ Contains(offset uint64) bool }

// Searcher holds the memory that a search writes. It is in one piece for most
// searches, since each page that one writes is a copy.
type Searcher struct {
	moment Moment
	allow  Allow
	top    top
	// terms has the weakest first.
	terms []*sought
	// places has a row for each term, with a column for each part.
	places []place

	// part is the one being searched, of which the first end documents count.
	part *Part
	end  uint32
	// present are the terms that it has.
	present []*sought

	room struct {
		terms, present [fewTerms]*sought
		sought         [fewTerms]sought
		heap           [128]uint64
	}
	scorer scorer
	sieve  sieve
	// placeRoom comes last but for windowSums, since most searches use little of either.
	placeRoom [2048]place
	windowSums
}

// sought is a term during a search.
type sought struct {
	signature signature
	weight    uint64
	best      uint32 // bounds every posting
	row       int    // where its places begin

	// The rest is about the part being searched.
	place  place
	isOpen bool
	bound  uint32 // bounds the postings in the current window
	cursor
}

// place is a term's list in one part, or zeros, and the most that a posting there scores.
type place struct{ list, bound uint32 }

// Search appends the best documents for at most MaxTerms distinct terms, best
// first, and the newest first among equals. Only allowed offsets take a place.
func (s *Searcher) Search(hits []sdk.Hit, m Moment, terms []Term, limit int, allow Allow) []sdk.Hit {
	if len(terms) == 0 || limit <= 0 || m.documents == 0 {
		return hits
	}
	s.moment, s.allow = m, allow
	s.top.heap, s.terms, s.present, s.places = s.room.heap[:0], s.room.terms[:0], s.room.present[:0], s.placeRoom[:0]
	s.top.reset(min(limit, int(m.documents)))
	s.scorer.init(&m)
	all := append(s.room.sought[:0], make([]sought, len(terms))...)
	for i, term := range terms {
		s.locate(&all[i], term)
	}
	slices.SortFunc(s.terms, func(a, b *sought) int { return int(a.best) - int(b.best) })
	if len(terms) <= fewTerms && !slices.ContainsFunc(terms, func(t Term) bool { return !t.Signed }) {
		s.byTerm()
	} else {
		s.byWindow()
	}
	for _, rank := range s.top.sorted() {
		hits = append(hits, sdk.Hit{Offset: m.offsetOf(uint32(rank)), Score: float64(rank>>32) / scoreOne})
	}
	return hits
}

// locate finds a term in every part.
func (s *Searcher) locate(t *sought, term Term) {
	key := dictionary.KeyOf(term.Name)
	own := markOf(key.Hash)
	t.signature, t.weight, t.row = own.signature(), s.moment.weight(term.Count), len(s.places)
	for _, p := range s.moment.parts {
		at := place{list: p.find(key)}
		if at.list != 0 {
			at.bound = s.scorer.bound(t.weight, p.peak(at.list))
		}
		s.places, t.best = append(s.places, at), max(t.best, at.bound)
	}
	s.terms = append(s.terms, t)
}

// enter turns to a part. It opens no cursor.
func (s *Searcher) enter(part int) {
	s.part, s.present = s.moment.parts[part], s.present[:0]
	s.end = s.moment.endOf(s.part)
	for _, t := range s.terms {
		t.place, t.isOpen = s.places[t.row+part], false
		if t.place.list != 0 {
			s.present = append(s.present, t)
		}
	}
}

func (s *Searcher) open(t *sought) {
	t.open(s.part, t.place.list, s.end)
	t.isOpen = true
}

// admits reports whether a document of the part would take a place.
func (s *Searcher) admits(score, document uint32) bool {
	return s.top.admits(score, s.part.first+document)
}

// offer ranks a document of the part that would take a place, if it is allowed.
func (s *Searcher) offer(score, document uint32) {
	if s.allow.Contains(s.part.offsetOf(document)) {
		s.top.add(ranked(score, s.part.first+document))
	}
}
