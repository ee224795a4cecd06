package tables_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/memrt/memrt/runtime/internal/tables"
	"github.com/memrt/memrt/runtime/internal/vfs"
)

// The secret's key is the last of the store's, so that it bounds files and the manifest names it.
const (
	secretOwner = "customer:zebulon"
	secretKey   = "~diagnosis"
	secretRow   = "a rare complaint"
	secretAt    = 5000
	headAt      = 9000
)

func foldWithSecret(store *tables.Store) (*tables.Space, error) {
	space := store.Space("module", "tenant-of-secrets")
	for offset := uint64(1000); offset <= headAt; offset += 1000 {
		owner, key, row := "customer:plain", fmt.Sprint("key", offset), "kept"
		if offset == secretAt {
			owner, key, row = secretOwner, secretKey, strings.Repeat(secretRow, 50)
		}
		if err := put(space, offset, owner, key, row); err != nil {
			return nil, err
		}
		if offset == secretAt {
			if err := store.Flush(); err != nil {
				return nil, err
			}
		}
	}
	return space, nil
}

// erasure is one way to drop the secret.
type erasure struct {
	name     string
	gone     []string
	keptRows int
	erase    func(*tables.Store, *tables.Space) error
}

var allSecrets = []string{secretOwner, secretKey, secretRow}

var erasures = []erasure{
	{"rewind", append(allSecrets, "header 5000", "header 6000"), 4, func(_ *tables.Store, space *tables.Space) error {
		_, err := space.Rewind(secretAt)
		return err
	}},
	{"redo", allSecrets, 8, func(_ *tables.Store, space *tables.Space) error {
		return space.Redo([]string{secretOwner}).Commit(markAt(headAt))
	}},
	{"redo with the same key", []string{secretRow}, 9, func(_ *tables.Store, space *tables.Space) error {
		b := space.Redo([]string{secretOwner})
		b.Event(secretAt, secretOwner)
		b.Put(0, []byte(secretKey), []byte("kept"))
		return b.Commit(markAt(headAt))
	}},
	{"drop", allSecrets, 0, func(_ *tables.Store, space *tables.Space) error { return space.Drop() }},
	{"drop modules", allSecrets, 0, func(store *tables.Store, _ *tables.Space) error {
		return store.DropModules(func(string) bool { return false })
	}},
}

func (e erasure) left(fsys vfs.FS) (found []string) {
	for _, text := range e.gone {
		for _, name := range holding(fsys, text) {
			found = append(found, text+" in "+name)
		}
	}
	return found
}

func TestScrubErasesWhatWasDropped(t *testing.T) {
	t.Parallel()
	for _, e := range erasures {
		for _, between := range []string{"nothing", "a close", "a crash"} {
			t.Run(e.name+", then "+between, func(t *testing.T) {
				fsys := vfs.NewMem()
				store := newStore(t, fsys)
				space := must1(foldWithSecret(store))
				// This leaves the secret at the bottom level, where one more file starts no compaction.
				other := store.Space("module", "other")
				must(errors.Join(put(other, 1, "", "", ""), other.Drop(), store.Scrub(t.Context())))
				must(e.erase(store, space))
				switch between {
				case "a close":
					must(store.Close())
					store = newStore(t, fsys)
				case "a crash":
					fsys = fsys.Crash(1)
					store = newStore(t, fsys)
				}
				if e.left(fsys.IfCrashed(0)) == nil {
					t.Fatal("the search finds nothing before the scrub")
				}
				must(store.Scrub(t.Context()))
				for seed := range uint64(4) {
					if left := append(e.left(fsys), e.left(fsys.IfCrashed(seed))...); left != nil {
						t.Fatalf("found %q", left)
					}
				}
				if names := holding(fsys, "tenant-of-secrets"); names != nil {
					t.Errorf("the tenant is named in %q", names)
				}
				if rows := must1(rowsAt(store.Space("module", "tenant-of-secrets"), math.MaxUint64)); len(rows) != e.keptRows {
					t.Errorf("got %q, want %d rows", rows, e.keptRows)
				}
				wantSound(t, store)
			})
		}
	}
}

// Pebble moves a file that overlaps no other to the bottom level as it is, with its tombstones.
func TestScrubErasesWhatWasNeverFlushed(t *testing.T) {
	t.Parallel()
	fsys := vfs.NewMem()
	store := newStore(t, fsys)
	space := store.Space("module", "")
	// Among so many rows, a few tombstones are not worth a compaction to pebble.
	for offset := range uint64(300) {
		must(put(space, 1+offset, "customer:plain", fmt.Sprint(offset), "kept"))
	}
	must(put(space, secretAt, secretOwner, secretKey, secretRow))
	must1(space.Rewind(secretAt))
	e := erasure{gone: allSecrets}
	if e.left(fsys) == nil {
		t.Fatal("the search finds no tombstone")
	}
	must(store.Scrub(t.Context()))
	if left := e.left(fsys); left != nil {
		t.Errorf("found %q", left)
	}
}

func TestScrubFinishesAfterACrashAtAnyCall(t *testing.T) {
	t.Parallel()
	for _, e := range []erasure{erasures[1], {"drop all", allSecrets, 0, func(store *tables.Store, _ *tables.Space) error { return store.Discard() }}} {
		base := vfs.NewMem()
		store := newStore(t, base)
		must1(foldWithSecret(store))
		must(store.Close())
		for n := 1; ; n++ {
			fsys := copyOf(base)
			stopped := stopAfter(fsys, n)
			store := newStore(t, fsys)
			erased := e.erase(store, store.Space("module", "tenant-of-secrets")) == nil
			_ = store.Scrub(t.Context())
			_ = store.Close()
			if !stopped() {
				break
			}
			fsys.Intercept(nil)
			// The process alone ends, or the power fails too.
			for _, fsys := range []*vfs.Mem{fsys.IfCrashed(uint64(n)), fsys} {
				store := newStore(t, fsys)
				if space := store.Space("module", "tenant-of-secrets"); !erased && len(must1(rowsAt(space, headAt))) > e.keptRows {
					must(e.erase(store, space))
				}
				must(store.Scrub(t.Context()))
				if left := e.left(fsys.IfCrashed(uint64(n))); left != nil {
					t.Fatalf("%s, stopped at change %d: found %q", e.name, n, left)
				}
				must(store.Close())
			}
		}
	}
}

// The dropped rows lie levels below their tombstones, and the same keys are written again at the same offsets.
func TestScrubErasesThroughEveryLevel(t *testing.T) {
	t.Parallel()
	const keys, lastMark = 40, 30 * 2048
	fsys, random := vfs.NewMem(), rand.NewChaCha8([32]byte{})
	store := newStore(t, fsys).Shrink()
	space := store.Space("module", "")
	commit := func(offset uint64, row string) {
		b, noise := space.Begin(), make([]byte, 300)
		b.Event(offset, "")
		for key := range keys {
			must1(random.Read(noise))
			b.Put(0, fmt.Append(nil, key), append(noise, row...))
		}
		must(errors.Join(b.Commit(markAt(offset)), store.Flush()))
	}
	for offset := uint64(2048); offset <= lastMark; offset += 2048 {
		commit(offset, "kept")
	}
	commit(lastMark+2048, secretRow)
	for offset := range uint64(30) {
		commit(lastMark+4096+offset, "later")
	}
	if holding(fsys, secretRow) == nil {
		t.Fatal("the search finds nothing before the rewind")
	}
	must1(space.Rewind(lastMark + 1))
	for offset := range uint64(8) {
		commit(lastMark+2048+offset, "kept")
	}
	must(store.Scrub(t.Context()))
	if names := holding(fsys, secretRow); names != nil {
		t.Errorf("found it in %q", names)
	}
	wantSound(t, store)
}

// stopAfter fails the nth change of the disk, and all that follow.
func stopAfter(fsys *vfs.Mem, n int) (stopped func() bool) {
	var changes atomic.Int64
	fsys.Intercept(func(call vfs.Call) error {
		if call.Op.Changes() && changes.Add(1) >= int64(n) {
			return vfs.ErrInjected
		}
		return nil
	})
	return func() bool { return changes.Load() >= int64(n) }
}

func TestScrubRewritesOnlyWhatIsNear(t *testing.T) {
	t.Parallel()
	fsys, random := vfs.NewMem(), rand.NewChaCha8([32]byte{})
	store := newStore(t, fsys).Shrink()
	row := make([]byte, 1<<10)
	for _, tenant := range []string{"a", "b", "c", "d", "e"} {
		b := store.Space("module", tenant).Begin()
		for i := range uint64(80) {
			must1(random.Read(row))
			b.Event(1+i, fmt.Sprint(tenant, "-owner-", i, "."))
			b.Put(0, fmt.Append(nil, i), row)
		}
		must(b.Commit(markAt(100)))
	}
	space := store.Space("module", "c")
	// The first scrub also does the compactions that the fold left.
	must(space.Redo([]string{"c-owner-7."}).Commit(markAt(100)))
	must(store.Scrub(t.Context()))
	before := must1(fsys.List(dir))

	fsys.Intercept(func(call vfs.Call) error {
		if !slices.Contains([]vfs.Op{vfs.OpList, vfs.OpOpen, vfs.OpSize, vfs.OpRead, vfs.OpClose}, call.Op) {
			t.Errorf("a scrub with nothing to do made the call %v", call)
		}
		return nil
	})
	must(store.Scrub(t.Context()))
	fsys.Intercept(nil)

	must(space.Redo([]string{"c-owner-50."}).Commit(markAt(100)))
	must(store.Scrub(t.Context()))
	after := must1(fsys.List(dir))
	sstables := slices.DeleteFunc(before, func(name string) bool { return !strings.HasSuffix(name, ".sst") })
	rewritten := slices.DeleteFunc(slices.Clone(sstables), func(name string) bool { return slices.Contains(after, name) })
	if len(rewritten) > len(sstables)/4 {
		t.Errorf("it rewrote %d of %d files", len(rewritten), len(sstables))
	}
}
