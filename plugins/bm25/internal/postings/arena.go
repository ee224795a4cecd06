package postings

import "encoding/binary"

// leastClass is that of the smallest room, which holds a few postings.
const leastClass = 3

// arena hands out rooms of 1<<class bytes, by their places. Zero is never a room's place.
type arena struct {
	bytes []byte
	// free heads a list of outgrown rooms for each class.
	free [32]uint32
}

func (a *arena) take(class uint8) uint32 {
	if at := a.free[class]; at != 0 {
		a.free[class] = binary.LittleEndian.Uint32(a.bytes[at:])
		return at
	}
	at := max(len(a.bytes), 1)
	end := at + 1<<class
	if end > cap(a.bytes) {
		a.bytes = append(make([]byte, 0, 2*end), a.bytes...)
	}
	a.bytes = a.bytes[:end]
	return uint32(at)
}

func (a *arena) release(class uint8, at uint32) {
	binary.LittleEndian.PutUint32(a.bytes[at:], a.free[class])
	a.free[class] = at
}
