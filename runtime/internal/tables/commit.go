package tables

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/cockroachdb/pebble/v2"
)

// Commit stores the writes and the mark together, and closes the batch. They are
// durable after the next flush.
func (b *Batch) Commit(mark Mark) error {
	defer b.Close()
	if err := b.check(); err != nil {
		return err
	}
	switch {
	case mark.Offset < b.head.Offset, b.redo != nil && mark.Offset != b.head.Offset:
		return fmt.Errorf("a mark at offset %d does not fit the tables' head at %d", mark.Offset, b.head.Offset)
	case len(b.writes) > 0 && mark.Offset < b.lastWritten():
		return fmt.Errorf("a mark at offset %d is before the event at %d", mark.Offset, b.lastWritten())
	}
	next := &head{Mark: mark.clone(), stored: true, bytes: b.head.bytes + b.bytes, generation: b.head.generation}
	if b.redo != nil {
		return b.commitRedo(next)
	}
	return b.use(writing, func(e *engine) error {
		e.awaitCompaction()
		b.state.writing.Lock()
		defer b.state.writing.Unlock()
		if b.state.head.Load() != b.head {
			return ErrStale
		}
		err := e.write(func(batch *pebble.Batch) error {
			rows := b.writtenRows()
			return errors.Join(b.state.save(batch, next), b.saveNames(batch, rows, next), b.saveRows(batch, rows, next))
		})
		if err != nil {
			return err
		}
		// The batches that are open go stale before the cache changes, and the next
		// ones begin after it has.
		b.state.dropping.Lock()
		defer b.state.dropping.Unlock()
		b.state.head.Store(next)
		b.space.store.rows.update(b.pending)
		return nil
	})
}

// writtenRows returns them in order, in which the memtable takes them fastest.
func (b *Batch) writtenRows() []*pendingRow {
	rows := slices.DeleteFunc(b.listed.all, func(row *pendingRow) bool { return row.newest == nil })
	slices.SortFunc(rows, func(a, b *pendingRow) int { return strings.Compare(a.name[kindBytes:], b.name[kindBytes:]) })
	return rows
}

// saveNames records which rows a commit wrote, for a rewind and for [Reader.Changes].
func (b *Batch) saveNames(batch *pebble.Batch, rows []*pendingRow, next *head) error {
	if len(rows) == 0 {
		return nil
	}
	var names []byte
	for _, row := range rows {
		names = append(names, row.name[kindBytes:]...)
	}
	return batch.Set(b.space.id.commitKey(next.Offset), names, nil)
}

// cutName returns the first of a commit's names, which lack their space and kind.
func cutName(names []byte) (name, rest []byte) {
	owner := 1 + escapedLen(names[1:])
	end := owner + escapedLen(names[owner:])
	return names[:end], names[end:]
}

func (b *Batch) saveRows(batch *pebble.Batch, rows []*pendingRow, next *head) error {
	var key []byte
	for _, row := range rows {
		if len(row.stored) > 0 {
			continue
		}
		b.name = append(b.name[:0], row.name...)
		key = appendOwnedKey(key[:0], b.name)
		if err := batch.Set(key, nil, nil); err != nil {
			return err
		}
	}
	for _, row := range rows {
		for w := row.newest; w != nil; w = w.older {
			key = appendAsOf(append(key[:0], row.name...), w.offset)
			key = binary.BigEndian.AppendUint32(key, next.generation)
			if err := batch.Set(key, w.value, nil); err != nil {
				return err
			}
		}
	}
	return nil
}
