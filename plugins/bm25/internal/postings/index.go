// Package postings is an append-only inverted index with exact top-k BM25
// search, of the present or of any earlier moment. It is a series of parts, each
// for a run of documents. Only the last one grows. The others are sealed: they are
// searched in the bytes that a segment has for them, so loading one costs nothing.
//
// It may import the SDK, and the packages dictionary, packed and segment.
package postings

// Index holds documents, numbered from 0 in order of arrival. The zero value
// is empty.
type Index struct {
	parts     []*Part
	documents uint32 // in all parts but the last
	length    uint64 // likewise
	maxNorm   uint8  // likewise
}

// Append adds a part, whose offsets follow those of the others. Those stop growing. No part may be empty in a search.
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
