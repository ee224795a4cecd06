package kernel

import (
	"fmt"
	"math/bits"
	"slices"
)

const (
	// maxHammingBytes keeps a distance within 16 bits.
	maxHammingBytes = 4096
	// maxTop bounds the host's own memory for one call.
	maxTop = 1 << 20
	// lookupFuel pays for testing one key, and keeping its row.
	lookupFuel = 32
)

// HammingCall holds the arguments of hamming_top. All but MaxKey, AllowBytes
// and Limit are addresses.
type HammingCall struct{ Query, Mask, Table, Keys, MaxKey, Allow, AllowBytes, Limit, Top uint64 }

// HammingTop writes the rows nearest to a query that pass a filter, and returns
// how many it wrote.
func (g Guest) HammingTop(call HammingCall) (int, error) {
	t, err := g.table(call.Table)
	switch {
	case err != nil:
		return 0, err
	case t.rowBytes%lanes != 0 || t.rowBytes > maxHammingBytes:
		return 0, fmt.Errorf("rows of %d bytes, which is no multiple of %d up to %d", t.rowBytes, lanes, maxHammingBytes)
	case call.Limit > maxTop:
		return 0, fmt.Errorf("a limit of %d, past the most of %d", call.Limit, maxTop)
	}
	var query, mask, top []byte
	err = g.resolve(span{&query, call.Query, t.rowBytes}, span{&mask, call.Mask, t.rowBytes}, span{&top, call.Top, 4 * call.Limit})
	if err != nil {
		return 0, err
	}
	f, err := g.filter(call, t.rows)
	if err != nil || call.Limit == 0 {
		return 0, err
	}
	g.Charge(blockRows + 16*t.rowBytes + 4*call.Limit)
	best := newNearest(int(call.Limit), int(8*t.rowBytes))
	distances := make([]uint16, blockRows)
	// Later rows come first, so a row that only equals the worst is never needed.
	for end := t.rows; end > 0; {
		first := max(t.pageStart(end-1), end-min(end, blockRows))
		keys, err := f.read(&first, end)
		if err != nil {
			return 0, err
		}
		g.chargeRows(end-first+lanes, t.rowBytes)
		rows := t.read(first, end-first)
		if rows == nil {
			return 0, errOutside
		}
		chosen.distances(distances[:end-first], query, mask, rows)
		g.Charge(lookupFuel * best.offer(distances[:end-first], first, keys, f))
		end = first
	}
	return best.write(top), nil
}

// nearest keeps the best rows so far. Distances are small numbers, so it counts
// them in place of keeping a heap.
type nearest struct {
	limit  int
	kept   []candidate
	counts []uint32 // by distance
	// A row must be nearer than bound. Of those kept, nearer are.
	bound  uint16
	nearer int
}

type candidate struct {
	row      uint32
	distance uint16
}

func newNearest(limit, maxDistance int) *nearest {
	return &nearest{
		limit: limit, kept: make([]candidate, 0, min(4*limit, 16*blockRows)),
		counts: make([]uint32, maxDistance+2), bound: uint16(maxDistance + 1),
	}
}

// offer takes the distances of the rows from first on. It tests the filter only
// for those that are near enough, and returns how many were.
func (n *nearest) offer(distances []uint16, first uint64, keys []byte, f *filter) (tested uint64) {
	for end := len(distances); end > 0; end -= 64 {
		start := max(0, end-64)
		for near := chosen.below(distances[start:end], n.bound); near != 0; tested++ {
			bit := bits.Len64(near) - 1
			near &^= 1 << bit
			if i := start + bit; (keys == nil || f.passes(le.Uint64(keys[8*i:]))) && distances[i] < n.bound {
				n.keep(candidate{uint32(first) + uint32(i), distances[i]})
			}
		}
	}
	return tested
}

func (n *nearest) keep(c candidate) {
	// Fewer than limit are nearer than bound, and at most limit are at it.
	if len(n.kept) == 4*n.limit {
		n.kept = slices.DeleteFunc(n.kept, func(c candidate) bool { return c.distance > n.bound })
	}
	n.kept = append(n.kept, c)
	n.counts[c.distance]++
	for n.nearer++; n.nearer >= n.limit; n.nearer -= int(n.counts[n.bound]) {
		n.bound--
	}
}

// write sorts by counting, which keeps later rows ahead of their equals.
func (n *nearest) write(top []byte) int {
	total := uint32(0)
	for distance, count := range n.counts[:n.bound+1] {
		n.counts[distance], total = total, total+count
	}
	for _, c := range n.kept {
		if place := n.counts[c.distance]; c.distance <= n.bound && int(place) < n.limit {
			le.PutUint32(top[4*place:], c.row)
			n.counts[c.distance]++
		}
	}
	return min(int(total), n.limit)
}

// filter passes the rows whose key is from 1 to maxKey and in the bitmap.
type filter struct {
	keys   *table // nil passes every row
	maxKey uint64
	allow  *bitmap // nil holds every key
}

func (g Guest) filter(call HammingCall, rows uint64) (*filter, error) {
	if call.Keys == 0 {
		return &filter{}, nil
	}
	keys, err := g.table(call.Keys)
	if err != nil {
		return nil, err
	}
	if keys.rowBytes != 8 || keys.rows != rows {
		return nil, fmt.Errorf("%d keys of %d bytes, not %d of 8", keys.rows, keys.rowBytes, rows)
	}
	allow, err := g.bitmap(call.Allow, call.AllowBytes)
	return &filter{&keys, call.MaxKey, allow}, err
}

// read returns the keys of the rows from first to end, or of as many of the
// last as share a page. It moves first to match. With no keys it returns nil.
func (f *filter) read(first *uint64, end uint64) ([]byte, error) {
	if f.keys == nil {
		return nil, nil
	}
	*first = max(*first, f.keys.pageStart(end-1))
	if keys := f.keys.read(*first, end-*first); keys != nil {
		return keys, nil
	}
	return nil, errOutside
}

func (f *filter) passes(key uint64) bool {
	return key-1 < f.maxKey && (f.allow == nil || f.allow.contains(key))
}
