package postings

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/memrt/memrt/plugins/bm25/internal/dictionary"
	"github.com/memrt/memrt/plugins/internal/segment"
	"github.com/memrt/memrt/sdk/abi"
)

// Part indexes a run of documents, which it numbers from 0. It knows a term's
// postings by a number that is never 0, which is called their list.
type Part struct {
	firstOffset uint64
	documents   []document
	signatures  []signature
	maxNorm     uint8
	// lists has the postings of a sealed part, and builder those of one that grows.
	lists   dictionary.Dictionary
	builder *Builder

	// first and lengthBefore count the documents and words of the parts before it.
	first        uint32
	lengthBefore uint64
}

type document struct {
	// distance is that of its offset from the part's first.
	distance uint32
	// lengthSoFar counts the words of the part up to its end.
	lengthSoFar uint32
}

// Len returns the number of documents.
func (p *Part) Len() uint32 { return uint32(len(p.documents)) }

func (p *Part) offsetOf(document uint32) uint64 {
	return p.firstOffset + uint64(p.documents[document].distance)
}

// lengthOf counts the words of the first so many documents.
func (p *Part) lengthOf(documents uint32) uint64 {
	if documents == 0 {
		return 0
	}
	return uint64(p.documents[documents-1].lengthSoFar)
}

// A sealed list is its peak, its count less one in two bytes, the header of each
// of its full blocks, the entries of its tail, and those of the blocks. Most are
// tiny: they have no repeats, and are only their documents in two bytes each.
// The number of a sealed list is its place, above the count of one that is tiny.
const (
	countAt   = 4
	headersAt = 6

	tinyBits = 2
	maxTiny  = 1<<tinyBits - 1
)

// find returns a term's list, or 0.
func (p *Part) find(term dictionary.Key) uint32 {
	if p.builder != nil {
		return p.builder.find(term.Name)
	}
	from, to := p.lists.Find(term)
	if to-from <= 2*maxTiny {
		return from<<tinyBits | (to-from)/2
	}
	return from << tinyBits
}

func (p *Part) count(list uint32) uint32 {
	switch {
	case p.builder != nil:
		return p.builder.lists.At(list).count
	case list&maxTiny != 0:
		return list & maxTiny
	}
	return uint32(binary.LittleEndian.Uint16(p.lists.From(list >> tinyBits)[countAt:])) + 1
}

// peak bounds all of a list.
func (p *Part) peak(list uint32) peak {
	if p.builder != nil {
		return p.builder.lists.At(list).peak
	}
	data := p.lists.From(list >> tinyBits)
	if list&maxTiny == 0 {
		return peakAt(data)
	}
	var shortness uint8
	for i := range list & maxTiny {
		shortness = max(shortness, ^p.signatures[binary.LittleEndian.Uint16(data[2*i:])].norm())
	}
	return peak{shortness: [3]uint8{shortness}}
}

func peakAt(data []byte) peak { return peak{[3]uint8(data), data[3]} }

// sealedTail gives the shape of the newest postings of a sealed list.
func (p *Part) sealedTail(count uint32, all peak) block {
	repeatBits := uint8(bits.Len8(all.repeats))
	return block{peak: all, count: uint8(tailLen(count)), width: uint8(bits.Len32(p.Len()-1)) + repeatBits, repeatBits: repeatBits}
}

// openSealed puts a cursor on the tail of a sealed list.
func (p *Part) openSealed(c *cursor, list uint32) {
	data, count := p.lists.From(list>>tinyBits), p.count(list)
	if list&maxTiny != 0 {
		c.block, c.older, c.entries = block{peak: p.peak(list), count: uint8(count), width: 16}, nil, data
		return
	}
	tailAt := headersAt + int((count-1)/blockLen)*segment.Size[block]()
	c.block, c.older, c.entries = p.sealedTail(count, peakAt(data)), segment.Rows[block](data[headersAt:tailAt]), data[tailAt:]
	c.packed = c.entries[c.block.entryBytes():]
}

// AppendTo appends the part in its sealed form, which Read takes.
func (p *Part) AppendTo(out []byte) []byte {
	out = binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint64(out, p.firstOffset), uint32(p.maxNorm))
	out = segment.Append(segment.AppendRising(out, p.documents), p.signatures)
	if p.builder != nil {
		return p.builder.appendLists(out)
	}
	return p.lists.AppendTo(out)
}

func (b *Builder) appendLists(out []byte) []byte {
	out = slices.Grow(out, int(3*b.lengthOf(b.Len()))+24*int(b.lists.Len())) // Mostly enough.
	held := make([]uint32, 0, b.lists.Len())
	for term := range b.lists.Len() {
		if b.lists.At(term).count > 0 {
			held = append(held, term)
		}
	}
	return dictionary.Append(out, b.terms, held, b.appendList)
}

func (b *Builder) appendList(out []byte, term uint32) []byte {
	l := b.lists.At(term)
	if l.count <= maxTiny && l.peak.repeats == 0 {
		return pack(out, block{count: uint8(l.count), width: 16}, 0, b.arena.at(l.tail))
	}
	out = append(out, l.peak.shortness[0], l.peak.shortness[1], l.peak.shortness[2], l.peak.repeats, byte(l.count-1), byte((l.count-1)>>8))
	if l.full == 0 {
		return pack(out, b.sealedTail(l.count, l.peak), 0, b.arena.at(l.tail))
	}
	full := b.full.At(l.full - 1)
	out = pack(append(out, segment.Bytes(full.blocks)...), b.sealedTail(l.count, l.peak), 0, b.arena.at(l.tail))
	return append(out, full.packed[:len(full.packed)-loadBytes]...)
}

// Read takes a sealed part, and keeps and changes its bytes.
func Read(r *abi.Reader) (*Part, error) {
	p := &Part{firstOffset: r.Uint64(), maxNorm: uint8(r.Uint32())}
	p.documents, p.signatures = segment.Rising[document](r.Bytes()), segment.Rows[signature](r.Bytes())
	p.lists = dictionary.Read(r)
	if r.Err() != nil || p.Len() == 0 || len(p.documents) != len(p.signatures) {
		return nil, segment.ErrDamaged
	}
	return p, nil
}
