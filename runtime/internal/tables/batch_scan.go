package tables

import (
	"bytes"
	"math"
	"slices"

	"github.com/cockroachdb/pebble/v2"
)

// listedRows is the rows that a batch has written. They are sorted only if it scans.
type listedRows struct {
	// all is in the order of first writes. The first len(sorted) of them are in sorted.
	all    []*pendingRow
	sorted []listedRow
}

type listedRow struct {
	owned []byte
	*pendingRow
}

func (l *listedRows) add(row *pendingRow) {
	if !row.listed {
		row.listed = true
		l.all = append(l.all, row)
	}
}

func (l *listedRows) search(owned []byte) int {
	at, _ := slices.BinarySearchFunc(l.sorted, owned, func(row listedRow, owned []byte) int {
		return bytes.Compare(row.owned, owned)
	})
	return at
}

// between returns the rows whose keys under their owners are in a range.
func (l *listedRows) between(lower, upper []byte) []listedRow {
	const fewRows = 256
	added := l.all[len(l.sorted):]
	for _, row := range added {
		listed, at := listedRow{appendOwnedKey(nil, []byte(row.name)), row}, len(l.sorted)
		if len(added) <= fewRows {
			at = l.search(listed.owned)
		}
		l.sorted = slices.Insert(l.sorted, at, listed)
	}
	if len(added) > fewRows {
		slices.SortFunc(l.sorted, func(a, b listedRow) int { return bytes.Compare(a.owned, b.owned) })
	}
	first := l.search(lower)
	return l.sorted[first:max(first, l.search(upper))]
}

// Scan is [Reader.Scan] over the owner's rows, with the batch's own writes.
func (b *Batch) Scan(scan Scan, visit func(key, row []byte) (more bool)) (cursor []byte, err error) {
	if err := b.checkEvent(); err != nil {
		return nil, err
	}
	prefix := append(b.space.id.kind(kindOwned), b.owner...)
	lower, upper, err := scan.bounds(prefix, false)
	if err != nil {
		return nil, err
	}
	b.err = b.use(reading, func(*engine) error {
		walk, err := b.walk(lower, upper, scan.Descending)
		if err != nil {
			return err
		}
		var key []byte
		for last := b.steps + maxScanSteps; walk.next(); {
			b.steps++
			value, err := b.valueAt(walk)
			if err != nil {
				return err
			}
			key = appendPlain(key[:0], walk.key[len(prefix)+1:])
			more := show(visit, key, value)
			if !more || b.steps == last {
				cursor = newCursor(key, nil)
				break
			}
		}
		return b.owned.Error()
	})
	return cursor, b.err
}

func (b *Batch) valueAt(walk *ownedWalk) ([]byte, error) {
	if walk.written != nil {
		return walk.written.value, nil
	}
	b.name = appendName(b.name[:0], walk.key)
	return b.value(b.name, math.MaxUint64)
}

// ownedWalk merges an owner's stored rows with those that a batch has written.
type ownedWalk struct {
	stored       *pebble.Iterator
	hasStored    bool
	pending      []listedRow
	lower, upper []byte
	descending   bool

	// key lists the current row under its owner. Written is nil if the row is only stored.
	key     []byte
	written *write
}

func (b *Batch) walk(lower, upper []byte, descending bool) (_ *ownedWalk, err error) {
	if b.owned == nil {
		b.owned, err = b.rows.Clone(pebble.CloneOptions{})
		if err != nil {
			return nil, err
		}
	}
	w := &ownedWalk{stored: b.owned, pending: b.listed.between(lower, upper), lower: lower, upper: upper, descending: descending}
	switch {
	case b.redo != nil:
	case descending:
		w.hasStored = w.stored.SeekLT(upper)
	default:
		w.hasStored = w.stored.SeekGE(lower)
	}
	return w, nil
}

func (w *ownedWalk) next() bool {
	w.hasStored = w.hasStored && inRange(w.stored.Key(), w.lower, w.upper)
	pending, hasPending := w.peek()
	// order is below zero if the stored row comes first.
	order := -1
	switch {
	case !w.hasStored && !hasPending:
		return false
	case !w.hasStored:
		order = 1
	case hasPending && w.descending:
		order = bytes.Compare(pending.owned, w.stored.Key())
	case hasPending:
		order = bytes.Compare(w.stored.Key(), pending.owned)
	}
	if order <= 0 {
		w.key, w.written = append(w.key[:0], w.stored.Key()...), nil
		if w.descending {
			w.hasStored = w.stored.Prev()
		} else {
			w.hasStored = w.stored.Next()
		}
	}
	if order >= 0 {
		w.key, w.written = append(w.key[:0], pending.owned...), pending.newest
		w.pop()
	}
	return true
}

// peek returns the next written row, and passes over those that were undone.
func (w *ownedWalk) peek() (row listedRow, ok bool) {
	for ; len(w.pending) > 0; w.pop() {
		row = w.pending[0]
		if w.descending {
			row = w.pending[len(w.pending)-1]
		}
		if row.newest != nil {
			return row, true
		}
	}
	return row, false
}

func (w *ownedWalk) pop() {
	if w.descending {
		w.pending = w.pending[:len(w.pending)-1]
	} else {
		w.pending = w.pending[1:]
	}
}
