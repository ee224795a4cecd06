package main

import (
	"slices"

	"github.com/RoaringBitmap/roaring/v2/roaring64"
)

// offsetSet takes offsets in rising order. Adding to a bitmap is dear in the
// sandbox, so it keeps the latest run aside. The many values that have one run
// or a few events, such as a session or a node, need no bitmap at all.
type offsetSet struct {
	from, to uint64    // the latest run, less to itself
	few      [2]uint64 // earlier offsets, where zero is none
	many     *roaring64.Bitmap
}

func (s *offsetSet) add(offset uint64) {
	if offset != s.to {
		s.flush()
		s.from = offset
	}
	s.to = offset + 1
}

// flush empties the latest run into few or many.
func (s *offsetSet) flush() {
	if s.from == s.to {
		return
	}
	if free := slices.Index(s.few[:], 0); s.many == nil && free >= 0 && s.to-s.from == 1 {
		s.few[free] = s.from
	} else {
		s.many, s.few = s.withFew(), [2]uint64{}
		addRun(s.many, s.from, s.to)
	}
	s.from = s.to
}

func (s *offsetSet) withFew() *roaring64.Bitmap {
	if s.many != nil {
		return s.many
	}
	bitmap := roaring64.New()
	for _, offset := range s.few {
		if offset != 0 {
			bitmap.Add(offset)
		}
	}
	return bitmap
}

func addRun(bitmap *roaring64.Bitmap, from, to uint64) {
	const shortRun = 8
	if to-from > shortRun {
		bitmap.AddRange(from, to)
		return
	}
	for ; from < to; from++ {
		bitmap.Add(from)
	}
}

// bitmap returns the set itself, through which any offset may be added or removed.
func (s *offsetSet) bitmap() *roaring64.Bitmap {
	s.many, s.few = s.withFew(), [2]uint64{}
	s.flush()
	return s.many
}
