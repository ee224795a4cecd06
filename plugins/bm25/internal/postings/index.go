// Package postings is an append-only inverted index with exact top-k BM25
// search, of the present or of any earlier moment. It is a series of parts, each
// for a run of documents. Only the last one grows. The others are sealed: they are
// searched in the bytes that a segment has for them, so loading one costs nothing.
//
// It may import the SDK, and the packages dictionary, packed and segment.
package postings

import (
	"sort"

	"github.com/memrt/memrt/plugins/bm25/internal/dictionary"
)

// Index holds documents, numbered from 0 in order of arrival. The zero value
// is empty.
type Index struct {
	parts     []*Part
	documents uint32 // in all parts but the last
	length    uint64 // likewise
	maxNorm   uint8  // likewise
}

// Append adds a part, whose offsets follow those of the others. Those stop growing.
func (x *Index) Append(p *Part) {
	if len(x.parts) > 0 {
		last := x.parts[len(x.parts)-1]
		x.documents += last.Len()
		x.length += last.lengthOf(last.Len())
		x.maxNorm = max(x.maxNorm, last.maxNorm)
	}
	x.parts = append(x.parts, nil)
	x.ReplaceLast(p)
}

// ReplaceLast puts a part in the place of the last one.
func (x *Index) ReplaceLast(p *Part) {
	p.first, p.lengthBefore = x.documents, x.length
	x.parts[len(x.parts)-1] = p
}

// Moment is the index as it was at some offset.
type Moment struct {
	parts     []*Part
	documents uint32
	length    uint64
	// maxNorm may be that of a later document. It only bounds scores.
	maxNorm uint8
}

// AsOf returns the index of the documents up to an offset. No part may be empty.
func (x *Index) AsOf(offset uint64) Moment {
	count := sort.Search(len(x.parts), func(i int) bool { return x.parts[i].firstOffset > offset })
	if count == 0 {
		return Moment{}
	}
	last := x.parts[count-1]
	end := uint32(sort.Search(len(last.documents), func(i int) bool { return last.offsetOf(uint32(i)) > offset }))
	return Moment{x.parts[:count], last.first + end, last.lengthBefore + last.lengthOf(end), max(x.maxNorm, last.maxNorm)}
}

// endOf counts the documents that a part had.
func (m *Moment) endOf(p *Part) uint32 { return min(p.Len(), m.documents-p.first) }

// Count returns the number of documents that hold a term.
func (m *Moment) Count(term string) (count uint32) {
	key := dictionary.KeyOf(term)
	for _, p := range m.parts {
		switch list, end := p.find(key), m.endOf(p); {
		case list == 0:
		case end == p.Len():
			count += p.count(list)
		default:
			var c cursor
			c.open(p, list, end)
			count += uint32(len(c.older)*blockLen + c.at + 1)
		}
	}
	return count
}

// offsetOf returns the offset of a document's event.
func (m *Moment) offsetOf(document uint32) uint64 {
	p := m.parts[sort.Search(len(m.parts), func(i int) bool { return m.parts[i].first > document })-1]
	return p.offsetOf(document - p.first)
}
