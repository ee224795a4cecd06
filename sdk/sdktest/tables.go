package sdktest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/memrt/memrt/internal/bind"
	"github.com/memrt/memrt/sdk/abi"
)

// Row is one row of a table.
type Row struct {
	Key string
	// EntityID owns the row, and is empty unless the plugin keeps its rows per entity.
	EntityID string
	Value    json.RawMessage
}

// Rows returns all that a table holds, in the order of the keys.
func (p *Projection) Rows(table string) []Row {
	p.t.Helper()
	index := slices.IndexFunc(p.Manifest().Tables, func(t abi.Table) bool { return t.Name == table })
	if index < 0 {
		p.t.Fatalf("%s has no table %q", p.Manifest().Name, table)
	}
	var rows []Row
	p.tables.all.walk(place{table: uint32(index)}, place{table: uint32(index) + 1}, false, func(t *tree) bool {
		value, _ := p.binder.RowJSON(index, t.row) // Put has checked it.
		rows = append(rows, Row{t.at.key, t.at.owner, value})
		return true
	})
	return rows
}

// tables keeps a plugin's rows in memory, by the host's rules.
type tables struct {
	binder *bind.Binder
	all    *tree
	// byOwner holds each entity's rows a second time, for its handlers.
	byOwner map[string]*tree

	// These are of the call under way.
	rules bind.TableRules
	owner string
	undo  []func()
}

// stopped is the panic that ends a call, as a fault does in the sandbox.
type stopped struct{ error }

func stopAt(err error) {
	if err != nil {
		panic(stopped{err})
	}
}

// run serves the table calls of a handler for an event, or of a query if e is
// nil. Unless the call succeeds, it drops what that wrote.
func (t *tables) run(e *bind.Event, call func() error) (err error) {
	t.rules, t.owner, t.undo = bind.TableRules{Declared: t.binder.Manifest.Tables, InHandler: e != nil}, "", nil
	if t.seesOneEntity() {
		t.owner = e.EntityID
	}
	defer func() {
		cause := recover()
		if cause != nil || err != nil {
			for _, undo := range slices.Backward(t.undo) {
				undo()
			}
		}
		t.rules = bind.TableRules{}
		if fault, ok := cause.(stopped); ok {
			err = fault.error
		} else if cause != nil {
			panic(cause)
		}
	}()
	return call()
}

func (t *tables) seesOneEntity() bool { return t.rules.InHandler && t.binder.Manifest.PerEntity }

func (t *tables) visible() *tree {
	if t.seesOneEntity() {
		return t.byOwner[t.owner]
	}
	return t.all
}

// inCall returns the rules of the call under way.
func (t *tables) inCall() *bind.TableRules {
	if t.rules.Declared == nil {
		panic("a table is used outside a handler or a query: a test reads one with Projection.Rows")
	}
	return &t.rules
}

func (t *tables) Get(table uint32, key string) (row []byte, found bool) {
	stopAt(t.inCall().CheckRead(table, []byte(key)))
	t.visible().walk(place{table: table, key: key}, place{table: table, key: key + "\x00"}, false, func(held *tree) bool {
		if found {
			stopAt(t.rules.SeveralOwners(table))
		}
		row, found = held.row, true
		return true
	})
	return row, found
}

func (t *tables) Put(table uint32, key string, row []byte) {
	stopAt(t.inCall().CountWrite(table, []byte(key), row))
	if _, mismatch := t.binder.RowJSON(int(table), row); mismatch != nil {
		stopAt(fmt.Errorf("a row breaks the schema of the table %s: %w", t.rules.Declared[table].Name, mismatch))
	}
	t.write(place{table, key, t.owner}, bytes.Clone(row))
}

func (t *tables) Delete(table uint32, key string) {
	stopAt(t.inCall().CountWrite(table, []byte(key), nil))
	t.write(place{table, key, t.owner}, nil)
}

func (t *tables) write(at place, row []byte) {
	old := t.set(at, row)
	t.undo = append(t.undo, func() { t.set(at, old) })
}

func (t *tables) set(at place, row []byte) (old []byte) {
	t.all, old = t.all.set(at, row)
	if t.binder.Manifest.PerEntity {
		t.byOwner[at.owner], _ = t.byOwner[at.owner].set(at, row)
	}
	return old
}

func (t *tables) Scan(table uint32, request []byte) (page []byte) {
	var scan bind.Scan
	stopAt(t.inCall().ReadScan(&scan, table, request))
	from, to := place{table: table, key: string(scan.From)}, place{table: table, key: string(scan.To)}
	if len(scan.To) == 0 {
		to.table++
	}
	// A cursor is the place of the last row of the page before.
	if cursor := abi.NewReader(scan.Cursor); cursor.More() && scan.Descending {
		to = place{table, string(cursor.Bytes()), string(cursor.Bytes())}
	} else if cursor.More() {
		from = place{table, string(cursor.Bytes()), string(cursor.Bytes()) + "\x00"}
	}
	var next []byte
	t.visible().walk(from, to, scan.Descending, func(held *tree) bool {
		if !scan.Add([]byte(held.at.key), held.row) {
			next = abi.AppendBytes(abi.AppendBytes(nil, held.at.key), held.at.owner)
		}
		return next == nil
	})
	return scan.AppendPage(nil, next)
}
