//go:build !wasip1

package kernel

import (
	"cmp"
	"encoding/binary"
	"math/bits"
	"slices"
)

func dot(componentBits uint32, products []int32, query []int16, t *Table, rows []uint32) {
	for n, number := range rows {
		row, sum := t.Row(number), int32(0)
		for i, q := range query {
			component := int32(int8(row[i]))
			if componentBits == 10 {
				component = component<<2 | int32(row[len(query)+i/4]>>(i%4*2)&3)
			}
			sum += int32(q) * component
		}
		products[n] = sum
	}
}

func hammingTop(top []uint32, query, mask []byte, t *Table, filter Filter) int {
	word := binary.LittleEndian.Uint64
	var ranked []uint64 // distance<<32 | ^row
	for number := range t.rows {
		if !filter.passes(number) {
			continue
		}
		row, distance := t.Row(number), 0
		for i := 0; i < len(row); i += 8 {
			distance += bits.OnesCount64((word(row[i:]) ^ word(query[i:])) & word(mask[i:]))
		}
		ranked = append(ranked, uint64(distance)<<32|uint64(^number))
	}
	slices.Sort(ranked)
	count := min(len(top), len(ranked))
	for i := range count {
		top[i] = ^uint32(ranked[i])
	}
	return count
}

func fillSides(sides, t, limits *Table, picks []uint32) {
	for n, pick := range picks {
		number := sides.rows - uint32(len(picks)-n)
		to, row := sides.Row(number), t.Row(number)
		clear(to[:limits.rowBytes/8])
		for i, limit := range limits.Row(pick) {
			to[i/8] |= byte(uint16(int16(int8(row[i]))-int16(int8(limit)))>>15) << (i % 8)
		}
	}
}

func (f Filter) passes(row uint32) bool {
	if f.Keys == nil {
		return true
	}
	key := binary.LittleEndian.Uint64(f.Keys.Row(row))
	return key != 0 && key <= f.MaxKey && (f.Allow == nil || f.Allow.Contains(key))
}

func postingsTop(top []Scored, s *Search) int {
	var found []Scored
	for i, p := range s.Parts {
		sums := make([]uint64, len(p.Norms))
		for term, weight := range s.Weights {
			span := s.Spans[term*len(s.Parts)+i]
			s.addList(sums, p.Norms, p.Postings[span.From:span.To], uint64(weight))
		}
		for document, sum := range sums {
			if key := p.FirstKey + uint64(p.Distances[document]); sum > 0 && (s.Allow == nil || s.Allow.Contains(key)) {
				found = append(found, Scored{key, sum})
			}
		}
	}
	slices.Reverse(found)
	slices.SortStableFunc(found, func(a, b Scored) int { return cmp.Compare(b.Score, a.Score) })
	return copy(top, found)
}

func (s *Search) addList(sums []uint64, norms, list []byte, weight uint64) {
	for document := uint32(0); len(list) > 0; document++ {
		skipped, repeats, rest := NextPosting(list)
		document, list = document+skipped, rest
		if int(document) >= len(sums) {
			return
		}
		frequency := (uint64(repeats) + 1) << ScoreBits
		saturation := frequency << ScoreBits / (frequency + min(s.Damping[norms[document]], MaxDamping))
		sums[document] += weight*saturation>>ScoreBits + 1
	}
}
