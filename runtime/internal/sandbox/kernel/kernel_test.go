package kernel

import (
	"bytes"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	guestside "github.com/memrt/memrt/sdk/kernel"
)

// layout builds a guest's memory, with nothing aligned.
type layout struct {
	*rand.Rand
	memory []byte
	fuel   uint64
}

func newLayout(seed uint64) *layout { return &layout{Rand: rand.New(rand.NewPCG(seed, 1))} }

func (l *layout) guest() Guest {
	return Guest{Memory: l.memory, Charge: func(fuel uint64) { l.fuel += fuel }}
}

func (l *layout) put(data []byte) uint64 {
	l.memory = append(l.memory, make([]byte, 1+l.IntN(7))...)
	l.memory = append(l.memory, data...)
	return uint64(len(l.memory) - len(data))
}

// noise is random, or all of one extreme, which tests overflow and ties.
func (l *layout) noise(size int) []byte {
	data := bytes.Repeat([]byte{[]byte{0, 0x7f, 0x80, 0xff}[l.IntN(4)]}, size)
	if l.IntN(4) > 0 {
		for i := range data {
			data[i] = byte(l.Uint32())
		}
	}
	return data
}

func words(values ...uint32) (data []byte) {
	for _, value := range values {
		data = le.AppendUint32(data, value)
	}
	return data
}

// table lays out the same rows for the host and for the SDK's native code.
func (l *layout) table(rowBytes, rows int, row func() []byte) (uint64, *guestside.Table) {
	native, pageBits := guestside.NewTable(rowBytes), l.IntN(13)
	var pages, page []byte
	for i := range rows {
		data := row()
		copy(native.Append(), data)
		if page = append(page, data...); (i+1)%(1<<pageBits) == 0 || i+1 == rows {
			pages, page = le.AppendUint32(pages, uint32(l.put(page))), nil
		}
	}
	return l.put(words(uint32(l.put(pages)), uint32(rowBytes), uint32(pageBits), uint32(rows))), native
}

// onEveryPath checks that each set of loops leaves want at address, for equal fuel.
func (l *layout) onEveryPath(t *testing.T, seed, address uint64, want []byte, run func(Guest) error) {
	t.Helper()
	defer func(was loops) { chosen = was }(chosen)
	var fuel []uint64
	for _, chosen = range available() {
		got := l.memory[address:][:len(want)]
		clear(got)
		l.fuel = 0
		if err := run(l.guest()); err != nil || !bytes.Equal(got, want) {
			t.Fatalf("seed %d, %s: error %v\n got %.64x\nwant %.64x", seed, chosen.name, err, got, want)
		}
		fuel = append(fuel, l.fuel)
	}
	if slices.Min(fuel) != slices.Max(fuel) || fuel[0] < uint64(len(want)) {
		t.Fatalf("seed %d: %d bytes of results cost %v fuel", seed, len(want), fuel)
	}
}

func (l *layout) dotCall() (DotCall, []byte) {
	bits, dimension := 8+2*l.IntN(2), lanes*(1+l.IntN(1<<l.IntN(10)))
	address, table := l.table(dimension*bits/8, 1+l.IntN(20), func() []byte { return l.noise(dimension * bits / 8) })
	encoded, query := l.noise(2*dimension), make([]int16, dimension)
	for i := range query {
		query[i] = int16(le.Uint16(encoded[2*i:]))
	}
	rows := make([]uint32, l.IntN(30))
	for i := range rows {
		rows[i] = l.Uint32N(table.Len())
	}
	products := make([]int32, len(rows))
	if bits == 8 {
		guestside.Dot8(products, query, table, rows)
	} else {
		guestside.Dot10(products, query, table, rows)
	}
	var want []byte
	for _, product := range products {
		want = le.AppendUint32(want, uint32(product))
	}
	return DotCall{uint64(bits), l.put(encoded), address, l.put(words(rows...)), uint64(len(rows)), l.put(want)}, want
}

func TestDotIsTheSameOnEveryPath(t *testing.T) {
	for seed := range uint64(300) {
		l := newLayout(seed)
		call, want := l.dotCall()
		l.onEveryPath(t, seed, call.Products, want, func(g Guest) error { return g.Dot(call) })
	}
}

func (l *layout) sidesCall() (call SidesCall, someRow uint64, want []byte) {
	width, rows := lanes*(1+l.IntN(30)), 1+l.IntN(20)
	rowBytes, sideBytes := width+l.IntN(9), width/8+l.IntN(9)
	var table, limits, sides *guestside.Table
	call.Table, table = l.table(rowBytes, rows+l.IntN(3), func() []byte { return l.noise(rowBytes) })
	call.Limits, limits = l.table(width, 1+l.IntN(4), func() []byte { return l.noise(width) })
	call.Sides, sides = l.table(sideBytes, rows, func() []byte { return make([]byte, sideBytes) })
	picks := make([]uint32, 1+l.IntN(rows))
	for i := range picks {
		picks[i] = l.Uint32N(limits.Len())
	}
	guestside.Sides(sides, table, limits, picks)
	call.Picks, call.Count = l.put(words(picks...)), uint64(len(picks))
	laid, _ := l.guest().table(call.Sides)
	row := uint32(rows - 1 - l.IntN(len(picks)))
	page := uint64(le.Uint32(laid.pages[row>>laid.pageBits*4:]))
	return call, page + (uint64(row)-laid.pageStart(uint64(row)))*laid.rowBytes, sides.Row(row)[:width/8]
}

func TestSidesAreTheSameOnEveryPath(t *testing.T) {
	for seed := range uint64(300) {
		l := newLayout(seed)
		call, row, want := l.sidesCall()
		l.onEveryPath(t, seed, row, want, func(g Guest) error { return g.Sides(call) })
	}
}

type set struct{ *roaring64.Bitmap }

func (s set) Bytes() []byte {
	data, _ := s.ToBytes()
	return data
}

// keys returns a filter's keys, mostly rising, and a set with containers of every form.
func (l *layout) keys() (next func() []byte, allow set) {
	allow = set{roaring64.New()}
	base := uint64(l.IntN(2)) * (1<<32 - 100_000)
	for range l.IntN(8) {
		start := base + l.Uint64N(300_000)
		if l.IntN(2) == 0 {
			allow.AddRange(start, start+l.Uint64N(1<<l.IntN(17)))
			continue
		}
		for range 1 << l.IntN(15) {
			allow.Add(start + l.Uint64N(40_000))
		}
	}
	allow.RunOptimize()
	key := base
	return func() []byte {
		switch key += l.Uint64N(4); l.IntN(50) {
		case 0:
			return make([]byte, 8)
		case 1:
			key = base + l.Uint64N(300_000)
		}
		return le.AppendUint64(nil, key)
	}, allow
}

func (l *layout) hammingCall(maxRows int) (HammingCall, []byte) {
	rowBytes, rows := lanes*(1+l.IntN(9)), l.IntN(maxRows)
	if l.IntN(10) == 0 {
		rowBytes, rows = maxHammingBytes, l.IntN(12)
	}
	query, mask := l.noise(rowBytes), l.noise(rowBytes)
	call := HammingCall{Query: l.put(query), Mask: l.put(mask), Limit: l.Uint64N(1 << l.IntN(13))}
	var table *guestside.Table
	var filter guestside.Filter
	call.Table, table = l.table(rowBytes, rows, func() []byte { return l.noise(rowBytes) })
	if l.IntN(5) > 0 {
		next, allow := l.keys()
		call.Keys, filter.Keys = l.table(8, rows, next)
		call.MaxKey = []uint64{math.MaxUint64, 1 << 32, 150_000}[l.IntN(3)]
		if filter.MaxKey = call.MaxKey; l.IntN(5) > 0 {
			filter.Allow, call.Allow, call.AllowBytes = allow, l.put(allow.Bytes()), uint64(len(allow.Bytes()))
		}
	}
	call.Top = l.put(make([]byte, 4*call.Limit))
	return call, words(guestside.HammingTop(make([]uint32, call.Limit), query, mask, table, filter)...)
}

func TestHammingTopIsTheSameOnEveryPath(t *testing.T) {
	for seed := range uint64(300) {
		l := newLayout(seed)
		call, want := l.hammingCall(3000)
		l.onEveryPath(t, seed, call.Top, want, func(g Guest) error {
			count, err := g.HammingTop(call)
			if count != len(want)/4 {
				t.Errorf("seed %d: %d rows, want %d", seed, count, len(want)/4)
			}
			return err
		})
	}
}

// Each call gets one wrong argument, or one wrong word in a table or the bitmap.
// It may succeed or fail, but must not panic or write outside its result.
func TestWrongArgumentsAreContained(t *testing.T) {
	refused, outside := 0, 0
	for seed := range uint64(1500) {
		l := newLayout(seed)
		d, _ := l.dotCall()
		h, _ := l.hammingCall(40)
		wrong := []uint64{0, 1, 33, uint64(len(l.memory)) - 3, math.MaxUint32}[l.IntN(5)]
		arguments := []*uint64{
			&d.Bits, &d.Query, &d.Table, &d.Rows, &d.Count, &h.Query, &h.Mask, &h.Table, &h.Keys, &h.Allow, &h.AllowBytes, &h.Limit,
		}
		if l.IntN(2) == 0 {
			*arguments[l.IntN(len(arguments))] = wrong
		} else {
			at := []uint64{d.Table, h.Table, h.Keys, h.Allow + 8, uint64(le.Uint32(l.memory[h.Table:]))}[l.IntN(5)] + 4*l.Uint64N(4)
			copy(l.memory[min(at, uint64(len(l.memory))):], words(uint32(wrong)))
		}
		before := slices.Clone(l.memory)
		_, err := l.guest().HammingTop(h)
		if err = errors.Join(err, l.guest().Dot(d)); err != nil {
			refused++
		}
		if errors.Is(err, errOutside) {
			outside++
		}
		for _, result := range [][2]uint64{{d.Products, d.Count}, {h.Top, h.Limit}} {
			copy(before[result[0]:], l.memory[result[0]:min(result[0]+4*result[1], uint64(len(before)))])
		}
		if !bytes.Equal(before, l.memory) {
			t.Fatalf("seed %d: a kernel wrote outside its result", seed)
		}
	}
	if outside == 0 || refused == outside {
		t.Errorf("%d calls were refused, %d of them for an address", refused, outside)
	}
}

func TestWrongSidesAreRefusedWithoutPanic(t *testing.T) {
	refused := 0
	for seed := range uint64(500) {
		l := newLayout(seed)
		c, _, _ := l.sidesCall()
		wrong := []uint64{0, 1, 33, uint64(len(l.memory)) - 3, math.MaxUint32}[l.IntN(5)]
		if l.IntN(2) == 0 {
			*[]*uint64{&c.Sides, &c.Table, &c.Limits, &c.Picks, &c.Count}[l.IntN(5)] = wrong
		} else {
			at := []uint64{c.Sides, c.Table, c.Limits, c.Picks}[l.IntN(4)] + 4*l.Uint64N(4)
			copy(l.memory[min(at, uint64(len(l.memory))):], words(uint32(wrong)))
		}
		if l.guest().Sides(c) != nil {
			refused++
		}
	}
	if refused < 250 {
		t.Errorf("only %d calls were refused", refused)
	}
}

func BenchmarkDistances(b *testing.B) {
	l := newLayout(1)
	query, rows, distances := l.noise(48), l.noise(48*blockRows), make([]uint16, blockRows)
	for _, path := range available() {
		b.Run(path.name, func(b *testing.B) {
			b.SetBytes(int64(len(rows)))
			for b.Loop() {
				path.distances(distances, query, query, rows)
			}
		})
	}
}
