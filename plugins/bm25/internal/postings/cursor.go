package postings

import "encoding/binary"

// cursor walks one term's postings in one part, from the newest to the oldest.
type cursor struct {
	block   block   // the current one
	entries []byte  // of block
	base    uint32  // of block
	at      int     // the current entry of block, or -1 after the oldest posting
	older   []block // the blocks still to come
	packed  []byte  // their entries
}

// open starts at the newest posting of a list among a part's first end documents.
func (c *cursor) open(p *Part, list, end uint32) {
	if p.builder != nil {
		p.builder.open(c, list)
	} else {
		p.openSealed(c, list)
	}
	c.base, c.at = 0, 0
	c.block.first = uint16(c.document())
	c.at = int(c.block.count) - 1
	c.block.last = uint16(c.document())
	if c.last() < end {
		return
	}
	c.seek(end - 1)
	if c.at >= 0 {
		c.block.count, c.block.last = uint8(c.at+1), uint16(c.document())
	}
}

// first and last return the documents at the ends of the current block.
func (c *cursor) first() uint32 { return uint32(c.block.first) }
func (c *cursor) last() uint32  { return uint32(c.block.last) }

// entryAt reads the entry that starts at a bit of data, with the entries
// after it in the high bits.
func entryAt(data []byte, bit uint64) uint64 {
	return binary.LittleEndian.Uint64(data[bit/8:]) >> (bit % 8)
}

// document returns the current posting's document.
func (c *cursor) document() uint32 {
	entry := entryAt(c.entries, uint64(c.at)*uint64(c.block.width))
	return c.base + uint32(entry&(1<<c.block.width-1)>>c.block.repeatBits)
}

// nextBlock moves to the newest older block that starts at or before document.
func (c *cursor) nextBlock(document uint32) {
	i := len(c.older) - 1
	for i >= 16 && uint32(c.older[i-16].first) > document {
		i -= 16
	}
	for i >= 0 && uint32(c.older[i].first) > document {
		i--
	}
	if i < 0 {
		c.at, c.older = -1, nil
		return
	}
	c.block, c.older = c.older[i], c.older[:i]
	c.entries, c.base, c.at = c.packed[c.block.address:], c.first(), blockLen-1
}

// seek moves to the newest posting at or before document. If that is
// document's own, it returns its repeats.
func (c *cursor) seek(document uint32) (repeats uint64, found bool) {
	if c.at >= 0 && c.first() > document {
		c.nextBlock(document)
	}
	if c.at < 0 || c.last() < document {
		return 0, false
	}
	data, width, shift := c.entries, uint64(c.block.width), c.block.repeatBits%64
	mask := uint64(1)<<(width%64) - 1
	above := (uint64(document-c.base) + 1) << shift
	// Postings are spread about evenly, so a guess lands a few entries away.
	guess := uint64(document-c.first()) * uint64(c.block.count) / (uint64(c.last()-c.first()) + 1)
	at := min(guess, uint64(c.at))
	for at < uint64(c.at) && entryAt(data, (at+1)*width)&mask < above {
		at++
	}
	entry := entryAt(data, at*width) & mask
	for entry >= above {
		at--
		entry = entryAt(data, at*width) & mask
	}
	c.at = int(at)
	return entry & (1<<shift - 1), entry>>shift == uint64(document-c.base)
}

// peakWithin bounds the postings from low to high, if there may be any. all bounds the whole list.
func (c *cursor) peakWithin(low, high uint32, all peak) (p peak, some bool) {
	if c.at >= 0 && c.first() > high {
		c.nextBlock(high)
	}
	if c.at < 0 || c.last() < low || c.document() < low {
		return peak{}, false
	}
	// The peak of many blocks is close to that of all, and costs more to find.
	const fewBlocks = 8
	if n := len(c.older); n >= fewBlocks && uint32(c.older[n-fewBlocks].last) >= low {
		return all, true
	}
	p = c.block.peak
	for i := len(c.older) - 1; i >= 0 && uint32(c.older[i].last) >= low; i-- {
		p.merge(c.older[i].peak)
	}
	return p, true
}
