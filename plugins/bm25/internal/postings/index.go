// Package postings is an append-only inverted index with exact top-k BM25
// search. It knows terms and documents only by number.
//
// It may import package packed.
package postings

import (
	"encoding/binary"
	"math/bits"

	"github.com/memrt/memrt/internal/packed"
)

// Index holds documents, numbered from 0 in order of arrival. The zero value
// is empty.
type Index struct {
	// FirstSigned is the first term that goes into signatures. Those below it
	// would crowd them, and are seldom searched for. Set it before any Add.
	FirstSigned uint32

	arena       arena
	lists       packed.Column[list] // by term
	sealed      packed.Column[sealed]
	norms       []uint8                  // by document
	signatures  packed.Column[signature] // by document
	signing     signature                // of the open document
	maxNorm     uint8
	totalLength uint64
}

// list is one term's postings: full blocks, then a tail of 1 to blockLen.
type list struct {
	count  uint32
	last   uint32 // the newest document, here so that Add need not read the tail
	tail   uint32
	sealed uint32 // a row of Index.sealed plus one, or 0
}

type sealed struct {
	blocks []block
	peak   peak
}

// Add notes one occurrence of each of terms in the open document.
func (x *Index) Add(terms []uint32) {
	document, firstSigned, held := uint32(len(x.norms)), x.FirstSigned, x.signing
	for _, term := range terms {
		if term >= x.lists.Len() {
			x.lists.Reach(term)
		}
		l := x.lists.At(term)
		count := l.count
		if l.last == document && count > 0 {
			entry := x.arena.entry(l.tail, (count-1)%blockLen)
			repeats := min(entry[0], maxRepeats-1) + 1
			entry[0] = repeats
			if term >= firstSigned && repeats > held.repeats() {
				held.low += 1 << repeatsShift
			}
			continue
		}
		if count%blockLen == 0 || count&(count-1) == 0 {
			x.makeRoom(l)
		}
		entry := x.arena.entry(l.tail, count%blockLen)
		entry[0] = 0
		binary.LittleEndian.PutUint32(entry[1:], document)
		l.last, l.count = document, count+1
		if term >= firstSigned {
			own := signatureOf(term)
			held.low, held.high = held.low|own.low, held.high|own.high
		}
	}
	x.signing = held
}

// makeRoom doubles a full tail, or empties it once it makes a block.
func (x *Index) makeRoom(l *list) {
	if l.count >= blockLen {
		x.seal(l)
		return
	}
	class := bits.Len32(l.count)
	larger := x.arena.takeTail(class)
	if l.count > 0 {
		copy(x.arena.at(larger), x.arena.at(l.tail)[:l.count*tailEntryBytes])
		x.arena.releaseTail(class-1, l.tail)
	}
	l.tail = larger
}

// Close ends the open document, which has the given length in words.
func (x *Index) Close(length uint32) {
	norm := normOf(length)
	x.signatures.Append(signature{x.signing.low | uint64(norm), x.signing.high})
	x.norms, x.maxNorm, x.signing = append(x.norms, norm), max(x.maxNorm, norm), signature{}
	x.totalLength += uint64(length)
}

// Count returns the number of documents that hold term.
func (x *Index) Count(term uint32) uint32 {
	if term >= x.lists.Len() {
		return 0
	}
	return x.lists.At(term).count
}
