package postings

import "encoding/binary"

const (
	blockBits = 7
	blockLen  = 1 << blockBits
	// A tail entry is a document above a byte of repeats.
	tailEntryBytes = 4
	maxRepeats     = 255
)

// block is up to blockLen postings of one term, in document order. Each is
// (document-base)<<repeatBits | repeats, in width bits, where repeats is the
// term's frequency less one. Distances from one base take a few bits more
// than gaps would, but any entry can be read in place: a search jumps into a
// block without unpacking it, and so without writing to memory.
type block struct {
	address     uint32 // of its entries, among those of the list's full blocks
	first, last uint16
	peak        peak
	count       uint8
	width       uint8
	repeatBits  uint8
	_           uint8
}

func (b *block) entryBytes() uint { return (uint(b.count)*uint(b.width) + 7) / 8 }

// peak bounds the scores in a set of postings whatever the mean length of a
// document comes to be. It has the shortest document in which the term occurs
// once, twice and more often, as 255 less its norm, and the most repeats.
type peak struct {
	shortness [3]uint8
	repeats   uint8
}

func (p *peak) include(repeats, norm uint8) {
	class := min(repeats, 2)
	p.shortness[class] = max(p.shortness[class], ^norm)
	p.repeats = max(p.repeats, repeats)
}

func (p *peak) merge(other peak) {
	for class := range p.shortness {
		p.shortness[class] = max(p.shortness[class], other.shortness[class])
	}
	p.repeats = max(p.repeats, other.repeats)
}

// tailLen returns how many of a list's postings are in its tail.
func tailLen(count uint32) uint32 { return (count-1)%blockLen + 1 }

func tailEntry(tail []byte, i uint32) uint32 {
	return binary.LittleEndian.Uint32(tail[i*tailEntryBytes:])
}

// pack appends the entries of a tail in the shape of a block.
func pack(out []byte, shape block, base uint32, tail []byte) []byte {
	var pending, pendingBits uint64
	for i := range uint32(shape.count) {
		entry := tailEntry(tail, i)
		pending |= uint64((entry>>8-base)<<(shape.repeatBits%32)|entry&0xff) << (pendingBits % 64)
		pendingBits += uint64(shape.width)
		if pendingBits >= 32 {
			out = binary.LittleEndian.AppendUint32(out, uint32(pending))
			pending, pendingBits = pending>>32, pendingBits-32
		}
	}
	out = binary.LittleEndian.AppendUint32(out, uint32(pending))
	return out[:len(out)-4+int(pendingBits+7)/8]
}
