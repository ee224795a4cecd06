package postings

import "slices"

// ranked orders documents by score, and the newer above the older.
func ranked(score, document uint32) uint64 { return uint64(score)<<32 | uint64(document) }

// top keeps the best documents so far in a heap, with the worst at its root.
type top struct {
	heap []uint64
	// threshold is the score that an older document has to exceed.
	threshold uint32
}

// reset starts with a heap of zeros, which any document displaces.
func (t *top) reset(limit int) {
	t.heap, t.threshold = append(t.heap[:0], make([]uint64, limit)...), 0
}

// admits reports whether a document would take a place.
func (t *top) admits(score, document uint32) bool { return ranked(score, document) > t.heap[0] }

func (t *top) add(rank uint64) {
	at := 0
	for child := 1; child < len(t.heap); child = 2*at + 1 {
		if child+1 < len(t.heap) && t.heap[child+1] < t.heap[child] {
			child++
		}
		if t.heap[child] >= rank {
			break
		}
		t.heap[at], at = t.heap[child], child
	}
	t.heap[at] = rank
	t.threshold = uint32(t.heap[0] >> 32)
}

// sorted returns the ranks that have taken a place, the best first.
func (t *top) sorted() []uint64 {
	slices.Sort(t.heap)
	slices.Reverse(t.heap)
	if unused := slices.Index(t.heap, 0); unused >= 0 {
		return t.heap[:unused]
	}
	return t.heap
}
