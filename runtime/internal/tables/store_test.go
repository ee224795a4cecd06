package tables_test

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/memrt/memrt/runtime/internal/tables"
	"github.com/memrt/memrt/runtime/internal/vfs"
)

func forbidChanges(t *testing.T, fsys *vfs.Mem) {
	fsys.Intercept(func(call vfs.Call) error {
		if call.Op.Changes() {
			t.Errorf("made the call %v", call)
		}
		return nil
	})
}

func TestLookingCreatesNoStore(t *testing.T) {
	t.Parallel()
	fsys := vfs.NewMem()
	forbidChanges(t, fsys)
	store := newStore(t, fsys)
	space := store.Space("module", "")
	if must1(store.Spaces("")) != nil || space.Bytes() != 0 || must1(space.Head()).Offset != 0 {
		t.Error("an empty store has something")
	}
	wantSound(t, store)
	must(errors.Join(space.Drop(), store.DropModules(nil), store.Scrub(t.Context()), store.Flush(), store.Close()))
}

func TestReadingChangesNoFile(t *testing.T) {
	t.Parallel()
	fsys := vfs.NewMem()
	store := newStore(t, fsys)
	must1(foldHistory(store))
	must(store.Close())
	forbidChanges(t, fsys)
	store = newStore(t, fsys)
	must1(checkHistory(t, store))
	must(store.Close())
}

func TestShortProcessesPileUpNoFiles(t *testing.T) {
	t.Parallel()
	fsys := vfs.NewMem()
	for i := range 150 {
		store := newStore(t, fsys)
		must(put(store.Space("module", fmt.Sprint(i)), 1, "", "key", "row"))
		must(store.Close())
		if names := must1(fsys.List(dir)); len(names) > 24 {
			t.Fatalf("after %d: %q", i, names)
		}
	}
}

func TestAStoreFlushesByItselfAndOpensAgainAfterIdling(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		fsys := vfs.NewMem()
		store := newStore(t, fsys)
		must(put(store.Space("module", ""), 1000, "", "1", "1000"))
		time.Sleep(90 * time.Second)
		if head := must1(checkHistory(t, newStore(t, fsys.IfCrashed(1)))); head != 1000 {
			t.Errorf("a crash goes back to %d", head)
		}
		time.Sleep(time.Hour)
		if !slices.Contains(must1(fsys.List(dir)), "SEAL") {
			t.Error("an idle store stays open")
		}
		mend(t, store, nil)
	})
}

func TestDropModulesKeepsTheOthers(t *testing.T) {
	t.Parallel()
	store := newStore(t, vfs.NewMem())
	for _, module := range []string{"new", "old", "other"} {
		must(put(store.Space(module, "a"), 1, "", "key", "row"))
		must(put(store.Space(module, "b"), 1, "", "key", "row"))
	}
	must(store.DropModules(func(module string) bool { return module != "old" }))
	for _, tenant := range []string{"a", "b"} {
		spaces := must1(store.Spaces(tenant))
		if len(spaces) != 2 || spaces[0].Module() != "new" || spaces[1].Module() != "other" || spaces[1].Bytes() != spaces[0].Bytes() {
			t.Errorf("%s has %+v", tenant, spaces)
		}
	}
}

func TestMisuseIsRefusedAndHarmsNothing(t *testing.T) {
	t.Parallel()
	store := newStore(t, vfs.NewMem())
	space := store.Space("module", "")
	must(put(space, 5, "", "key", "row"))
	second := space.Begin()
	must(put(space, 6, "", "key", "newer"))
	early, stranger := space.Begin(), space.Redo([]string{"a"})
	early.Event(9, "")
	early.Put(0, nil, nil)
	stranger.Event(1, "b")
	for i, err := range []error{
		second.Commit(markAt(7)), early.Commit(markAt(8)), stranger.Commit(markAt(6)), put(space, 6, "", "key", "again"),
		space.Begin().Commit(markAt(5)), space.Redo(nil).Commit(markAt(7)),
	} {
		if err == nil || errors.Is(err, tables.ErrDamaged) {
			t.Errorf("call %d: got %v", i, err)
		}
	}
	func() {
		reader := space.At(6)
		defer reader.Close()
		defer func() {
			if cause := recover(); cause != "out of fuel" {
				t.Errorf("the caller's panic became %v", cause)
			}
		}()
		must1(reader.Scan(tables.Scan{}, func(_, _ []byte) bool { panic("out of fuel") }))
	}()
	if rows := must1(rowsAt(space, 9)); !slices.Equal(rows, []string{"key=newer"}) {
		t.Errorf("got %q", rows)
	}
}

func TestAScanPassesABoundedNumberOfRows(t *testing.T) {
	t.Parallel()
	const rows = 5000
	space := newStore(t, vfs.NewMem()).Space("module", "")
	b := space.Begin()
	b.Event(1, "")
	for i := range rows {
		b.Put(0, fmt.Append(nil, i), nil)
	}
	b.Event(2, "")
	for i := range rows {
		b.Delete(0, fmt.Append(nil, i))
	}
	check := func(name string, s scanner, steps func() uint64) {
		for _, descending := range []bool{false, true} {
			before, scan := steps(), tables.Scan{Descending: descending}
			scan.Cursor = must1(s.Scan(scan, nil))
			first := steps() - before
			if must1(s.Scan(scan, nil)) != nil || first >= rows || steps()-before != rows {
				t.Errorf("%s: took %d steps, and %d in all", name, first, steps()-before)
			}
		}
	}
	check("written", b, b.Steps)
	must(b.Commit(markAt(2)))
	b = space.Begin()
	defer b.Close()
	b.Event(3, "")
	check("stored", b, b.Steps)
	for _, offset := range []uint64{0, 2} {
		r := space.At(offset)
		check(fmt.Sprint("as of ", offset), r, r.Steps)
		r.Close()
	}
}

func TestReadersSeeWholeCommitsWhileOthersWork(t *testing.T) {
	t.Parallel()
	store := newStore(t, vfs.NewMem())
	space := store.Space("module", "")
	var work sync.WaitGroup
	work.Go(func() {
		for offset := uint64(1); offset <= 500; offset++ {
			b := space.Begin()
			b.Event(offset, "")
			for _, key := range []string{"a", "b"} {
				row, _, err := b.Get(0, []byte(key))
				must(err)
				count, _ := strconv.Atoi(string(row))
				b.Put(0, []byte(key), fmt.Append(nil, count+1))
			}
			must(b.Commit(markAt(offset)))
		}
	})
	work.Go(func() {
		for range 10 {
			other := store.Space("module", "other")
			must(errors.Join(put(other, 1, "", "key", "row"), other.Drop(), store.Scrub(t.Context())))
		}
	})
	work.Go(func() {
		for range 500 {
			r := space.At(math.MaxUint64)
			if rows := must1(scanAll(r, tables.Scan{}, 1)); rows != nil && strings.TrimPrefix(rows[0], "a") != strings.TrimPrefix(rows[1], "b") {
				t.Errorf("got %q", rows)
			}
			r.Close()
		}
	})
	work.Wait()
	if rows := must1(rowsAt(space, 500)); !slices.Equal(rows, []string{"a=500", "b=500"}) {
		t.Errorf("got %q", rows)
	}
}
