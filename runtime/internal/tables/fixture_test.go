package tables_test

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"testing"

	"github.com/memrt/memrt/runtime/internal/tables"
	"github.com/memrt/memrt/runtime/internal/tables/tablestest"
	"github.com/memrt/memrt/runtime/internal/vfs"
)

const dir = "/data/tables"

func must(err error) {
	if err != nil {
		panic(err)
	}
}

func must1[T any](value T, err error) T {
	must(err)
	return value
}

func newStore(t testing.TB, fsys vfs.FS) *tables.Store {
	store := tables.New(tables.Config{FS: fsys, Dir: dir})
	t.Cleanup(func() { _ = store.Close() })
	return store
}

func markAt(offset uint64) tables.Mark {
	return tables.Mark{Offset: offset, Header: fmt.Appendf(nil, "header %d", offset)}
}

// put commits one event that writes one row.
func put(space *tables.Space, offset uint64, owner, key, row string) error {
	b := space.Begin()
	b.Event(offset, owner)
	b.Put(0, []byte(key), []byte(row))
	return b.Commit(markAt(offset))
}

type scanner interface {
	Scan(scan tables.Scan, visit func(key, row []byte) bool) ([]byte, error)
}

// scanAll follows a scan's cursors, and returns each row as KEY=ROW.
func scanAll(s scanner, scan tables.Scan, pageRows int) (rows []string, err error) {
	for {
		scan.Cursor, err = s.Scan(scan, func(key, row []byte) bool {
			rows = append(rows, string(key)+"="+string(row))
			return len(rows)%pageRows != 0
		})
		if err != nil || len(scan.Cursor) == 0 {
			return rows, err
		}
	}
}

func rowsAt(space *tables.Space, offset uint64) ([]string, error) {
	r := space.At(offset)
	defer r.Close()
	return scanAll(r, tables.Scan{}, 1000)
}

func wantSound(t *testing.T, store *tables.Store) {
	t.Helper()
	if problems, err := store.Verify(t.Context()); len(problems) > 0 || err != nil {
		t.Fatalf("Verify found %q, %v", problems, err)
	}
}

// holding returns the files that hold a text. It searches one that a crash tore as it is.
func holding(fsys vfs.FS, text string) (names []string) {
	for _, name := range must1(fsys.List(dir)) {
		content, err := vfs.ReadFile(fsys, filepath.Join(dir, name))
		if errors.Is(err, fs.ErrNotExist) {
			return holding(fsys, text) // A compaction has just replaced it.
		}
		must(err)
		plain, err := tablestest.Decode(name, content)
		if err != nil {
			plain = content
		}
		if bytes.Contains(plain, []byte(text)) {
			names = append(names, name)
		}
	}
	return names
}

// copyOf returns a durable copy of a closed store's files.
func copyOf(fsys vfs.FS) *vfs.Mem {
	left := vfs.NewMem()
	must(vfs.MakeDir(left, dir))
	for _, name := range must1(fsys.List(dir)) {
		path := filepath.Join(dir, name)
		must(vfs.Replace(left, path, must1(vfs.ReadFile(fsys, path))))
	}
	return left
}
