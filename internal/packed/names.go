package packed

import (
	"encoding/binary"
	"unsafe"
)

const (
	minChunkBytes = 1 << 10
	maxChunkBytes = 64 << 10
)

// Names numbers distinct strings from 1, in order of arrival, so that 0 can
// mean "none". The zero value is empty.
type Names struct {
	slots  []uint64 // hash<<32 | number, with linear probing
	spans  Column[span]
	chunks [][]byte
	// recent is what Add last found, since events in a row share most names.
	recent       string
	recentNumber uint32
}

type span struct{ chunk, start, end uint32 }

// Len returns the number of strings, which is also the highest number.
func (n *Names) Len() uint32 { return n.spans.Len() }

// Name returns the string with the given number, and "" for 0.
func (n *Names) Name(number uint32) string {
	if number == 0 {
		return ""
	}
	s := n.spans.At(number - 1)
	return View(n.chunks[s.chunk][s.start:s.end])
}

// Find returns the number of name, or 0. It writes nothing.
func (n *Names) Find(name string) uint32 { return n.find(name, uint32(Hash(name)>>32)) }

func (n *Names) find(name string, hash uint32) uint32 {
	if len(n.slots) == 0 {
		return 0
	}
	mask := uint32(len(n.slots) - 1)
	for i := hash & mask; n.slots[i] != 0; i = (i + 1) & mask {
		if slot := n.slots[i]; uint32(slot>>32) == hash && n.Name(uint32(slot)) == name {
			return uint32(slot)
		}
	}
	return 0
}

// Add returns the number of name, and keeps a copy of it if it is new.
func (n *Names) Add(name string) uint32 {
	if n.recentNumber != 0 && name == n.recent {
		return n.recentNumber
	}
	hash := uint32(Hash(name) >> 32)
	if number := n.find(name, hash); number != 0 {
		n.recent, n.recentNumber = n.Name(number), number
		return number
	}
	if int(n.Len()) >= len(n.slots)/4*3 {
		n.grow()
	}
	number := n.spans.Append(n.store(name)) + 1
	n.place(uint64(hash)<<32 | uint64(number))
	n.recentNumber = 0
	return number
}

// Reserve grows the table to at least so many slots, of which three quarters can be filled.
func (n *Names) Reserve(slots int) {
	for len(n.slots) < slots {
		n.grow()
	}
}

func (n *Names) store(name string) span {
	last := len(n.chunks) - 1
	if last < 0 || len(n.chunks[last])+len(name) > cap(n.chunks[last]) {
		size := min(minChunkBytes<<min(len(n.chunks), 8), maxChunkBytes)
		n.chunks = append(n.chunks, make([]byte, 0, max(size, len(name))))
		last++
	}
	start := len(n.chunks[last])
	n.chunks[last] = append(n.chunks[last], name...)
	return span{uint32(last), uint32(start), uint32(start + len(name))}
}

func (n *Names) grow() {
	old, growth := n.slots, 2
	if len(old) >= 2<<10 && len(old) <= 16<<10 {
		growth = 4 // A table that has outgrown a small tenant is most often on its way to a segment's words.
	}
	n.slots = make([]uint64, max(16, growth*len(old)))
	for _, slot := range old {
		if slot != 0 {
			n.place(slot)
		}
	}
}

func (n *Names) place(slot uint64) {
	mask := uint32(len(n.slots) - 1)
	i := uint32(slot>>32) & mask
	for n.slots[i] != 0 {
		i = (i + 1) & mask
	}
	n.slots[i] = slot
}

// Hash is the same on every replica. It reads up to eight bytes at a time,
// because in the sandbox each turn of a loop is metered.
func Hash(s string) uint64 {
	b := Bytes(s)
	h, last := uint64(len(b))<<56, uint64(0)
	switch n := len(b); {
	case n >= 8:
		for i := 0; i < n-8; i += 8 {
			h = mix(h ^ binary.LittleEndian.Uint64(b[i:]))
		}
		last = binary.LittleEndian.Uint64(b[n-8:])
	case n >= 4:
		last = uint64(binary.LittleEndian.Uint32(b)) | uint64(binary.LittleEndian.Uint32(b[n-4:]))<<32
	case n > 0:
		last = uint64(b[0]) | uint64(b[n/2])<<8 | uint64(b[n-1])<<16
	}
	return mix(mix(h ^ last))
}

func mix(h uint64) uint64 {
	h = (h ^ h>>32) * 0x9e3779b97f4a7c15
	return h ^ h>>29
}

// View returns b as a string without copying. The bytes must not change
// while the string is in use.
func View(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

// Bytes returns s as bytes without copying. They must not be written to.
func Bytes(s string) []byte { return unsafe.Slice(unsafe.StringData(s), len(s)) }
