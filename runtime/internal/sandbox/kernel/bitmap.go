package kernel

import (
	"fmt"
	"math"
	"sort"
)

// Constants of the Roaring format specification.
const (
	cookieNoRuns, cookieRuns = 12346, 12347
	maxArrayValues           = 4096
	bitsetBytes              = 8192
	minContainersWithOffsets = 4
)

const (
	// These bound the host's own memory for one bitmap.
	maxContainers, maxExpansions = 1 << 20, 1024
	// A container is expanded to a bitset once it has been searched this often.
	searchesToExpand = 64
)

var errBitmap = fmt.Errorf("a filter that is no portable 64-bit Roaring bitmap of up to %d containers", maxContainers)

// bitmap reads a Roaring bitmap where it lies.
type bitmap struct {
	containers []container
	expansions int
	// Neighbouring rows tend to have neighbouring keys, so the last bitset that
	// was used is at hand, for the keys with these upper bits.
	bitset *[bitsetBytes]byte
	high   uint64
}

type container struct {
	high uint64
	// itemBytes is 2 for a list of values, 4 for one of runs, and 0 for a bitset.
	itemBytes int
	data      []byte
	searches  int
}

var emptyBitset [bitsetBytes]byte

func (b *bitmap) contains(key uint64) bool {
	if key>>16 != b.high {
		return b.search(key)
	}
	return b.bitset[uint16(key)/8]>>(key%8)&1 != 0
}

func (b *bitmap) search(key uint64) bool {
	high, low := key>>16, int(key&0xffff)
	i := sort.Search(len(b.containers), func(i int) bool { return b.containers[i].high >= high })
	if i == len(b.containers) || b.containers[i].high != high {
		b.high, b.bitset = high, &emptyBitset
		return false
	}
	c := &b.containers[i]
	c.searches++
	if c.itemBytes != 0 && c.searches == searchesToExpand && b.expansions < maxExpansions {
		b.expansions++
		c.expand()
	}
	if c.itemBytes == 0 {
		b.high, b.bitset = high, (*[bitsetBytes]byte)(c.data)
		return b.contains(key)
	}
	items := len(c.data) / c.itemBytes
	if i = sort.Search(items, func(i int) bool { _, last := c.item(i); return last >= low }); i == items {
		return false
	}
	first, _ := c.item(i)
	return first <= low
}

// item returns the values that an item of a list stands for.
func (c *container) item(i int) (first, last int) {
	first = int(le.Uint16(c.data[i*c.itemBytes:]))
	if c.itemBytes == 2 {
		return first, first
	}
	return first, min(first+int(le.Uint16(c.data[4*i+2:])), 0xffff)
}

func (c *container) expand() {
	bitset := make([]byte, bitsetBytes)
	next := 0 // It never goes back, so runs that overlap cost no more.
	for i := range len(c.data) / c.itemBytes {
		first, last := c.item(i)
		for next = max(next, first); next <= last; {
			count, word := min(64-next%64, last+1-next), bitset[next/64*8:]
			le.PutUint64(word, le.Uint64(word)|(1<<count-1)<<(next%64))
			next += count
		}
	}
	c.itemBytes, c.data = 0, bitset
}

type bitmapReader struct {
	data []byte
	err  error
}

// bitmap returns nil for one of no bytes, which stands for every key.
func (g Guest) bitmap(address, size uint64) (*bitmap, error) {
	if size == 0 {
		return nil, nil
	}
	var data []byte
	if err := g.resolve(span{&data, address, size}); err != nil {
		return nil, err
	}
	g.Charge(size)
	return parseBitmap(data)
}

func parseBitmap(data []byte) (*bitmap, error) {
	b, r := &bitmap{high: math.MaxUint64}, &bitmapReader{data: data}
	for buckets := r.number(8); buckets > 0 && r.err == nil; buckets-- {
		r.bucket(b, r.number(4)<<16)
	}
	return b, r.err
}

func (r *bitmapReader) take(size uint64) (taken []byte) {
	if size > uint64(len(r.data)) {
		r.data, r.err = nil, errBitmap
		return nil
	}
	taken, r.data = r.data[:size], r.data[size:]
	return taken
}

func (r *bitmapReader) number(size uint64) uint64 {
	var word [8]byte
	copy(word[:], r.take(size))
	return le.Uint64(word[:])
}

// bucket adds the containers of one 32-bit bitmap.
func (r *bitmapReader) bucket(b *bitmap, high uint64) {
	cookie := r.number(4)
	count, hasRuns := cookie>>16+1, cookie&0xffff == cookieRuns
	var isRun []byte
	if hasRuns {
		isRun = r.take((count + 7) / 8)
	} else {
		count = r.number(4)
	}
	if !hasRuns && cookie != cookieNoRuns || uint64(len(b.containers))+count > maxContainers {
		r.err = errBitmap
	}
	headers := r.take(4 * count)
	if !hasRuns || count >= minContainersWithOffsets {
		r.take(4 * count)
	}
	for i := uint64(0); i < count && r.err == nil; i++ {
		c := container{high: high | uint64(le.Uint16(headers[4*i:]))}
		switch values := uint64(le.Uint16(headers[4*i+2:])) + 1; {
		case hasRuns && isRun[i/8]>>(i%8)&1 != 0:
			c.itemBytes, c.data = 4, r.take(4*r.number(2))
		case values <= maxArrayValues:
			c.itemBytes, c.data = 2, r.take(2*values)
		default:
			c.data = r.take(bitsetBytes)
		}
		b.containers = append(b.containers, c)
	}
}
