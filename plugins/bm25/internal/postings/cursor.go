package postings

import "encoding/binary"

// cursor walks one term's postings from the newest to the oldest.
type cursor struct {
	signature signature
	weight    uint64
	best      uint32 // bounds every posting
	bound     uint32 // bounds the postings in the current window

	block  block   // the current one
	base   uint32  // of block
	at     int     // the current entry of block, or -1 after the oldest posting
	older  []block // the blocks still to come
	arena  *arena
	scorer *scorer
}

func (x *Index) open(term uint32, weight uint64, s *scorer) cursor {
	l := x.lists.At(term)
	c := cursor{signature: signatureOf(term), weight: weight, block: x.tailBlock(l), arena: &x.arena, scorer: s}
	c.at = int(c.block.count) - 1
	all := c.block.peak
	if l.sealed != 0 {
		blocks := x.sealed.At(l.sealed - 1)
		c.older = blocks.blocks
		all.merge(blocks.peak)
	}
	c.best = s.bound(c.weight, all)
	return c
}

// entryAt reads the entry that starts at a bit of data, with the entries
// after it in the high bits.
func entryAt(data []byte, bit uint64) uint64 {
	return binary.LittleEndian.Uint64(data[bit/8:]) >> (bit % 8)
}

// document returns the current posting's document.
func (c *cursor) document() uint32 {
	entry := entryAt(c.arena.at(c.block.address), uint64(c.at)*uint64(c.block.width))
	return c.base + uint32(entry&(1<<c.block.width-1)>>c.block.repeatBits)
}

// nextBlock moves to the newest older block that starts at or before document.
func (c *cursor) nextBlock(document uint32) {
	i := len(c.older) - 1
	for i >= 16 && c.older[i-16].first > document {
		i -= 16
	}
	for i >= 0 && c.older[i].first > document {
		i--
	}
	if i < 0 {
		c.at, c.older = -1, nil
		return
	}
	c.block, c.older = c.older[i], c.older[:i]
	c.base, c.at = c.block.first, blockLen-1
}

// seek moves to the newest posting at or before document. If that is
// document's own, it returns its repeats.
func (c *cursor) seek(document uint32) (repeats uint64, found bool) {
	if c.at >= 0 && c.block.first > document {
		c.nextBlock(document)
	}
	if c.at < 0 || c.block.last < document {
		return 0, false
	}
	data, width, shift := c.arena.at(c.block.address), uint64(c.block.width), c.block.repeatBits%64
	mask := uint64(1)<<(width%64) - 1
	above := (uint64(document-c.base) + 1) << shift
	// Postings are spread about evenly, so a guess lands a few entries away.
	guess := uint64(document-c.block.first) * uint64(c.block.count) / (uint64(c.block.last-c.block.first) + 1)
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

// boundWindow sets bound for the documents from low to high.
func (c *cursor) boundWindow(low, high uint32) {
	if c.at >= 0 && c.block.first > high {
		c.nextBlock(high)
	}
	if c.at < 0 || c.block.last < low || c.document() < low {
		c.bound = 0
		return
	}
	// The peak of many blocks is close to that of all, and costs more to find.
	const fewBlocks = 8
	if n := len(c.older); n >= fewBlocks && c.older[n-fewBlocks].last >= low {
		c.bound = c.best
		return
	}
	p := c.block.peak
	for i := len(c.older) - 1; i >= 0 && c.older[i].last >= low; i-- {
		p.merge(c.older[i].peak)
	}
	c.bound = c.scorer.bound(c.weight, p)
}
