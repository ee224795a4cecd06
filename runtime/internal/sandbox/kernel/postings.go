package kernel

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
)

const (
	// A part and a document in it are each numbered in 16 bits.
	maxParts, maxPartDocuments        = 1 << 16, 1 << 16
	partBytes, spanBytes, scoredBytes = 28, 8, 16

	norms      = 256
	scoreBits  = 16
	maxDamping = 1 << 48
	// postingFuel is for each byte of a list, and rankFuel for a document that may take a place.
	postingFuel, rankFuel = 4, 128
)

var errPostings = errors.New("a list of postings that is cut short, or lies outside its part")

// PostingsCall holds the arguments of postings_top. All but PartCount, TermCount,
// AllowBytes and Limit are addresses.
type PostingsCall struct {
	Parts, PartCount, Weights, TermCount, Spans, Damping, Allow, AllowBytes, Limit, Top uint64
}

// PostingsTop writes the allowed documents that score highest, and returns how many it wrote.
// It adds up every posting. A part's sums fit the CPU's cache, and MaxScore's pruning was no faster.
func (g Guest) PostingsTop(call PostingsCall) (int, error) {
	if call.Limit > maxTop || call.PartCount > maxParts {
		return 0, fmt.Errorf("a limit of %d and %d parts, past the most of %d and %d", call.Limit, call.PartCount, maxTop, maxParts)
	}
	var parts, weights, spans, damping, top []byte
	err := g.resolve(span{&parts, call.Parts, partBytes * call.PartCount}, span{&weights, call.Weights, 4 * call.TermCount},
		span{&spans, call.Spans, spanBytes * call.PartCount * call.TermCount}, span{&damping, call.Damping, 8 * norms},
		span{&top, call.Top, scoredBytes * call.Limit})
	if err != nil || call.Limit == 0 {
		return 0, err
	}
	g.Charge(8*norms + call.TermCount)
	if err := checkWeights(weights); err != nil {
		return 0, err
	}
	best := leaders{limit: int(call.Limit)}
	if best.allow, err = g.bitmap(call.Allow, call.AllowBytes); err != nil {
		return 0, err
	}

	// Sums that a fault leaves uncleared do not go back to the pool.
	s := sumsPool.Get().(*sums)
	s.setDamping(damping)
	// Later parts come first, so a document that only ties with the last hit is never needed.
	for number := call.PartCount; number > 0; {
		number--
		p, err := g.part(parts[partBytes*number:])
		g.Charge(rowFuel*(partBytes+call.TermCount) + uint64(len(p.norms))/bytesPerFuel)
		s.bar = best.floor>>32 + 1
		for term := uint64(0); term < call.TermCount && err == nil; term++ {
			err = g.addSpan(s, &p, spans[spanBytes*(term*call.PartCount+number):], uint64(le.Uint32(weights[4*term:])))
		}
		if err != nil {
			return 0, err
		}
		g.Charge(rankFuel * s.drain(&best, &p, number))
	}
	sumsPool.Put(s)
	return best.write(top), nil
}

func checkWeights(weights []byte) error {
	var total uint64
	for ; len(weights) > 0; weights = weights[4:] {
		total += uint64(le.Uint32(weights)) + 1
	}
	if total > math.MaxUint32 {
		return errors.New("weights whose sum does not fit 32 bits")
	}
	return nil
}

// part is a run of documents, with the postings of their terms.
type part struct {
	firstKey                   uint64
	distances, norms, postings []byte
}

func (g Guest) part(header []byte) (part, error) {
	field := func(i int) uint64 { return uint64(le.Uint32(header[8+4*i:])) }
	p, documents := part{firstKey: le.Uint64(header)}, field(0)
	if documents > maxPartDocuments {
		return p, fmt.Errorf("a part of %d documents, past the most of %d", documents, maxPartDocuments)
	}
	err := g.resolve(span{&p.distances, field(1), 4 * documents}, span{&p.norms, field(2), documents}, span{&p.postings, field(3), field(4)})
	return p, err
}

func (g Guest) addSpan(s *sums, p *part, encoded []byte, weight uint64) error {
	from, to := uint64(le.Uint32(encoded)), uint64(le.Uint32(encoded[4:]))
	if from > to || to > uint64(len(p.postings)) {
		return errPostings
	}
	g.Charge(postingFuel * (to - from))
	return s.add(p.postings[from:to], p.norms, weight)
}

// leaders keeps the best documents so far.
type leaders struct {
	limit int
	allow *bitmap // nil holds every key
	// kept is a heap, with the worst at its root, once it is full.
	kept []leader
	// floor is then that one's rank.
	floor uint64
}

// leader has a rank, which orders it by score and then by part and document.
type leader struct{ rank, key uint64 }

func (l *leaders) offer(next leader) {
	if l.allow != nil && !l.allow.contains(next.key) {
		return
	}
	if len(l.kept) < l.limit {
		l.kept = append(l.kept, next)
		if len(l.kept) == l.limit {
			l.sort()
			l.floor = l.kept[0].rank
		}
		return
	}
	at := 0
	for child := 1; child < len(l.kept); child = 2*at + 1 {
		if child+1 < len(l.kept) && l.kept[child+1].rank < l.kept[child].rank {
			child++
		}
		if l.kept[child].rank > next.rank {
			break
		}
		l.kept[at], at = l.kept[child], child
	}
	l.kept[at] = next
	l.floor = l.kept[0].rank
}

// sort puts the worst first, which also makes a heap.
func (l *leaders) sort() {
	slices.SortFunc(l.kept, func(a, b leader) int { return cmp.Compare(a.rank, b.rank) })
}

func (l *leaders) write(top []byte) int {
	l.sort()
	slices.Reverse(l.kept)
	for i, hit := range l.kept {
		le.PutUint64(top[scoredBytes*i:], hit.key)
		le.PutUint64(top[scoredBytes*i+8:], hit.rank>>32)
	}
	return len(l.kept)
}
