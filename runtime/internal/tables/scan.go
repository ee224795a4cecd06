package tables

import (
	"bytes"
	"encoding/binary"
	"slices"
)

// maxScanSteps bounds the rows that one call of Scan passes.
const maxScanSteps = 4096

// Scan is a range of one table's keys.
type Scan struct {
	Table int
	// From is the first key, and To the key after the last, or empty for no end.
	From, To []byte
	// Cursor is empty, or what the previous call returned.
	Cursor     []byte
	Descending bool
}

// A cursor names the last row that was passed: its key's length, its key, and its
// owner. It can only narrow the range, so a forged one reaches nothing new.
func newCursor(key, owner []byte) []byte {
	return slices.Concat(binary.AppendUvarint(nil, uint64(len(key))), key, owner)
}

// bounds returns the range that is left, among the stored keys that are a prefix
// and then a row's key. If withOwner is set, its owner follows.
func (s Scan) bounds(prefix []byte, withOwner bool) (lower, upper []byte, err error) {
	prefix = slices.Clip(append(prefix, byte(s.Table)))
	lower, upper = appendEscaped(prefix, s.From), after(prefix)
	if len(s.To) > 0 {
		upper = appendEscaped(prefix, s.To)
	}
	if len(s.Cursor) == 0 {
		return lower, upper, nil
	}
	keyBytes, n := binary.Uvarint(s.Cursor)
	if n <= 0 || keyBytes > uint64(len(s.Cursor)-n) {
		return nil, nil, ErrBadCursor
	}
	key, owner := s.Cursor[n:][:keyBytes], s.Cursor[n:][keyBytes:]
	last := appendEscaped(prefix, key)
	if withOwner {
		last = appendEscaped(last, owner)
	}
	if next := after(last); !s.Descending && bytes.Compare(next, lower) > 0 {
		lower = next
	}
	if s.Descending && bytes.Compare(last, upper) < 0 {
		upper = last
	}
	return lower, upper, nil
}

func inRange(key, lower, upper []byte) bool {
	return bytes.Compare(key, lower) >= 0 && bytes.Compare(key, upper) < 0
}
