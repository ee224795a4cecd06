package sdk

import (
	"encoding/binary"
	"fmt"
	"iter"
	"reflect"

	"github.com/memrt/memrt/sdk/abi"
)

// Table holds rows of type T by key, which the host keeps on disk. Handlers read
// and write it, and queries read it.
//
// A plugin with a table must keep all of its state in tables: its variables may go
// back to their first values after any event. If a handler returns an error or
// panics, the host drops what it wrote.
//
// A write in a query stops the plugin with a fault that names the cause. So does a
// key, a row or an event's writes past the limits in package [abi].
type Table[T any] struct {
	table
	// row is where reflection reads and writes, so that no call moves a T to the heap.
	row T
}

// table is the part of a Table that does not depend on the type of its rows.
type table struct {
	plugin *Plugin
	name   string
	index  uint32
	codec  *codec
	encode encoder
	target reflect.Value
	reader abi.Reader
	buffer []byte
}

// NewTable declares a table. T is declared like an event's fields, or is any
// other type that a field may have. A row keeps what JSON would: a time comes
// back in UTC, and a nil slice or map comes back empty unless it is tagged omitempty.
func NewTable[T any](p *Plugin, name string) *Table[T] {
	t := new(Table[T])
	t.declare(p, name, reflect.ValueOf(&t.row).Elem())
	return t
}

func (t *table) declare(p *Plugin, name string, target reflect.Value) {
	*t = table{plugin: p, name: name, index: uint32(len(p.manifest.Tables)), target: target}
	var err error
	if t.codec, err = codecFor(target.Type(), nil); err == nil {
		t.encode, err = encoderFor(target.Type())
	}
	if !p.refuse(fmt.Sprintf("NewTable(%q)", name), err) {
		p.manifest.Tables = append(p.manifest.Tables, abi.Table{Name: name, Row: t.codec.schema})
	}
}

// Get returns the row with a key, or the zero T and false. The row is a copy:
// a change to it is kept only by [Table.Put].
func (t *Table[T]) Get(key string) (row T, found bool) {
	data, found := t.plugin.tableHost.get(&t.table, key)
	if !found {
		return row, false
	}
	return t.decode(data), true
}

// Put stores a row under a key, in place of any that is there.
func (t *Table[T]) Put(key string, row T) {
	t.row = row
	data, err := t.encode(t.buffer[:0], t.target)
	t.check(err)
	t.buffer = data
	t.plugin.tableHost.put(&t.table, key, data)
}

// Delete removes the row with a key, if there is one.
func (t *Table[T]) Delete(key string) { t.plugin.tableHost.delete(&t.table, key) }

// All yields every key and row, in the order of the keys' bytes.
//
// A loop over this or any other scan may write the table. It may or may not then
// meet its own changes to the keys that it has yet to reach.
func (t *Table[T]) All() iter.Seq2[string, T] { return t.scan("", "", false) }

// Prefix yields the rows whose keys begin with prefix, in order.
func (t *Table[T]) Prefix(prefix string) iter.Seq2[string, T] {
	return t.scan(prefix, afterPrefix(prefix), false)
}

// PrefixDescending is [Table.Prefix] from the last key to the first.
func (t *Table[T]) PrefixDescending(prefix string) iter.Seq2[string, T] {
	return t.scan(prefix, afterPrefix(prefix), true)
}

// Range yields the rows with from <= key < to, in order. An empty to sets no end.
func (t *Table[T]) Range(from, to string) iter.Seq2[string, T] { return t.scan(from, to, false) }

// RangeDescending is [Table.Range] from the last key to the first.
func (t *Table[T]) RangeDescending(from, to string) iter.Seq2[string, T] {
	return t.scan(from, to, true)
}

func (t *Table[T]) scan(from, to string, descending bool) iter.Seq2[string, T] {
	return func(yield func(string, T) bool) {
		for key, data := range t.rows(from, to, descending) {
			if !yield(string(key), t.decode(data)) {
				return
			}
		}
	}
}

// A scan's first page is small, since many loops want only a row or two.
const (
	firstPageRows = 8
	pageGrowth    = 4
)

// rows yields keys and encoded rows, and asks the host for them a page at a time.
func (t *table) rows(from, to string, descending bool) iter.Seq2[[]byte, []byte] {
	return func(yield func(key, row []byte) bool) {
		if to != "" && from >= to {
			return
		}
		var order uint32
		if descending {
			order = 1
		}
		// The loop's body may use the table, so the page cannot lie in its buffer.
		var page, cursor []byte
		for limit := uint32(firstPageRows); ; limit = min(limit*pageGrowth, abi.MaxScanRows) {
			scan := binary.LittleEndian.AppendUint32(t.buffer[:0], limit)
			scan = binary.LittleEndian.AppendUint32(scan, order)
			t.buffer = abi.AppendBytes(abi.AppendBytes(abi.AppendBytes(scan, from), to), cursor)
			page = t.plugin.tableHost.scan(t, t.buffer, page)

			r := abi.NewReader(page)
			cursor = r.Bytes()
			for r.More() {
				if !yield(r.Bytes(), r.Bytes()) {
					return
				}
			}
			if len(cursor) == 0 {
				return
			}
		}
	}
}

// afterPrefix returns the least key above all that begin with prefix, or "" if there is none.
func afterPrefix(prefix string) string {
	for i := len(prefix) - 1; i >= 0; i-- {
		if prefix[i] != 0xff {
			return prefix[:i] + string([]byte{prefix[i] + 1})
		}
	}
	return ""
}

func (t *Table[T]) decode(data []byte) T {
	t.row, t.reader = *new(T), abi.NewReader(data)
	t.check(t.codec.read(&t.reader, t.target))
	return t.row
}

// check stops the plugin at a row that cannot be stored or read. The event is then a dead letter.
func (t *table) check(err error) {
	if err != nil {
		panic(fmt.Errorf("a row of the table %s: %w", t.name, err))
	}
}
