// Package offsets has a set of offsets that is cheap to add to in rising order.
//
// It may import Roaring.
package offsets

import "github.com/RoaringBitmap/roaring/v2/roaring64"

const (
	// shortRun is the longest that is kept offset by offset.
	shortRun   = 8
	maxWaiting = 64
)

// Set keeps the latest offsets aside, since adding to a bitmap is dear in the sandbox.
// The many sets that have one run or a few offsets, such as those of a session
// or a node, need no bitmap at all. The zero value is empty.
type Set struct {
	from, to uint64   // the latest run, less to itself
	waiting  []uint64 // earlier offsets that the bitmap lacks
	bitmap   *roaring64.Bitmap
}

// End is past every offset that was given to Add, and 0 if none was.
func (s *Set) End() uint64 { return s.to }

// Add takes an offset that is at least End.
func (s *Set) Add(offset uint64) { s.AddRange(offset, offset+1) }

// AddRange takes the offsets from one that is at least End, and before another.
func (s *Set) AddRange(from, to uint64) {
	if from != s.to {
		s.endRun()
		s.from = from
	}
	s.to = to
}

func (s *Set) endRun() {
	if s.to-s.from > shortRun {
		s.flush().AddRange(s.from, s.to)
		s.from = s.to
	}
	for ; s.from != s.to; s.from++ {
		s.waiting = append(s.waiting, s.from)
	}
	if len(s.waiting) > maxWaiting-shortRun {
		s.flush()
	}
}

func (s *Set) flush() *roaring64.Bitmap {
	if s.bitmap == nil {
		s.bitmap = roaring64.New()
	}
	if len(s.waiting) > 0 {
		s.bitmap.AddMany(s.waiting)
		s.waiting = s.waiting[:0]
	}
	return s.bitmap
}

// Bitmap returns the set itself, through which any offset below End may be added or removed.
func (s *Set) Bitmap() *roaring64.Bitmap {
	s.endRun()
	return s.flush()
}
