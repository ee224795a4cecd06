package postings

// sieve tests the documents of one block for other terms. Each step is a small
// loop of its own, which the sandbox keeps in registers, and takes four postings
// a turn, so that their misses of the cache overlap.
type sieve struct {
	count int
	// postings are documents, each above a byte of repeats.
	postings [blockLen]uint64
	held     [blockLen]signature
	// weights sums those of the terms that each document may hold.
	weights [blockLen]uint64
}

// decode takes c's block, and repeats its last posting up to a multiple of four.
func (v *sieve) decode(c *cursor) {
	data, width, shift := c.entries, uint64(c.block.width), uint64(c.block.repeatBits%64)
	mask, base, count := uint64(1)<<(width%64)-1, uint64(c.base), uint64(c.block.count)
	for i := uint64(0); i < count; i++ {
		entry := entryAt(data, i*width) & mask
		v.postings[i%blockLen] = (base+entry>>shift)<<8 | entry&(1<<shift-1)
	}
	for v.count = int(count); count%4 != 0; count++ {
		v.postings[count%blockLen] = v.postings[(count-1)%blockLen]
	}
	clear(v.weights[:count])
}

func (v *sieve) gather(signatures []signature) {
	for i, count := uint(0), uint(v.count); i < count; i += 4 {
		p, held := (*[4]uint64)(v.postings[i&(blockLen-4):]), (*[4]signature)(v.held[i&(blockLen-4):])
		a, b, c, d := &signatures[p[0]>>8], &signatures[p[1]>>8], &signatures[p[2]>>8], &signatures[p[3]>>8]
		held[0].low, held[1].low, held[2].low, held[3].low = a.low, b.low, c.low, d.low
		held[0].high, held[1].high, held[2].high, held[3].high = a.high, b.high, c.high, d.high
	}
}

func (v *sieve) weigh(term signature, weight uint64) {
	for i, count := uint(0), uint(v.count); i < count; i += 4 {
		held, weights := (*[4]signature)(v.held[i&(blockLen-4):]), (*[4]uint64)(v.weights[i&(blockLen-4):])
		if held[0].mayHold(term) {
			weights[0] += weight
		}
		if held[1].mayHold(term) {
			weights[1] += weight
		}
		if held[2].mayHold(term) {
			weights[2] += weight
		}
		if held[3].mayHold(term) {
			weights[3] += weight
		}
	}
}

// next returns the last posting before i that has a weight, or with all, any.
// It returns -1 if there is none.
func (v *sieve) next(i int, all bool) int {
	i--
	for !all && i >= 0 && v.weights[uint(i)%blockLen] == 0 {
		i--
	}
	return i
}
