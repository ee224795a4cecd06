package kernel

import "math/bits"

// loops are the inner loops for one kind of CPU. Their callers have checked the
// sizes: a query is a positive multiple of lanes, and fits the rows.
type loops struct {
	name string
	// dot8 and dot10 take a query of little-endian int16. Their sums wrap, so
	// the order of adding does not matter.
	dot8, dot10 func(query, row []byte) int32
	distances   distanceLoop
	// below has a bit for each of up to 64 distances, set if it is below bound.
	below    func(distances []uint16, bound uint16) uint64
	prefetch func(row []byte)
	// sides takes a positive multiple of lanes for limits, which fits the others.
	sides func(to, row, limits []byte)
}

// distanceLoop counts the bits of mask in which each row differs from query.
type distanceLoop func(distances []uint16, query, mask, rows []byte)

var (
	portable = loops{"portable", dot8Portable, dot10Portable, distancesPortable, belowPortable, func([]byte) {}, sidesPortable}
	chosen   = available()[len(available())-1]
)

func dot8Portable(query, row []byte) (sum int32) {
	for i, component := range row {
		sum += int32(int16(le.Uint16(query[2*i:]))) * int32(int8(component))
	}
	return sum
}

func dot10Portable(query, row []byte) (sum int32) {
	for i, fine := range row[len(query)/2:] {
		q, upper := (*[8]byte)(query[8*i:]), (*[4]byte)(row[4*i:])
		sum += int32(int16(le.Uint16(q[0:])))*(int32(int8(upper[0]))<<2|int32(fine&3)) +
			int32(int16(le.Uint16(q[2:])))*(int32(int8(upper[1]))<<2|int32(fine>>2&3)) +
			int32(int16(le.Uint16(q[4:])))*(int32(int8(upper[2]))<<2|int32(fine>>4&3)) +
			int32(int16(le.Uint16(q[6:])))*(int32(int8(upper[3]))<<2|int32(fine>>6))
	}
	return sum
}

// distancesPortable goes a column at a time, to keep the query in registers.
func distancesPortable(distances []uint16, query, mask, rows []byte) {
	clear(distances)
	for column := 0; column < len(query); column += lanes {
		q0, q1 := le.Uint64(query[column:]), le.Uint64(query[column+8:])
		m0, m1 := le.Uint64(mask[column:]), le.Uint64(mask[column+8:])
		for i := range distances {
			row := (*[lanes]byte)(rows[i*len(query)+column:])
			distances[i] += uint16(bits.OnesCount64((le.Uint64(row[:])^q0)&m0) + bits.OnesCount64((le.Uint64(row[8:])^q1)&m1))
		}
	}
}

func belowPortable(distances []uint16, bound uint16) (near uint64) {
	for i := len(distances) - 1; i >= 0; i-- {
		near = near<<1 | (uint64(distances[i])-uint64(bound))>>63
	}
	return near
}
