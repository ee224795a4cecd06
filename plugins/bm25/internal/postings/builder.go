package postings

import (
	"encoding/binary"
	"math"
	"math/bits"

	"github.com/memrt/memrt/internal/packed"
)

// The limits of a part. Its documents are numbered in 16 bits, and the others keep
// sums in 32 bits and bound what sealing copies.
const (
	maxDocuments = 1 << 16
	maxLength    = 1 << 24
	maxTerms     = 1 << 20
)

// Builder is a part that grows.
type Builder struct {
	Part
	terms *packed.Names
	// firstSigned is the first term that goes into signatures. Those below it
	// would crowd them, and are seldom searched for.
	firstSigned uint32

	arena arena
	lists packed.Column[list] // by term
	full  packed.Column[fullBlocks]
	// held has the lists of the open document.
	held []*list
}

// list is one term's postings: full blocks, then a tail of 1 to blockLen.
type list struct {
	count uint32
	tail  uint32
	full  uint32 // a row of Builder.full plus one, or 0
	peak  peak
	mark  mark
	// occurrences are those in the open document, which the rest does not yet have.
	occurrences uint32
}

type fullBlocks struct {
	blocks []block
	// packed has their entries, and then loadBytes of zeros.
	packed []byte
}

// NewBuilder starts a part whose terms have the numbers that terms gives them.
func NewBuilder(terms *packed.Names, firstSigned uint32) *Builder {
	b := &Builder{terms: terms, firstSigned: firstSigned}
	b.builder = b
	return b
}

// HasRoom reports whether the part can take a document at an offset.
func (b *Builder) HasRoom(offset uint64) bool {
	return b.Len() == 0 ||
		b.Len() < maxDocuments && offset-b.firstOffset <= math.MaxUint32 && b.lengthOf(b.Len()) < maxLength && b.lists.Len() < maxTerms
}

// Add notes one occurrence of each of terms in the open document.
func (b *Builder) Add(terms []uint32) {
	for _, term := range terms {
		if term >= b.lists.Len() {
			b.lists.Reach(term)
		}
		l := b.lists.At(term)
		l.occurrences++
		if l.occurrences > 1 {
			continue
		}
		if l.count == 0 && term >= b.firstSigned {
			l.mark = markOf(packed.Hash(b.terms.Name(term)))
		}
		b.held = append(b.held, l)
	}
}

// Close ends the open document, which has the given length in words.
func (b *Builder) Close(offset uint64, length uint32) {
	number, norm := b.Len(), normOf(length)
	if number == 0 {
		b.firstOffset = offset
	}
	var (
		signed      signature
		mostRepeats uint8
	)
	for _, l := range b.held {
		count, repeats := l.count, uint8(min(l.occurrences-1, maxRepeats))
		if count%blockLen == 0 || count&(count-1) == 0 {
			b.makeRoom(l)
		}
		binary.LittleEndian.PutUint32(b.arena.at(l.tail+count%blockLen*tailEntryBytes), number<<8|uint32(repeats))
		l.count, l.occurrences = count+1, 0
		l.peak.include(repeats, norm)
		if l.mark.low != 0 {
			own := l.mark.signature()
			signed.low, signed.high, mostRepeats = signed.low|own.low, signed.high|own.high, max(mostRepeats, repeats)
		}
	}
	signed.low |= uint64(mostRepeats)<<repeatsShift | uint64(norm)
	b.documents = append(b.documents, document{uint32(offset - b.firstOffset), uint32(b.lengthOf(number)) + length})
	b.signatures, b.maxNorm, b.held = append(b.signatures, signed), max(b.maxNorm, norm), b.held[:0]
}

// makeRoom doubles a full tail, or empties it once it makes a block.
func (b *Builder) makeRoom(l *list) {
	if l.count >= blockLen {
		b.packTail(l)
		return
	}
	class := bits.Len32(l.count)
	larger := b.arena.takeTail(class)
	if l.count > 0 {
		copy(b.arena.at(larger), b.arena.at(l.tail)[:l.count*tailEntryBytes])
		b.arena.releaseTail(class-1, l.tail)
	}
	l.tail = larger
}

// packTail makes a full tail into a block whose base is its first document.
func (b *Builder) packTail(l *list) {
	if l.full == 0 {
		l.full = b.full.Append(fullBlocks{packed: make([]byte, loadBytes)}) + 1
	}
	full, tail := b.full.At(l.full-1), b.arena.at(l.tail)
	header := block{address: uint32(len(full.packed) - loadBytes), count: blockLen}
	for i := range uint32(blockLen) {
		entry := tailEntry(tail, i)
		header.peak.include(uint8(entry), b.signatures[entry>>8].norm())
	}
	header.first, header.last = uint16(tailEntry(tail, 0)>>8), uint16(tailEntry(tail, blockLen-1)>>8)
	header.repeatBits = uint8(bits.Len8(header.peak.repeats))
	header.width = uint8(bits.Len16(header.last-header.first)) + header.repeatBits
	full.blocks = append(full.blocks, header)
	full.packed = append(pack(full.packed[:header.address], header, uint32(header.first), tail), make([]byte, loadBytes)...)
}

func (b *Builder) find(term string) uint32 {
	if number := b.terms.Find(term); number < b.lists.Len() && b.lists.At(number).count > 0 {
		return number
	}
	return 0
}

// open puts a cursor on the tail of a list, whose entries are those of a block with base 0.
func (b *Builder) open(c *cursor, term uint32) {
	l := b.lists.At(term)
	c.block = block{peak: l.peak, count: uint8(tailLen(l.count)), width: 8 * tailEntryBytes, repeatBits: 8}
	c.entries, c.older = b.arena.at(l.tail), nil
	if l.full != 0 {
		full := b.full.At(l.full - 1)
		c.older, c.packed = full.blocks, full.packed
	}
}
