package tables_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/memrt/memrt/runtime/internal/tables"
	"github.com/memrt/memrt/runtime/internal/vfs"
)

// A history has an event at each thousandth offset, which sets one of three keys.
const historyEnd = 8000

func historyAt(offset uint64) (rows []string) {
	for at := offset / 1000; at > 0 && len(rows) < 3; at-- {
		rows = append(rows, fmt.Sprint(at%3, "=", at*1000))
	}
	slices.Sort(rows)
	return rows
}

// foldHistory goes on from the head, and returns the last offset that it knows to be durable.
func foldHistory(store *tables.Store) (durable uint64, err error) {
	space := store.Space("module", "")
	head, err := space.Head()
	for offset := head.Offset + 1000; offset <= historyEnd && err == nil; offset += 1000 {
		err = put(space, offset, "", fmt.Sprint(offset/1000%3), fmt.Sprint(offset))
		if err == nil && offset%2000 == 0 {
			err = store.Flush()
			if err == nil {
				durable = offset
			}
		}
	}
	return durable, err
}

// checkHistory fails the test for a wrong row, and returns the head or the store's error.
func checkHistory(t *testing.T, store *tables.Store) (uint64, error) {
	t.Helper()
	space := store.Space("module", "")
	head, err := space.Head()
	if err != nil {
		return 0, err
	}
	for _, offset := range []uint64{head.Offset / 2, math.MaxUint64} {
		rows, err := rowsAt(space, offset)
		if err != nil {
			return 0, err
		}
		if want := historyAt(min(offset, head.Offset)); !slices.Equal(rows, want) {
			t.Fatalf("at %d of %d: got %q, want %q", offset, head.Offset, rows, want)
		}
	}
	return head.Offset, nil
}

// mend does as the runtime does, and wants the whole history in the end.
func mend(t *testing.T, store *tables.Store, failure error) {
	t.Helper()
	if failure != nil {
		if !errors.Is(failure, tables.ErrDamaged) {
			t.Fatalf("got %v, want ErrDamaged", failure)
		}
		must(store.Discard())
	}
	must1(foldHistory(store))
	if head := must1(checkHistory(t, store)); head != historyEnd {
		t.Fatalf("the head is at %d", head)
	}
	must(store.Close())
}

func TestACrashLeavesAWholeCommit(t *testing.T) {
	t.Parallel()
	for n := 1; ; n++ {
		fsys := vfs.NewMem()
		stopped := stopAfter(fsys, n)
		store := newStore(t, fsys)
		durable, _ := foldHistory(store)
		_ = store.Close()
		if !stopped() {
			return
		}
		store = newStore(t, fsys.Crash(uint64(n)))
		if head := must1(checkHistory(t, store)); head < durable {
			t.Fatalf("stopped at change %d, the head is at %d, but %d was flushed: %q", n, head, durable, store.Notes())
		}
		mend(t, store, nil)
	}
}

func TestEachCallMayFail(t *testing.T) {
	t.Parallel()
	base := vfs.NewMem()
	store := newStore(t, base)
	must1(foldHistory(store))
	must(store.Close())
	for n := 1; ; n++ {
		fsys := copyOf(base)
		var calls atomic.Int64
		fsys.Intercept(func(call vfs.Call) error {
			// It does not matter that a file which was only read fails to close.
			if call.Op != vfs.OpClose && calls.Add(1) == int64(n) {
				return vfs.ErrInjected
			}
			return nil
		})
		store := newStore(t, fsys)
		_, checked := checkHistory(t, store)
		_, rewound := store.Space("module", "").Rewind(5000)
		_, folded := foldHistory(store)
		scrubbed := store.Scrub(t.Context())
		_, checkedAgain := checkHistory(t, store)
		closed := store.Close()
		if calls.Load() < int64(n) {
			return
		}
		errs := []error{checked, rewound, folded, scrubbed, checkedAgain, closed}
		if slices.ContainsFunc(errs, func(err error) bool { return err != nil && !errors.Is(err, tables.ErrDamaged) }) ||
			errors.Join(errs...) == nil && store.Notes() == nil {
			t.Fatalf("after call %d failed: %q", n, errs)
		}
		store = newStore(t, fsys)
		must1(checkHistory(t, store))
		mend(t, store, nil)
	}
}

func TestAFullDiskIsReportedAndMended(t *testing.T) {
	t.Parallel()
	for _, capacity := range []int64{1, 100, 3200, 5000, 6000} {
		fsys := vfs.NewMem()
		fsys.SetCapacity(capacity)
		store := newStore(t, fsys)
		_, err := foldHistory(store)
		if !vfs.IsFull(err) {
			t.Fatalf("with room for %d bytes: got %v", capacity, err)
		}
		fsys.SetCapacity(0)
		mend(t, store, err)
	}
}

func TestDamagedFilesGiveNoWrongRowAndAreReported(t *testing.T) {
	t.Parallel()
	base, random := vfs.NewMem(), rand.New(rand.NewPCG(1, 0))
	store := newStore(t, base)
	must1(foldHistory(store))
	must(store.Close())
	for _, name := range must1(base.List(dir)) {
		path := filepath.Join(dir, name)
		content := must1(vfs.ReadFile(base, path))
		damages := map[string][]byte{"missing": nil}
		for i := range min(len(content), 60) {
			// An sstable's last bytes say how to read the rest.
			at, bit := len(content)-1-8-i/8, i%8
			if i >= 32 || at < 0 {
				at = random.IntN(len(content))
			}
			flipped := slices.Clone(content)
			flipped[at] ^= 1 << bit
			damages[fmt.Sprint("with bit ", bit, " of byte ", at, " flipped")] = flipped
			if i%20 == 0 {
				damages[fmt.Sprint("cut at ", at)] = content[:at]
			}
		}
		for damage, content := range damages {
			fsys := copyOf(base)
			must(fsys.Remove(path))
			if content != nil {
				must(vfs.Replace(fsys, path, content))
			}
			store := newStore(t, fsys)
			head, err := checkHistory(t, store)
			problems := must1(store.Verify(t.Context()))
			if (err != nil || head != historyEnd) && problems == nil {
				t.Fatalf("%s %s: the head is at %d, with %v, and no problem is reported", name, damage, head, err)
			}
			// Damage that no read met may still stop a write.
			_, rewound := store.Space("module", "").Rewind(5000)
			mend(t, store, errors.Join(rewound, store.Scrub(t.Context())))
		}
	}
}

func TestALaterFormatIsRebuilt(t *testing.T) {
	t.Parallel()
	fsys := vfs.NewMem()
	store := newStore(t, fsys)
	must1(foldHistory(store))
	must(store.Close())
	must(vfs.Replace(fsys, filepath.Join(dir, "FORMAT"), []byte("memrt tables 2\n")))
	store = newStore(t, fsys)
	if head := must1(checkHistory(t, store)); head != 0 || !strings.Contains(strings.Join(store.Notes(), ""), "memrt tables 2") {
		t.Errorf("the head is at %d, with the notes %q", head, store.Notes())
	}
	mend(t, store, nil)
}

// Pebble tries a failed compaction again for ever, while flushed files pile up.
func TestADamagedFileDoesNotStallWrites(t *testing.T) {
	t.Parallel()
	fsys := vfs.NewMem()
	store := newStore(t, fsys)
	space := store.Space("module", "")
	must(put(space, 1, "", "key", "row"))
	must(store.Flush())
	names := must1(fsys.List(dir))
	file := must1(fsys.Edit(filepath.Join(dir, names[slices.IndexFunc(names, func(name string) bool { return strings.HasSuffix(name, ".sst") })])))
	must1(file.WriteAt([]byte("damage"), 10))
	must(file.Close())
	var err error
	for offset := uint64(2); offset < 100 && err == nil; offset++ {
		err = errors.Join(put(space, offset, "", "key", "row"), store.Flush())
	}
	if err == nil {
		t.Fatal("no compaction met the damage")
	}
	mend(t, store, err)
}

func TestDiscardFailsWhatCameBefore(t *testing.T) {
	t.Parallel()
	store := newStore(t, vfs.NewMem())
	space := store.Space("module", "")
	must(put(space, 1, "", "key", "row"))
	batch, reader := space.Begin(), space.At(1)
	defer reader.Close()
	batch.Event(2, "")
	must(store.Discard())
	must(put(store.Space("module", ""), 1, "", "other", "row"))

	_, head := space.Head()
	_, _, get := batch.Get(0, []byte("key"))
	_, _, read := reader.Get(0, []byte("key"))
	_, fresh := rowsAt(space, 1)
	for i, err := range []error{head, get, read, fresh, batch.Commit(markAt(2)), space.Drop()} {
		if !errors.Is(err, tables.ErrDamaged) {
			t.Errorf("call %d: got %v", i, err)
		}
	}
}
