package postings

import "math/bits"

const windowLen = 4096

// windowSums is the memory that byWindow writes.
type windowSums struct {
	low        uint32 // the window's first document
	touched    [windowLen / 64]uint64
	candidates [windowLen]uint16
	sums       [windowLen]uint32
}

// byWindow is block-max MaxScore over windows of documents, newest first. In
// each window, the weakest terms that together cannot lift a document into the
// result are only looked up, for the documents that the other terms propose.
func (s *Searcher) byWindow() {
	order := make([]*sought, 0, len(s.terms))
	// Early windows are short, so that pruning has a threshold soon.
	size := uint32(128)
	for part := len(s.moment.parts) - 1; part >= 0; part-- {
		s.enter(part)
		for _, c := range s.present {
			s.open(c)
		}
		for end := s.end; end > 0; end, size = s.low, min(2*size, windowLen) {
			high, ok := s.nextProposal(end - 1)
			if !ok {
				break
			}
			s.low = high - min(high, size-1)
			s.window(order, high)
		}
	}
}

// nextProposal returns the newest document up to from that can still enter
// the result.
func (s *Searcher) nextProposal(from uint32) (document uint32, ok bool) {
	var sum uint32
	for _, c := range s.present {
		if c.at < 0 {
			continue
		}
		sum += c.place.bound
		if sum <= s.top.threshold {
			continue
		}
		c.seek(from)
		if c.at >= 0 {
			document, ok = max(document, c.document()), true
		}
	}
	return document, ok
}

func (s *Searcher) window(order []*sought, high uint32) {
	var total uint32
	for _, c := range s.present {
		if p, some := c.peakWithin(s.low, high, s.part.peak(c.place.list)); some {
			c.bound = s.scorer.bound(c.weight, p)
			order = append(order, c)
			total += c.bound
		}
	}
	threshold := s.top.threshold
	if total <= threshold {
		return
	}
	// The order is that of the bounds over all documents. It puts the long
	// lists first, which are the ones worth not reading.
	var rest uint32
	weak := 0
	for _, c := range order {
		if rest+c.bound <= threshold {
			rest += c.bound
			order[weak] = c
			weak++
			continue
		}
		s.propose(c, high, threshold-min(threshold, total-c.bound))
	}
	candidates := s.collect(threshold - rest)
	for i := weak - 1; i >= 0 && len(candidates) > 0; i-- {
		rest -= order[i].bound
		candidates = s.lookUp(order[i], candidates, threshold-rest)
	}
	for _, slot := range candidates {
		if s.sums[slot] > s.top.threshold {
			s.offer(s.sums[slot], s.low+uint32(slot))
		}
		s.sums[slot] = 0
	}
}

// propose adds a term's postings in the window to the sums. It passes over
// those that score no more than floor: their documents fall short even with
// the best of every other term, so an incomplete sum does them no wrong.
func (s *Searcher) propose(c *sought, high, floor uint32) {
	for c.seek(high); c.at >= 0 && c.last() >= s.low; c.nextBlock(high) {
		if floor == 0 || s.scorer.bound(c.weight, c.block.peak) > floor {
			s.proposeBlock(c, floor)
		}
		if c.first() < s.low {
			return
		}
	}
}

func (s *Searcher) proposeBlock(c *sought, floor uint32) {
	data, signatures := c.entries, s.part.signatures
	width, shift := uint64(c.block.width), uint64(c.block.repeatBits%64)
	mask, repeatMask := uint64(1)<<(width%64)-1, uint64(1)<<shift-1
	base, low, weight := uint64(c.base), uint64(s.low), c.weight
	for at := c.at; at >= 0; at-- {
		entry := entryAt(data, uint64(at)*width) & mask
		document := base + entry>>shift
		if document < low {
			c.at = at
			return
		}
		if score := s.scorer.score(weight, entry&repeatMask, signatures[document].norm()); score > floor {
			slot := (document - low) % windowLen
			s.sums[slot] += score
			s.touched[slot/64] |= 1 << (slot % 64)
		}
	}
}

// collect returns the slots whose sums exceed floor, newest first, and clears
// the others.
func (s *Searcher) collect(floor uint32) []uint16 {
	count := 0
	for i := len(s.touched) - 1; i >= 0; i-- {
		for word := s.touched[i]; word != 0; {
			bit := uint(bits.Len64(word)-1) % 64
			word &^= 1 << bit
			if slot := (uint(i)*64 + bit) % windowLen; s.sums[slot] > floor {
				s.candidates[count] = uint16(slot)
				count++
			} else {
				s.sums[slot] = 0
			}
		}
		s.touched[i] = 0
	}
	return s.candidates[:count]
}

// lookUp adds a term to the candidates' sums, and keeps those above floor.
func (s *Searcher) lookUp(c *sought, candidates []uint16, floor uint32) []uint16 {
	kept := candidates[:0]
	for _, slot := range candidates {
		document, sum := s.low+uint32(slot), s.sums[slot%windowLen]
		if repeats, found := c.seek(document); found {
			sum += s.scorer.score(c.weight, repeats, s.part.signatures[document].norm())
		}
		if sum > floor {
			kept = append(kept, slot)
		} else {
			sum = 0
		}
		s.sums[slot%windowLen] = sum
	}
	return kept
}
