package postings

// fewTerms is the most that byTerm takes, since each posting costs it a test
// for every other term.
const fewTerms = 16

// termPass is the memory that byTerm writes.
type termPass struct {
	// others are the cursors that a pass looks documents up in.
	others  [fewTerms]cursor
	suspect [blockLen]uint64
}

// byTerm makes a pass over each term's postings, the strongest first, and stops
// once the terms that are left cannot lift a document into the result. The rare
// words of a question thus set the bar before a common one is read.
func (s *Searcher) byTerm(cursors []cursor) {
	var rest uint32
	for i := range cursors {
		rest += cursors[i].best
	}
	for lead := len(cursors) - 1; lead >= 0 && rest >= s.top.threshold; lead-- {
		rest -= cursors[lead].best
		others := s.others[:copy(s.others[:], cursors)]
		c, weaker, stronger := &others[lead], others[:lead], others[lead+1:]
		for ; c.at >= 0; c.nextBlock(c.block.first) {
			if s.top.admits(rest+s.scorer.bound(c.weight, c.block.peak), c.block.last) {
				for _, suspect := range s.sift(c, weaker) {
					s.judge(suspect, c, weaker, stronger)
				}
			}
		}
	}
}

// sift returns the postings of c's block whose signatures promise a place in
// the result, newest first. Each is the document, above a byte of repeats.
func (s *Searcher) sift(c *cursor, weaker []cursor) []uint64 {
	data, signatures := c.arena.at(c.block.address), s.index.signatures
	width, shift := uint64(c.block.width), uint64(c.block.repeatBits%64)
	mask, base, own := uint64(1)<<(width%64)-1, uint64(c.base), c.weight
	worst, count := s.top.heap[0], uint(0)
	for bit := uint64(c.at+1) * width; bit > 0; {
		bit -= width
		entry := entryAt(data, bit) & mask
		document := uint32(base + entry>>shift)
		held, weight, terms := *signatures.At(document), own, uint64(1)
		for i := range weaker {
			if other := &weaker[i]; held.mayHold(other.signature) {
				weight, terms = weight+other.weight, terms+1
			}
		}
		saturation := s.scorer.saturation(uint64(held.repeats()), held.norm())
		if ranked(uint32(weight*saturation>>scoreBits+terms), document) > worst {
			s.suspect[count%blockLen] = uint64(document)<<8 | entry&(1<<shift-1)
			count++
		}
	}
	return s.suspect[:count]
}

// judge scores a document, and ranks it unless a stronger term's pass has met it.
func (s *Searcher) judge(suspect uint64, lead *cursor, weaker, stronger []cursor) {
	document := uint32(suspect >> 8)
	held := *s.index.signatures.At(document)
	most, norm := s.scorer.saturation(uint64(held.repeats()), held.norm()), held.norm()
	score := s.scorer.score(lead.weight, suspect&0xff, norm)
	for i := range weaker {
		if c := &weaker[i]; held.mayHold(c.signature) {
			score += scoreOf(c.weight, most)
		}
	}
	// Each look-up puts a term's score in the place of its bound.
	for i := len(weaker) - 1; i >= 0 && s.top.admits(score, document); i-- {
		if c := &weaker[i]; held.mayHold(c.signature) {
			score -= scoreOf(c.weight, most)
			if repeats, found := c.seek(document); found {
				score += s.scorer.score(c.weight, repeats, norm)
			}
		}
	}
	if !s.top.admits(score, document) {
		return
	}
	for i := range stronger {
		if c := &stronger[i]; held.mayHold(c.signature) {
			if _, met := c.seek(document); met {
				return
			}
		}
	}
	if s.allowed(document) {
		s.top.add(ranked(score, document))
	}
}
