package postings

import "slices"

// fewTerms is the most that byTerm takes, since each posting costs it a test
// for every other term.
const fewTerms = 16

// byTerm makes a pass over each term's postings, the strongest first, and stops
// once the terms that are left cannot lift a document into the result. The rare
// words of a question thus set the bar before a common one is read.
func (s *Searcher) byTerm() {
	var left uint32
	for _, t := range s.terms {
		left += t.best
	}
	for lead := len(s.terms) - 1; lead >= 0 && left >= s.top.threshold; lead-- {
		left -= s.terms[lead].best
		for part := len(s.moment.parts) - 1; part >= 0; part-- {
			s.passPart(lead, part)
		}
	}
}

func (s *Searcher) passPart(lead, part int) {
	c := s.terms[lead]
	own := s.places[c.row+part]
	if own.list == 0 {
		return
	}
	var rest uint32
	for _, t := range s.terms[:lead] {
		rest += s.places[t.row+part].bound
	}
	if rest+own.bound < s.top.threshold {
		return
	}
	s.enter(part)
	at := slices.Index(s.present, c)
	for s.open(c); c.at >= 0; c.nextBlock(c.first()) {
		if best := s.scorer.bound(c.weight, c.block.peak); s.admits(rest+best, c.last()) {
			s.passBlock(c, s.admits(best, c.last()), s.present[:at], s.present[at+1:])
		}
	}
}

// passBlock judges the postings of c's block whose signatures promise a place in
// the result, newest first. alone says whether one could take it with no other term.
func (s *Searcher) passBlock(c *sought, alone bool, weaker, stronger []*sought) {
	v := &s.sieve
	v.decode(&c.cursor)
	v.gather(s.part.signatures)
	for _, t := range weaker {
		v.weigh(t.signature, t.weight)
	}
	own, slack := c.weight, uint64(len(weaker)+1)
	for i := v.next(v.count, alone); i >= 0; i = v.next(i, alone) {
		held := v.held[i]
		bound := (own+v.weights[i])*s.scorer.saturation(uint64(held.repeats()), held.norm())>>scoreBits + slack
		if posting := v.postings[i]; s.admits(uint32(bound), uint32(posting>>8)) {
			s.judge(posting, held, c, weaker, stronger)
		}
	}
}

// judge scores a document, and ranks it unless a stronger term's pass has met it.
func (s *Searcher) judge(posting uint64, held signature, lead *sought, weaker, stronger []*sought) {
	document := uint32(posting >> 8)
	most, norm := s.scorer.saturation(uint64(held.repeats()), held.norm()), held.norm()
	score := s.scorer.score(lead.weight, posting&0xff, norm)
	for _, t := range weaker {
		if held.mayHold(t.signature) {
			score += scoreOf(t.weight, most)
		}
	}
	// Each look-up puts a term's score in the place of its bound.
	for i := len(weaker) - 1; i >= 0 && s.admits(score, document); i-- {
		if t := weaker[i]; held.mayHold(t.signature) {
			score -= scoreOf(t.weight, most)
			if repeats, found := s.seek(t, document); found {
				score += s.scorer.score(t.weight, repeats, norm)
			}
		}
	}
	if !s.admits(score, document) {
		return
	}
	for _, t := range stronger {
		if held.mayHold(t.signature) {
			if _, met := s.seek(t, document); met {
				return
			}
		}
	}
	s.offer(score, document)
}

// seek opens a term's cursor only when it is first needed.
func (s *Searcher) seek(t *sought, document uint32) (repeats uint64, found bool) {
	if !t.isOpen {
		s.open(t)
	}
	return t.seek(document)
}
