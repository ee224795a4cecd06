package segment

import "math/bits"

// A hashTable maps a hash to row numbers by open addressing. Most hashes have
// one row, which fits in the slot: that takes a fraction of the memory and the
// build time of a map of slices.
type hashTable struct {
	slots     []slot // a power of two, at most three quarters used
	usedSlots int
	lists     [][]uint32
	rows      int
	scans     int
}

// prefersScan answers the first few questions without the table. Building it
// costs as much as a dozen passes over the rows, and a one-shot command asks
// once or twice.
func (h *hashTable) prefersScan(r *rows) bool {
	const maxScans = 8
	if h.scans == maxScans || r.count()-h.rows <= fewRows {
		return false
	}
	h.scans++
	return true
}

func scanFor(r *rows, hashOf func(row) uint32, hash uint32) (numbers []uint32) {
	for number := 0; number < r.count(); {
		for sec := r.sectionOf(number); number < sec.end(); number++ {
			if hashOf(sec.row(number)) == hash {
				numbers = append(numbers, uint32(number))
			}
		}
	}
	return numbers
}

// A slot's value is 0 if it is free, n if it holds row n-1, and -n if its rows
// are in list n-1.
type slot struct {
	hash  uint32
	value int32
}

func (h *hashTable) find(hash uint32) *slot {
	mask := uint32(len(h.slots) - 1)
	for i := hash & mask; ; i = (i + 1) & mask {
		if s := &h.slots[i]; s.value == 0 || s.hash == hash {
			return s
		}
	}
}

func (h *hashTable) reserve(hashes int) {
	if hashes*4 < len(h.slots)*3 {
		return
	}
	old := h.slots
	h.slots = make([]slot, 1<<bits.Len(uint(hashes*4/3+1)))
	for _, s := range old {
		if s.value != 0 {
			*h.find(s.hash) = s
		}
	}
}

func (h *hashTable) catchUp(r *rows, hashOf func(row) uint32) {
	for h.rows < r.count() {
		for sec := r.sectionOf(h.rows); h.rows < sec.end(); h.rows++ {
			h.add(hashOf(sec.row(h.rows)), uint32(h.rows))
		}
	}
}

func (h *hashTable) add(hash, number uint32) {
	h.reserve(h.usedSlots + 1)
	switch s := h.find(hash); {
	case s.value == 0:
		*s = slot{hash, int32(number) + 1}
		h.usedSlots++
	case s.value > 0:
		h.lists = append(h.lists, []uint32{uint32(s.value - 1), number})
		s.value = -int32(len(h.lists))
	default:
		h.lists[-s.value-1] = append(h.lists[-s.value-1], number)
	}
}

func (h *hashTable) get(hash uint32) []uint32 {
	if h.usedSlots == 0 {
		return nil
	}
	switch s := h.find(hash); {
	case s.value > 0:
		return []uint32{uint32(s.value - 1)}
	case s.value < 0:
		return h.lists[-s.value-1]
	}
	return nil
}
