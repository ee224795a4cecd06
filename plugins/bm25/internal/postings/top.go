package postings

import "slices"

// Hit is a document with its BM25 score.
type Hit struct {
	Document uint32
	Score    float64
}

// ranked orders documents by score, and the newer above the older.
func ranked(score, document uint32) uint64 { return uint64(score)<<32 | uint64(document) }

// top keeps the best documents so far in a heap, with the worst at its root.
type top struct {
	heap []uint64
	// threshold is the score that an older document has to exceed.
	threshold uint32
}

// newTop starts with a heap of zeros, which any document displaces.
func newTop(limit int) top { return top{heap: make([]uint64, limit)} }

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

func (t *top) sorted() []Hit {
	slices.Sort(t.heap)
	hits := make([]Hit, 0, len(t.heap))
	for _, rank := range slices.Backward(t.heap) {
		if rank != 0 {
			hits = append(hits, Hit{Document: uint32(rank), Score: float64(rank>>32) / scoreOne})
		}
	}
	return hits
}
