package tables_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/memrt/memrt/runtime/internal/tables"
	"github.com/memrt/memrt/runtime/internal/vfs"
)

// foldTotals reads and writes one random row for each event.
func foldTotals(space *tables.Space, events, keyCount int) (keys []string) {
	for i := range keyCount {
		keys = append(keys, fmt.Sprint("customer:", i))
	}
	random, b := rand.New(rand.NewPCG(1, 0)), space.Begin()
	var row []byte
	for offset := uint64(1); offset <= uint64(events); offset++ {
		key := pick(random, keys)
		b.Event(offset, key)
		old, _, err := b.Get(0, []byte(key))
		must(err)
		row = fmt.Appendf(row[:0], `{"cents":%d,"note":"the last of %d bytes"}`, random.Uint32(), len(old))
		b.Put(0, []byte(key), row)
		if offset%4096 == 0 {
			must(b.Commit(markAt(offset)))
			b = space.Begin()
		}
	}
	must(b.Commit(markAt(uint64(events))))
	return keys
}

func BenchmarkFold(b *testing.B) {
	for _, keys := range []int{10_000, 100_000, 1_000_000} {
		b.Run(fmt.Sprint(keys, " keys"), func(b *testing.B) {
			store := tables.New(tables.Config{FS: vfs.OS(), Dir: b.TempDir()})
			foldTotals(store.Space("module", ""), b.N, keys)
			must(store.Close())
		})
	}
}

func BenchmarkGet(b *testing.B) {
	const events = 200_000
	for _, keyCount := range []int{1, 10_000} {
		store := tables.New(tables.Config{FS: vfs.OS(), Dir: b.TempDir()})
		space := store.Space("module", "")
		keys := foldTotals(space, events, keyCount)
		for name, back := range map[string]uint64{"live": 1, "past": events} {
			b.Run(fmt.Sprint(keyCount, " keys, ", name), func(b *testing.B) {
				for b.Loop() {
					r := space.At(events - rand.Uint64N(back))
					_, _, err := r.Get(0, []byte(keys[rand.IntN(keyCount)]))
					must(err)
					r.Close()
				}
			})
		}
		must(store.Close())
	}
}

func BenchmarkOpen(b *testing.B) {
	config := tables.Config{FS: vfs.OS(), Dir: b.TempDir()}
	var offset uint64
	for _, name := range []string{"to write", "to read"} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				store := tables.New(config)
				space := store.Space("module", "")
				must1(rowsAt(space, offset))
				if name == "to write" {
					offset++
					must(put(space, offset, "", "key", "row"))
				}
				must(store.Close())
			}
		})
	}
}
