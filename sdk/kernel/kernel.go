// Package kernel scans tables of quantised vectors, and lists of postings, at native speed.
//
// In the sandbox, the host does the work, in place on the plugin's
// memory. Elsewhere, as under go test, plain Go gives the same results: the
// arithmetic is all in integers. docs/internals/abi.md specifies the calls.
//
// A call whose arguments do not fit each other panics, like an index out of
// range. The package imports only the standard library.
package kernel

import "fmt"

// Limits of the kernels.
const (
	// Lanes divides the length of a query of [Dot8] or [Dot10], and the size
	// in bytes of a row of [HammingTop]. Pad with zeros.
	Lanes = 16
	// MaxHammingBytes bounds a row of [HammingTop], and MaxTop its result.
	MaxHammingBytes = 4096
	MaxTop          = 1 << 20
)

// Set is a set of keys. An sdk.Allow is one.
type Set interface {
	Contains(key uint64) bool
	// Bytes returns a portable 64-bit Roaring bitmap, or nil for every key.
	Bytes() []byte
}

// Filter picks rows by their keys. The zero value passes every row.
type Filter struct {
	// Keys holds a little-endian uint64 for each row, usually an offset. A row
	// passes if its key is from 1 to MaxKey and, unless Allow is nil, in Allow.
	Keys   *Table
	MaxKey uint64
	Allow  Set
}

// Dot8 sets products[i] to the dot product of query and row rows[i] of t, which
// holds a signed byte for each component. A sum past 32 bits wraps.
func Dot8(products []int32, query []int16, t *Table, rows []uint32) {
	checkDot(8, products, query, t, rows)
	dot(8, products, query, t, rows)
}

// Dot10 is [Dot8] for signed 10-bit components. A row holds the upper eight
// bits of each, and then the lower two, four to a byte from the byte's low end.
func Dot10(products []int32, query []int16, t *Table, rows []uint32) {
	checkDot(10, products, query, t, rows)
	dot(10, products, query, t, rows)
}

func checkDot(bits int, products []int32, query []int16, t *Table, rows []uint32) {
	if len(query)%Lanes != 0 || len(query)*bits/8 != t.rowBytes || len(products) != len(rows) {
		panic(fmt.Sprintf("kernel: %d components of %d bits, rows of %d bytes, and %d products for %d rows do not fit",
			len(query), bits, t.rowBytes, len(products), len(rows)))
	}
}

// HammingTop fills top with the rows of t that pass the filter and differ from
// query in the fewest bits, counting only bits that are set in mask. The nearest
// come first, and among equals the later row. It returns the part that it filled.
func HammingTop(top []uint32, query, mask []byte, t *Table, filter Filter) []uint32 {
	switch {
	case t.rowBytes%Lanes != 0 || t.rowBytes > MaxHammingBytes || len(query) != t.rowBytes || len(mask) != t.rowBytes:
		panic(fmt.Sprintf("kernel: a query of %d bytes, a mask of %d and rows of %d do not fit", len(query), len(mask), t.rowBytes))
	case len(top) > MaxTop:
		panic(fmt.Sprintf("kernel: %d nearest rows are past the limit of %d", len(top), MaxTop))
	case filter.Keys != nil && (filter.Keys.rowBytes != 8 || filter.Keys.rows != t.rows):
		panic("kernel: the filter needs a key of 8 bytes for each row")
	}
	return top[:hammingTop(top, query, mask, t, filter)]
}

// Sides fills the last len(picks) rows of sides from the rows of t with the same numbers. Each pick
// names a row of limits. Bit i%8 of byte i/8 is set if signed byte i of t's row is below that of the limits.
// The result suits [HammingTop].
func Sides(sides, t, limits *Table, picks []uint32) {
	if limits.rowBytes%Lanes != 0 || limits.rowBytes > min(t.rowBytes, 8*sides.rowBytes) || len(picks) > int(sides.rows) {
		panic(fmt.Sprintf("kernel: %d limits, rows of %d bytes, and %d picks for %d sides of %d bytes do not fit",
			limits.rowBytes, t.rowBytes, len(picks), sides.rows, sides.rowBytes))
	}
	fillSides(sides, t, limits, picks)
}
