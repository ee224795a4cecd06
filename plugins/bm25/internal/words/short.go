package words

import (
	"encoding/binary"
	"math/bits"
)

const (
	// maxShortBytes is the longest word that fits a slot.
	maxShortBytes = 12
	// rangeSlots hold the words of a segment. Each range starts a table anew, so it gets there in few steps.
	rangeSlots = 64 << 10
	// minSlots has room for a small tenant's words beside the stop words, so that the table stays
	// where it is, and the host can share most of it among tenants.
	minSlots = 2048
)

// slot holds a short word's letters, padded with zeros, and its term.
type slot struct {
	head uint64
	rest uint32
	term Term // 0 in an empty slot
}

// shortTable maps short words of the letters a to z to their terms. Finding
// one costs a single miss of the cache, where packed.Names costs several.
type shortTable struct {
	slots []slot // with linear probing
	shift uint   // turns a hash into an index
	count int
}

// pack returns the letters of a short word as a slot holds them.
func pack(word string) (head uint64, rest uint32) {
	var letters [maxShortBytes]byte
	copy(letters[:], word)
	return binary.LittleEndian.Uint64(letters[:]), binary.LittleEndian.Uint32(letters[8:])
}

// find returns a word's slot, or the empty one where it belongs.
func (t *shortTable) find(head uint64, rest uint32) *slot {
	hash := (head ^ head>>29 + uint64(rest)*0xff51afd7ed558ccd) * 0x9e3779b97f4a7c15
	for i := hash >> (t.shift % 64); ; i++ {
		if s := &t.slots[i&uint64(len(t.slots)-1)]; s.head == head && s.rest == rest || s.term == 0 {
			return s
		}
	}
}

// add keeps a word that the table does not hold.
func (t *shortTable) add(word slot) {
	if t.count >= len(t.slots)/4*3 {
		t.grow()
	}
	*t.find(word.head, word.rest) = word
	t.count++
}

func (t *shortTable) grow() {
	old := t.slots
	growth := 2
	if len(old) < rangeSlots/2 {
		growth = 4
	}
	t.slots = make([]slot, max(minSlots, growth*len(old)))
	t.shift = uint(bits.LeadingZeros64(uint64(len(t.slots) - 1)))
	for _, word := range old {
		if word.term != 0 {
			*t.find(word.head, word.rest) = word
		}
	}
}
