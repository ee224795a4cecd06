package tables_test

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/memrt/memrt/runtime/internal/tables"
	"github.com/memrt/memrt/runtime/internal/vfs"
)

// history is a model of one table's stream.
type history struct {
	// owned has each key's rows by owner.
	owned   map[string]map[string]tables.Change
	changes []tables.Change
}

func (h *history) write(owner string, change tables.Change) {
	key := string(change.Key)
	if h.owned[key] == nil {
		h.owned[key] = map[string]tables.Change{}
	}
	_, had := h.owned[key][owner]
	h.owned[key][owner] = change
	if change.Deleted {
		delete(h.owned[key], owner)
	}
	if had || !change.Deleted {
		held := h.held(key)
		held.Offset = change.Offset
		h.changes = append(h.changes, held)
	}
}

func (h *history) held(key string) tables.Change {
	held := tables.Change{Key: []byte(key), Deleted: true}
	for _, row := range h.owned[key] {
		if row.Offset > held.Offset {
			held = row
		}
	}
	return held
}

func (h *history) rows() (rows []tables.Change) {
	for _, key := range slices.Sorted(maps.Keys(h.owned)) {
		if row := h.held(key); !row.Deleted {
			rows = append(rows, row)
		}
	}
	return rows
}

func TestRowsAndChangesAgreeWithAModel(t *testing.T) {
	keys := []string{"", "a", "a\x00", "a\x00b", "ab", "b", "\xff"}
	for seed := range uint64(20) {
		random, store := rand.New(rand.NewPCG(seed, 5)), newStore(t, vfs.NewMem())
		space, model := store.Space("m", "t"), history{owned: map[string]map[string]tables.Change{}}
		rowsAt, offset := [][]tables.Change{nil}, uint64(0)
		for range 30 {
			b := space.Begin()
			for range 1 + random.IntN(8) {
				offset++
				owner, table := fmt.Sprint("owner", random.IntN(3)), random.IntN(3)
				change := tables.Change{Key: []byte(keys[random.IntN(len(keys))]), Offset: offset, Deleted: random.IntN(2) == 0}
				b.Event(offset, owner)
				if change.Deleted {
					b.Delete(table, change.Key)
				} else {
					change.Row = fmt.Append(nil, offset)
					b.Put(table, change.Key, change.Row)
				}
				if table == 1 {
					model.write(owner, change)
				}
				rowsAt = append(rowsAt, model.rows())
			}
			must(b.Commit(markAt(offset)))
			if random.IntN(10) == 0 {
				must(store.Flush())
			}
		}
		r := space.At(math.MaxUint64)
		for at := range offset + 1 {
			size := tables.PageSize{Rows: 1 + random.IntN(10), Bytes: 1 + random.IntN(40)}
			want := slices.DeleteFunc(slices.Clone(model.changes), func(c tables.Change) bool { return c.Offset <= at })
			if got := allChanges(r, at, size); fmt.Sprint(got) != fmt.Sprint(want) {
				t.Fatalf("seed %d: the changes after %d are\n%v, want\n%v", seed, at, got, want)
			}
			if got := allRows(r, at, size); fmt.Sprint(got) != fmt.Sprint(rowsAt[at]) {
				t.Fatalf("seed %d: the rows as of %d are\n%v, want\n%v", seed, at, got, rowsAt[at])
			}
		}
		r.Close()
	}
}

func allChanges(r *tables.Reader, after uint64, size tables.PageSize) (all []tables.Change) {
	for {
		changes, through, err := r.Changes(1, after, size)
		must(err)
		all, after = append(all, changes...), through
		if through == 0 {
			return all
		}
	}
}

func allRows(r *tables.Reader, offset uint64, size tables.PageSize) (all []tables.Change) {
	for from := []byte{}; from != nil; {
		rows, next, err := r.Rows(1, offset, from, size)
		must(err)
		all, from = append(all, rows...), next
	}
	return all
}

func TestChangesFromBeforeARedoAreRefusedAndNotEmpty(t *testing.T) {
	store := newStore(t, vfs.NewMem())
	space, size := store.Space("m", "t"), tables.PageSize{Rows: 10, Bytes: 100}
	must(put(space, 1, "ana", "a", "x"))
	must(put(space, 2, "bo", "b", "x"))
	must(space.Redo([]string{"ana"}).Commit(markAt(2)))
	must(put(space, 3, "bo", "b", "y"))
	r := space.At(math.MaxUint64)
	defer r.Close()
	if _, _, err := r.Changes(0, 1, size); !errors.Is(err, tables.ErrRedone) {
		t.Errorf("from before the redo: %v", err)
	}
	if changes, _, err := r.Changes(0, 2, size); len(changes) != 1 || err != nil {
		t.Errorf("from the redo: %v, %v", changes, err)
	}
	wantSound(t, store)
}
