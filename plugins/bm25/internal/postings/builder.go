package postings

import (
	"encoding/binary"
	"math"
	"math/bits"

	"github.com/memrt/memrt/internal/packed"
	"github.com/memrt/memrt/plugins/bm25/internal/dictionary"
	"github.com/memrt/memrt/sdk/kernel"
)

// These limits of a part keep its sums in 32 bits, and bound what sealing copies.
const (
	maxLength     = 1 << 30
	maxTerms      = 1 << 20
	maxArenaBytes = 16 << 20
)

const maxPostingBytes = 4

// Builder is a part that grows.
type Builder struct {
	Part
	terms *packed.Names
	arena arena
	lists packed.Column[list] // by term
	// held has the terms of the open document.
	held []uint32
}

// list is one term's postings, in a room of the arena.
type list struct {
	at, size, end uint32
	count         uint32
	// next is the document after that of its last posting.
	next uint32
	// occurrences are those in the open document, which has no posting yet.
	occurrences uint32
}

// NewBuilder starts a part whose terms have the numbers that terms gives them.
func NewBuilder(terms *packed.Names) *Builder {
	b := &Builder{terms: terms}
	b.builder = b
	return b
}

// HasRoom reports whether the part can take a document at an offset.
func (b *Builder) HasRoom(offset uint64) bool {
	return b.Len() == 0 || b.Len() < kernel.MaxPartDocuments && offset-b.FirstKey <= math.MaxUint32 &&
		b.lengthOf(b.Len()) < maxLength && b.lists.Len() < maxTerms && len(b.arena.bytes) < maxArenaBytes
}

// Add notes one occurrence of each of terms in the open document.
func (b *Builder) Add(terms []uint32) {
	for _, term := range terms {
		if term >= b.lists.Len() {
			b.lists.Reach(term)
		}
		l := b.lists.At(term)
		l.occurrences++
		if l.occurrences == 1 {
			b.held = append(b.held, term)
		}
	}
}

// Close ends the open document, which has the given length in words.
func (b *Builder) Close(offset uint64, length uint32) {
	document, norm := b.Len(), normOf(length)
	for _, term := range b.held {
		l := b.lists.At(term)
		if l.at+l.size+maxPostingBytes > l.end {
			b.makeRoom(l)
		}
		word, size := kernel.Posting(uint16(document-l.next), uint8(min(l.occurrences-1, math.MaxUint8)))
		binary.LittleEndian.PutUint32(b.arena.bytes[l.at+l.size:], word)
		l.size, l.count, l.next, l.occurrences = l.size+size, l.count+1, document+1, 0
	}
	if document == 0 {
		b.FirstKey = offset
	}
	b.lengths = append(b.lengths, uint32(b.lengthOf(document))+length)
	b.Distances, b.Norms = append(b.Distances, uint32(offset-b.FirstKey)), append(b.Norms, norm)
	b.Postings, b.maxNorm, b.held = b.arena.bytes, max(b.maxNorm, norm), b.held[:0]
}

// makeRoom moves a list to a room of twice the size.
func (b *Builder) makeRoom(l *list) {
	class := max(uint8(bits.Len32(l.end-l.at)), leastClass)
	at := b.arena.take(class)
	if l.size > 0 {
		copy(b.arena.bytes[at:], b.arena.bytes[l.at:l.at+l.size])
		b.arena.release(class-1, l.at)
	}
	l.at, l.end = at, at+1<<class
}

func (b *Builder) find(term string) dictionary.Value {
	number := b.terms.Find(term)
	if number >= b.lists.Len() {
		return dictionary.Value{}
	}
	l := b.lists.At(number)
	return dictionary.Value{From: l.at, To: l.at + l.size, Count: l.count}
}

func (b *Builder) appendLists(out []byte) []byte {
	values := make([]dictionary.Value, b.lists.Len())
	for term := range values {
		l := b.lists.At(uint32(term))
		values[term] = dictionary.Value{From: l.at, To: l.at + l.size, Count: l.count}
	}
	return dictionary.Append(out, b.terms, values, b.arena.bytes)
}
