package postings

import (
	"slices"
	"sort"

	"github.com/memrt/memrt/plugins/bm25/internal/dictionary"
	"github.com/memrt/memrt/sdk/kernel"
)

const (
	// MaxTerms bounds a search, so that no sum of scores can overflow.
	MaxTerms = 1024
	// fewTerms are all that most searches have. Where they were found is remembered.
	fewTerms = 16
	fewParts = 16
)

// Term is something to search for.
type Term struct {
	Name string
	// Count is how many documents are taken to hold it, which decides its weight.
	Count uint32
}

// Moment is an index as it was at some offset. It holds the memory that most
// searches write, in one piece, since each page that a query writes is a copy.
type Moment struct {
	parts     []*Part
	documents uint32
	length    uint64
	// maxNorm may be that of a later document.
	maxNorm uint8

	// counted are the first terms that Count has found, and found has a row of spans for each.
	counted []string
	found   []kernel.Span
	// warmed keeps the compiler from dropping reads that only fill the cache.
	warmed byte

	search  kernel.Search
	damping [256]uint64
	room    struct {
		counted      [fewTerms]string
		weights      [fewTerms]uint32
		top          [32]kernel.Scored
		found, spans [fewTerms * fewParts]kernel.Span
		parts        [fewParts]kernel.Part
	}
}

// Set makes the moment that of the documents up to an offset.
func (m *Moment) Set(x *Index, offset uint64) {
	m.parts = x.parts[:sort.Search(len(x.parts), func(i int) bool { return x.parts[i].FirstKey > offset })]
	// What outgrows its room takes the same memory in every search, since a page that the last one did not write costs a fault.
	m.counted, m.found = m.room.counted[:0], slices.Grow(m.room.found[:0], fewTerms*len(m.parts))
	m.search.Parts, m.search.Spans = slices.Grow(m.room.parts[:0], len(m.parts)), slices.Grow(m.room.spans[:0], fewTerms*len(m.parts))
	if len(m.parts) == 0 {
		m.documents = 0
		return
	}
	last := m.parts[len(m.parts)-1]
	end := last.Len()
	if later := func(i int) bool { return last.FirstKey+uint64(last.Distances[i]) > offset }; later(int(end - 1)) {
		end = uint32(sort.Search(int(end), later))
	}
	m.documents, m.length, m.maxNorm = last.first+end, last.lengthBefore+last.lengthOf(end), max(x.maxNorm, last.maxNorm)
}

// endOf counts the documents that a part had.
func (m *Moment) endOf(p *Part) uint32 { return min(p.Len(), m.documents-p.first) }

// Count returns the number of documents that hold a term.
func (m *Moment) Count(term string) (count uint32) {
	before := len(m.found)
	m.found, count = m.find(m.found, term)
	if count > 0 && len(m.counted) < fewTerms {
		m.counted = append(m.counted, term)
	} else {
		m.found = m.found[:before]
	}
	return count
}

// find appends a term's span in each part.
func (m *Moment) find(spans []kernel.Span, term string) (_ []kernel.Span, count uint32) {
	key := dictionary.KeyOf(term)
	// Each look-up misses the cache twice. In a loop this short, the misses of several overlap.
	for _, p := range m.parts {
		m.warmed += p.lists.Touch(key.Hash)
	}
	for _, p := range m.parts {
		list := p.find(key)
		spans = append(spans, kernel.Span{From: list.From, To: list.To})
		if list.Count > 0 {
			count += p.countBefore(list, m.endOf(p))
		}
	}
	return spans, count
}

// Search returns the best allowed documents for at most MaxTerms distinct terms, best first,
// and the newest first among equals. They are valid until the next search.
func (m *Moment) Search(terms []Term, limit int, allow kernel.Set) []kernel.Scored {
	s := &m.search
	s.Parts, s.Weights, s.Spans, s.Damping, s.Allow = s.Parts[:0], m.room.weights[:0], s.Spans[:0], &m.damping, allow
	for _, p := range m.parts {
		s.Parts = append(s.Parts, p.Part)
		s.Parts[len(s.Parts)-1].Norms = p.Norms[:m.endOf(p)]
	}
	for _, term := range terms {
		s.Weights = append(s.Weights, m.weight(term.Count))
		if row := slices.Index(m.counted, term.Name); row >= 0 {
			s.Spans = append(s.Spans, m.found[row*len(m.parts):][:len(m.parts)]...)
		} else {
			s.Spans, _ = m.find(s.Spans, term.Name)
		}
	}
	m.setDamping()
	limit = min(limit, int(m.documents))
	return kernel.PostingsTop(slices.Grow(m.room.top[:0], limit)[:limit], s)
}
