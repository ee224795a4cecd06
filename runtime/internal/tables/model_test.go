package tables_test

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/memrt/memrt/runtime/internal/tables"
	"github.com/memrt/memrt/runtime/internal/vfs"
)

// version is one write. A model is all of a space's, in order.
type version struct {
	table      int
	key, owner string
	offset     uint64
	row        string
	deleted    bool
}

type model []version

// at returns the newest version of each of a table's rows, deleted or not, in a scan's order.
func (m model) at(table int, offset uint64, keep func(version) bool) []version {
	newest := map[[2]string]version{}
	for _, v := range m {
		if v.table == table && v.offset <= offset && keep(v) {
			newest[[2]string{v.key, v.owner}] = v
		}
	}
	return slices.SortedFunc(maps.Values(newest), func(a, b version) int {
		return cmp.Or(strings.Compare(a.key, b.key), strings.Compare(a.owner, b.owner))
	})
}

func live(versions []version) (rows []string) {
	for _, v := range versions {
		if !v.deleted {
			rows = append(rows, v.key+"="+v.row)
		}
	}
	return rows
}

// The keys and owners are prefixes of each other, and hold the bytes that the store's keys use as ends.
var (
	modelKeys   = []string{"", "\x00", "\x00\x01", "\x00\xff", "a", "a\x00", "a\x00\x01b", "ab", "\xff", "\xff\xff"}
	modelOwners = []string{"", "\x00", "x", "x\x00\x01", "xy", "\xff"}
)

// checker does random work on one space, and the same on a model.
type checker struct {
	*testing.T
	*rand.Rand
	tenant string
	space  *tables.Space
	model  model
	head   uint64
	// marks is every commit's offset.
	marks []uint64
	drops int
}

func pick[T any](r *rand.Rand, from []T) T { return from[r.IntN(len(from))] }

func (c *checker) randomScan() (tables.Scan, func(version) bool) {
	from, to := pick(c.Rand, modelKeys[:6]), pick(c.Rand, modelKeys)
	scan := tables.Scan{Table: c.IntN(2), From: []byte(from), To: []byte(to), Descending: c.IntN(2) == 0}
	return scan, func(v version) bool { return v.key >= from && (to == "" || v.key < to) }
}

func (c *checker) checkScan(s scanner, scan tables.Scan, want []version) {
	c.Helper()
	rows := live(want)
	if scan.Descending {
		slices.Reverse(rows)
	}
	got, err := scanAll(s, scan, 1+c.IntN(5))
	if err != nil || !slices.Equal(got, rows) {
		c.Fatalf("scan %+v: got %q, %v, want %q", scan, got, err, rows)
	}

	// A cursor from anywhere at all reaches only rows of the same scan.
	scan.Cursor = []byte(pick(c.Rand, []string{"\x00", "\x01", "\x02", "\x09", "\xff"}) + pick(c.Rand, modelKeys) + pick(c.Rand, modelOwners))
	got, err = scanAll(s, scan, 100)
	if !errors.Is(err, tables.ErrBadCursor) && (err != nil || !slices.Equal(got, rows[max(0, len(rows)-len(got)):])) {
		c.Fatalf("scan %+v: got %q, %v, which is not the end of %q", scan, got, err, rows)
	}
}

// event does one event's work, and returns the model after it.
func (c *checker) event(b *tables.Batch, m model, offset uint64, owner string) model {
	b.Event(offset, owner)
	before := len(m)
	for range c.IntN(5) {
		v := version{table: c.IntN(2), key: pick(c.Rand, modelKeys), owner: owner, offset: offset}
		old := live(m.at(v.table, offset, func(o version) bool { return o.key == v.key && o.owner == owner }))
		steps := b.Steps()
		switch c.IntN(5) {
		case 0:
			row, found, err := b.Get(v.table, []byte(v.key))
			if err != nil || found != (old != nil) || found && old[0] != v.key+"="+string(row) || b.Steps() != steps+1 {
				c.Fatalf("get %+v: got %q, %v, %v in %d steps, want %q", v, row, found, err, b.Steps()-steps, old)
			}
		case 1:
			b.Delete(v.table, []byte(v.key))
			if old != nil {
				v.deleted = true
				m = append(m, v)
			}
		case 2:
			scan, inRange := c.randomScan()
			want := m.at(scan.Table, offset, func(o version) bool { return o.owner == owner && inRange(o) })
			must1(scanAll(b, scan, 3))
			if b.Steps()-steps != uint64(len(want)) {
				c.Fatalf("scan %+v took %d steps over %+v", scan, b.Steps()-steps, want)
			}
			c.checkScan(b, scan, want)
		default:
			v.row = strings.Repeat(fmt.Sprint(c.IntN(1000)), pick(c.Rand, []int{0, 1, 1, 1, 1, 2, 2, 2000}))
			b.Put(v.table, []byte(v.key), []byte(v.row))
			m = append(m, v)
		}
	}
	if c.IntN(5) == 0 {
		b.Undo()
		return m[:before]
	}
	return m
}

func (c *checker) fold() {
	b := c.space.Begin()
	defer b.Close()
	m, offset := slices.Clone(c.model), c.head
	for range c.IntN(8) {
		offset += 1 + c.Uint64N(500)
		m = c.event(b, m, offset, pick(c.Rand, modelOwners))
	}
	if c.IntN(8) == 0 {
		return
	}
	offset += 1 + c.Uint64N(2)
	wantBytes := c.space.Bytes() + b.Bytes()
	must(b.Commit(markAt(offset)))
	c.model, c.head, c.marks = m, offset, append(c.marks, offset)
	if c.space.Bytes() != wantBytes {
		c.Fatalf("the space has %d bytes, want %d", c.space.Bytes(), wantBytes)
	}
}

func (c *checker) redo() {
	if c.head == 0 {
		return
	}
	owners := []string{pick(c.Rand, modelOwners), pick(c.Rand, modelOwners)}
	b := c.space.Redo(owners)
	c.drops++
	// The offsets are often the old ones, as in a real fold.
	var offsets []uint64
	for _, v := range c.model {
		if slices.Contains(owners, v.owner) && c.IntN(2) == 0 {
			offsets = append(offsets, v.offset)
		}
	}
	slices.Sort(offsets)
	m := slices.DeleteFunc(slices.Clone(c.model), func(v version) bool { return slices.Contains(owners, v.owner) })
	for _, offset := range slices.Compact(offsets) {
		m = c.event(b, m, offset, pick(c.Rand, owners))
	}
	must(b.Commit(markAt(c.head)))
	c.model, c.marks = m, []uint64{c.head}
}

func (c *checker) rewind(before uint64) {
	mark := must1(c.space.Rewind(before))
	c.drops++
	// It may go back further than the last commit below the offset, but not by much.
	const slack = 4096
	passed := slices.IndexFunc(c.marks, func(m uint64) bool { return m > mark.Offset && m+slack < before })
	if mark.Offset != 0 && (mark.Offset >= before || !slices.Contains(c.marks, mark.Offset)) || passed >= 0 {
		c.Fatalf("a rewind before %d went to %d, among %v", before, mark.Offset, c.marks)
	}
	c.head = mark.Offset
	c.model = slices.DeleteFunc(c.model, func(v version) bool { return v.offset > c.head })
	c.marks = slices.DeleteFunc(c.marks, func(m uint64) bool { return m > c.head })
}

// read opens a reader, and returns the check of what it sees.
func (c *checker) read() (check func()) {
	offset, m := pick(c.Rand, []uint64{math.MaxUint64, c.Uint64N(c.head + 1)}), slices.Clone(c.model)
	if len(m) > 0 && c.IntN(2) == 0 {
		offset = pick(c.Rand, m).offset - c.Uint64N(2)
	}
	r, drops := c.space.At(offset), c.drops
	return func() {
		defer r.Close()
		if _, _, err := r.Get(0, nil); errors.Is(err, tables.ErrStale) && c.drops > drops {
			return
		}
		for _, key := range modelKeys {
			want := live(m.at(0, offset, func(v version) bool { return v.key == key }))
			row, found, err := r.Get(0, []byte(key))
			if errors.Is(err, tables.ErrSeveralOwners) != (len(want) > 1) || len(want) <= 1 && (err != nil || found != (want != nil)) ||
				found && want[0] != key+"="+string(row) {
				c.Fatalf("get %q at %d: got %q, %v, %v, want %q", key, offset, row, found, err, want)
			}
		}
		scan, inRange := c.randomScan()
		c.checkScan(r, scan, m.at(scan.Table, offset, inRange))
	}
}

func (c *checker) checkAll(store *tables.Store) {
	c.read()()
	if head := must1(c.space.Head()); head.Offset != c.head || c.head > 0 && string(head.Header) != string(markAt(c.head).Header) {
		c.Fatalf("the head is %+v, want %d", head, c.head)
	}
	var got, want []string
	for owner, err := range c.space.Owners() {
		must(err)
		got = append(got, owner)
	}
	for _, v := range c.model {
		want = append(want, v.owner)
	}
	slices.Sort(want)
	if want = slices.Compact(want); !slices.Equal(got, want) {
		c.Fatalf("the owners are %q, want %q", got, want)
	}
	if spaces := must1(store.Spaces(c.tenant)); (len(spaces) == 1) != (c.head > 0) || len(spaces) == 1 && spaces[0].Bytes() != c.space.Bytes() {
		c.Fatalf("at %d the tenant has %d spaces, want one of %d bytes", c.head, len(spaces), c.space.Bytes())
	}
}

// The tombstone begins inside the key's prefix, where pebble looks only as far as the comparer says.
func TestAGetMissesWhatARedoDropped(t *testing.T) {
	t.Parallel()
	store := newStore(t, vfs.NewMem())
	space := store.Space("module", "")
	must(errors.Join(put(space, 1, "owner", "key", "row"), store.Flush(), space.Redo([]string{"owner"}).Commit(markAt(1))))
	r := space.At(1)
	defer r.Close()
	if row, found, err := r.Get(0, []byte("key")); found || err != nil {
		t.Errorf("got %q, %v", row, err)
	}
}

func TestRandomHistoriesAgreeWithAModel(t *testing.T) {
	t.Parallel()
	for seed := range uint64(12) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			fsys, random := vfs.NewMem(), rand.New(rand.NewPCG(seed, 0))
			store := newStore(t, fsys)
			if seed%2 == 1 {
				store.Shrink()
			}
			checkers := []*checker{{T: t, Rand: random, tenant: "a"}, {T: t, Rand: random, tenant: "b"}}
			for range 200 {
				c := pick(random, checkers)
				c.space = store.Space("module", c.tenant)
				checkEarlierReader := c.read()
				switch n := random.IntN(50); {
				case n < 2:
					c.redo()
				case n < 5:
					c.rewind(c.head + 10 - random.Uint64N(min(c.head+11, 9000)))
				case n < 6:
					must(store.Flush())
				default:
					c.fold()
				}
				checkEarlierReader()
				switch random.IntN(40) {
				case 0:
					must(store.Close())
					store = newStore(t, fsys)
					c.space = store.Space("module", c.tenant)
				case 1:
					checkEarlierReader = c.read()
					must(store.Scrub(t.Context()))
					checkEarlierReader()
				}
				c.checkAll(store)
			}
			wantSound(t, store)
		})
	}
}
