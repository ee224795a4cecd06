package kernel

import (
	"slices"
	"unsafe"
)

//go:wasmimport memrt_v1 dot
func hostDot(bits uint32, query, table, rows unsafe.Pointer, count uint32, products unsafe.Pointer)

//go:wasmimport memrt_v1 hamming_top
func hostHammingTop(query, mask, table, keys unsafe.Pointer, maxKey uint64, allow unsafe.Pointer, allowBytes, limit uint32, top unsafe.Pointer) uint32

func address[T any](s []T) unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(s)) }

// describe returns the table as the ABI lays it out.
func (t *Table) describe() [4]uint32 {
	return [4]uint32{uint32(uintptr(address(t.addresses))), uint32(t.rowBytes), uint32(t.pageBits), t.rows}
}

func dot(componentBits uint32, products []int32, query []int16, t *Table, rows []uint32) {
	table := t.describe()
	hostDot(componentBits, address(query), unsafe.Pointer(&table), address(rows), uint32(len(rows)), address(products))
}

func hammingTop(top []uint32, query, mask []byte, t *Table, filter Filter) int {
	var keys unsafe.Pointer
	var allow []byte
	if filter.Keys != nil {
		keys = unsafe.Pointer(new(filter.Keys.describe()))
	}
	if filter.Allow != nil {
		allow = filter.Allow.Bytes()
	}
	table := t.describe()
	return int(hostHammingTop(address(query), address(mask), unsafe.Pointer(&table), keys, filter.MaxKey,
		address(allow), uint32(len(allow)), uint32(len(top)), address(top)))
}

//go:wasmimport memrt_v1 sides
func hostSides(sides, table, limits, picks unsafe.Pointer, count uint32)

func fillSides(sides, t, limits *Table, picks []uint32) {
	tables := [...][4]uint32{sides.describe(), t.describe(), limits.describe()}
	hostSides(unsafe.Pointer(&tables[0]), unsafe.Pointer(&tables[1]), unsafe.Pointer(&tables[2]), address(picks), uint32(len(picks)))
}

//go:wasmimport memrt_v1 postings_top
func hostPostingsTop(parts unsafe.Pointer, partCount uint32, weights unsafe.Pointer, termCount uint32,
	spans, damping, allow unsafe.Pointer, allowBytes, limit uint32, top unsafe.Pointer) uint32

// describedParts is used again, since an allocation costs a query a page of memory.
var describedParts = make([][7]uint32, 0, 64)

func postingsTop(top []Scored, s *Search) int {
	describedParts = slices.Grow(describedParts[:0], len(s.Parts))
	for i := range s.Parts {
		p := &s.Parts[i]
		describedParts = append(describedParts, [7]uint32{
			uint32(p.FirstKey), uint32(p.FirstKey >> 32), uint32(len(p.Norms)), uint32(uintptr(address(p.Distances))),
			uint32(uintptr(address(p.Norms))), uint32(uintptr(address(p.Postings))), uint32(len(p.Postings)),
		})
	}
	var allow []byte
	if s.Allow != nil {
		allow = s.Allow.Bytes()
	}
	return int(hostPostingsTop(address(describedParts), uint32(len(s.Parts)), address(s.Weights), uint32(len(s.Weights)),
		address(s.Spans), unsafe.Pointer(s.Damping), address(allow), uint32(len(allow)), uint32(len(top)), address(top)))
}
