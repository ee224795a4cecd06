package tables

import (
	"bytes"
	"slices"
)

// Reader reads all owners' rows as of one offset. It is for one goroutine at a time.
type Reader struct {
	view
	offset uint64
	name   []byte
}

// At returns a reader of the rows as of an offset, or as of the head if that is
// lower. Nothing that happens later changes what it sees, but after a drop it may
// fail with [ErrStale]. It must be closed.
func (sp *Space) At(offset uint64) *Reader {
	r := &Reader{}
	r.open(sp)
	if r.err == nil {
		r.offset = min(offset, r.head.Offset)
	}
	return r
}

// Get returns the one row that has a key, or fails with [ErrSeveralOwners].
func (r *Reader) Get(table int, key []byte) (row []byte, found bool, err error) {
	err = r.use(reading, func(*engine) error {
		before := r.steps
		r.name = r.space.id.appendKey(r.name[:0], table, key)
		for ok := r.rows.SeekPrefixGE(r.name); ok; {
			r.steps++
			var value []byte
			value, ok = r.asOf(r.rows.SeekPrefixGE)
			if isRow(value) {
				if found {
					return ErrSeveralOwners
				}
				row, found = slices.Clone(value[1:]), true
			}
			ok = ok && r.nextRow(r.rows.SeekPrefixGE)
		}
		r.steps = max(r.steps, before+1)
		return r.rows.Error()
	})
	if err != nil {
		return nil, false, err
	}
	return row, found, nil
}

// asOf notes the row whose newest version the iterator is at, and returns its value
// as of the reader's offset, if it has one. It reports whether the iterator is still valid.
func (r *Reader) asOf(seek func([]byte) bool) (value []byte, ok bool) {
	r.name = append(r.name[:0], nameOf(r.rows.Key())...)
	if offsetOf(r.rows.Key()) > r.offset {
		return r.seekAsOf(seek)
	}
	return r.rows.Value(), true
}

func (r *Reader) seekAsOf(seek func([]byte) bool) (value []byte, ok bool) {
	r.seek = appendAsOf(append(r.seek[:0], r.name...), r.offset)
	ok = seek(r.seek)
	if ok && r.atRow() {
		value = r.rows.Value()
	}
	return value, ok
}

func (r *Reader) atRow() bool { return bytes.HasPrefix(r.rows.Key(), r.name) }

// nextRow moves past the noted row. Most have few versions, so it steps before it seeks.
func (r *Reader) nextRow(seek func([]byte) bool) bool {
	for range 2 {
		if !r.atRow() {
			return true
		}
		if !r.rows.Next() {
			return false
		}
	}
	return !r.atRow() || seek(after(r.name))
}

// Scan visits rows in the order of their keys, and then of their owners, until visit
// returns false or it has passed a bounded number. The cursor goes on after the last row
// visited, and is empty at the end. Visit must not keep its arguments, nor call the store.
// If Scan fails, the rows that it visited do not count.
func (r *Reader) Scan(scan Scan, visit func(key, row []byte) (more bool)) (cursor []byte, err error) {
	lower, upper, err := scan.bounds(r.space.id.kind(kindRow), true)
	if err != nil {
		return nil, err
	}
	err = r.use(reading, func(*engine) error {
		var ok bool
		if scan.Descending {
			ok = r.rows.SeekLT(upper)
		} else {
			ok = r.rows.SeekGE(lower)
		}
		var key []byte
		for last := r.steps + maxScanSteps; ok && inRange(r.rows.Key(), lower, upper); {
			r.steps++
			var value []byte
			if scan.Descending {
				r.name = append(r.name[:0], nameOf(r.rows.Key())...)
				value, _ = r.seekAsOf(r.rows.SeekGE)
			} else {
				value, ok = r.asOf(r.rows.SeekGE)
			}
			if err := r.rows.Error(); err != nil {
				return err
			}
			key = appendPlain(key[:0], r.name[kindBytes+1:])
			more := show(visit, key, value)
			if !more || r.steps == last {
				cursor = newCursor(key, appendPlain(nil, r.name[split(r.name):]))
				return nil
			}
			if scan.Descending {
				ok = r.rows.SeekLT(r.name)
			} else {
				ok = ok && r.nextRow(r.rows.SeekGE)
			}
		}
		return r.rows.Error()
	})
	return cursor, err
}
