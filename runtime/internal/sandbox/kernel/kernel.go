// Package kernel scans postings and quantised vectors in place in a guest's memory,
// the vectors with AVX2 or AVX-512 where the CPU has it. The arithmetic is all in integers, so
// every CPU gives the same results for the same fuel.
// docs/internals/abi.md specifies the calls.
//
// Every address and size comes from the guest, and is checked here. The
// package imports nothing from memrt.
package kernel

import (
	"encoding/binary"
	"errors"
	"fmt"
)

const (
	// lanes is how many bytes of a row the inner loops take at a time.
	lanes = 16
	// blockRows is the work between two charges, at which a call can be stopped.
	blockRows = 1024
	// A row costs rowFuel, and a unit for each bytesPerFuel of it.
	rowFuel, bytesPerFuel = 4, 8
	maxPageBits           = 24
)

var (
	le         = binary.LittleEndian
	errOutside = errors.New("an address outside its memory")
)

// Guest is the caller of a kernel. An error from a kernel names what the guest
// passed it, as in "an address outside its memory".
type Guest struct {
	Memory []byte
	// Charge takes fuel before the work that it pays for. It does not return
	// if the guest must stop.
	Charge func(fuel uint64)
}

// span is a range of guest memory, and the slice to set to it.
type span struct {
	into          *[]byte
	address, size uint64
}

func (g Guest) resolve(spans ...span) error {
	for _, s := range spans {
		if end := uint64(len(g.Memory)); s.address > end || s.size > end-s.address {
			return errOutside
		}
		*s.into = g.Memory[s.address : s.address+s.size : s.address+s.size]
	}
	return nil
}

func (g Guest) chargeRows(rows, rowBytes uint64) { g.Charge(rows * (rowFuel + rowBytes/bytesPerFuel)) }

// table is rows of one size, in pages of 1<<pageBits rows.
type table struct {
	memory, pages            []byte
	rowBytes, pageBits, rows uint64
}

func (g Guest) table(address uint64) (table, error) {
	var header []byte
	if err := g.resolve(span{&header, address, 16}); err != nil {
		return table{}, err
	}
	field := func(i int) uint64 { return uint64(le.Uint32(header[4*i:])) }
	t := table{memory: g.Memory, rowBytes: field(1), pageBits: field(2), rows: field(3)}
	if t.rowBytes == 0 || t.pageBits > maxPageBits {
		return table{}, fmt.Errorf("a table with rows of %d bytes, 2^%d to a page", t.rowBytes, t.pageBits)
	}
	pages := (t.rows + 1<<t.pageBits - 1) >> t.pageBits
	err := g.resolve(span{&t.pages, field(0), 4 * pages})
	return t, err
}

// pageStart returns the first row of the page that holds row.
func (t *table) pageStart(row uint64) uint64 { return row >> t.pageBits << t.pageBits }

// read returns count rows of one page, or nil if they are outside memory.
func (t *table) read(first, count uint64) []byte {
	start := uint64(le.Uint32(t.pages[first>>t.pageBits*4:])) + (first-t.pageStart(first))*t.rowBytes
	end := start + count*t.rowBytes
	if end > uint64(len(t.memory)) {
		return nil
	}
	return t.memory[start:end:end]
}
