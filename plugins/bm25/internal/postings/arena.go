package postings

import "encoding/binary"

const (
	pageBits  = 16
	pageBytes = 1 << pageBits
	// loadBytes are read to get at one entry, so a page ends in that much slack.
	loadBytes = 8
)

// arena hands out bytes by 32-bit address. Zero is never an address.
type arena struct {
	pages []*[pageBytes]byte
	used  uint32
	// free heads a list of outgrown tails for each power of two of entries.
	free [blockBits + 1]uint32
}

// at returns the bytes from address to the end of their page.
func (a *arena) at(address uint32) []byte {
	return a.pages[address>>pageBits][address%pageBytes:]
}

// take returns size zeroed bytes.
func (a *arena) take(size uint32) uint32 {
	if len(a.pages) == 0 || a.used+size > pageBytes-loadBytes {
		a.pages = append(a.pages, new([pageBytes]byte))
		a.used = 1
	}
	address := uint32(len(a.pages)-1)<<pageBits | a.used
	a.used += size
	return address
}

// takeTail returns room for 1<<class entries.
func (a *arena) takeTail(class int) uint32 {
	address := a.free[class]
	if address == 0 {
		return a.take(tailEntryBytes << class)
	}
	a.free[class] = binary.LittleEndian.Uint32(a.at(address))
	return address
}

func (a *arena) releaseTail(class int, address uint32) {
	binary.LittleEndian.PutUint32(a.at(address), a.free[class])
	a.free[class] = address
}
