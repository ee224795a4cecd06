package postings

// fewTerms is the most that byTerm takes, since each posting costs it a test
// for every other term.
const fewTerms = 16

// termPass is the memory that byTerm writes.
type termPass struct {
	// others are the cursors that a pass looks documents up in.
	others [fewTerms]cursor
	sieve  sieve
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
				s.passBlock(c, weaker, stronger)
			}
		}
	}
}

// passBlock judges the postings of c's block whose signatures promise a place in
// the result, newest first.
func (s *Searcher) passBlock(c *cursor, weaker, stronger []cursor) {
	v := &s.sieve
	v.decode(c)
	v.gather(&s.index.signatures)
	for i := range weaker {
		v.weigh(weaker[i].signature, weaker[i].weight)
	}
	own, slack := c.weight, uint64(len(weaker)+1)
	alone := s.top.admits(s.scorer.bound(own, c.block.peak), c.block.last)
	for i := v.next(v.count, alone); i >= 0; i = v.next(i, alone) {
		held := v.held[i]
		bound := (own+v.weights[i])*s.scorer.saturation(uint64(held.repeats()), held.norm())>>scoreBits + slack
		if posting := v.postings[i]; s.top.admits(uint32(bound), uint32(posting>>8)) {
			s.judge(posting, held, c, weaker, stronger)
		}
	}
}

// judge scores a document, and ranks it unless a stronger term's pass has met it.
func (s *Searcher) judge(posting uint64, held signature, lead *cursor, weaker, stronger []cursor) {
	document := uint32(posting >> 8)
	most, norm := s.scorer.saturation(uint64(held.repeats()), held.norm()), held.norm()
	score := s.scorer.score(lead.weight, posting&0xff, norm)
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
