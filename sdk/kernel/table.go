package kernel

import (
	"math/bits"
	"unsafe"
)

// maxPageBytes is large enough to scan at full speed, and small beside a plugin.
const maxPageBytes = 128 << 10

// Table is a list of rows of one size. It grows a page at a time and never
// copies, since a plugin's memory does not shrink.
type Table struct {
	rowBytes int
	pageBits int // a page has 1<<pageBits rows
	rows     uint32
	pages    [][]byte
	// addresses are those of the pages, for the host. Go never moves its heap.
	addresses []uint32
}

// NewTable returns an empty table. rowBytes must be positive.
func NewTable(rowBytes int) *Table {
	return &Table{rowBytes: rowBytes, pageBits: bits.Len(uint(max(1, maxPageBytes/rowBytes))) - 1}
}

// Len returns the number of rows.
func (t *Table) Len() uint32 { return t.rows }

// Row returns row i, which must exist, to read or to change.
func (t *Table) Row(i uint32) []byte {
	if i >= t.rows {
		panic("kernel: no such row")
	}
	start := int(i&(1<<t.pageBits-1)) * t.rowBytes
	return t.pages[i>>t.pageBits][start : start+t.rowBytes : start+t.rowBytes]
}

// Append adds a row of zeros and returns it.
func (t *Table) Append() []byte {
	if t.pagesAreFull() {
		t.addPage(make([]byte, t.rowBytes<<t.pageBits))
	}
	t.rows++
	return t.Row(t.rows - 1)
}

// Grow adds so many rows of zeros.
func (t *Table) Grow(rows uint32) {
	t.rows += rows
	for len(t.pages)<<t.pageBits < int(t.rows) {
		t.addPage(make([]byte, t.rowBytes<<t.pageBits))
	}
}

// Extend adds whole rows. It copies only those that do not make up a page, and keeps
// the others where they lie, so nothing else may use rows again.
func (t *Table) Extend(rows []byte) {
	if len(rows)%t.rowBytes != 0 {
		panic("kernel: the bytes are not whole rows")
	}
	for pageBytes := t.rowBytes << t.pageBits; len(rows) > 0; {
		size := t.rowBytes
		if t.pagesAreFull() && len(rows) >= pageBytes {
			size = pageBytes
			t.addPage(rows[:size])
			t.rows += 1 << t.pageBits
		} else {
			copy(t.Append(), rows)
		}
		rows = rows[size:]
	}
}

// Prefix returns the first rows as a table that shares them, and must not grow.
func (t *Table) Prefix(rows uint32) *Table {
	if rows > t.rows {
		panic("kernel: no such row")
	}
	prefix := *t
	prefix.rows = rows
	return &prefix
}

func (t *Table) pagesAreFull() bool { return int(t.rows>>t.pageBits) == len(t.pages) }

func (t *Table) addPage(page []byte) {
	t.pages = append(t.pages, page)
	t.addresses = append(t.addresses, uint32(uintptr(unsafe.Pointer(&page[0]))))
}
