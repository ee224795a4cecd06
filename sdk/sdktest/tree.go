package sdktest

import (
	"cmp"
	"hash/maphash"
	"strings"
)

// place orders rows: by table, by key, and then by the entity that owns them.
type place struct {
	table      uint32
	key, owner string
}

func (p place) compare(q place) int {
	if p.table != q.table {
		return cmp.Compare(p.table, q.table)
	}
	return cmp.Or(strings.Compare(p.key, q.key), strings.Compare(p.owner, q.owner))
}

// tree is an ordered map of rows, as a treap. nil is the empty one.
type tree struct {
	at            place
	row           []byte
	priority      uint64
	before, after *tree
}

var prioritySeed = maphash.MakeSeed()

// set returns the tree with a row at a place, or with none if row is nil, and the row that was there.
func (t *tree) set(at place, row []byte) (_ *tree, old []byte) {
	before, found, after := t.split(at)
	if found != nil {
		old = found.row
	}
	if row != nil {
		before = join(before, &tree{at: at, row: row, priority: maphash.Comparable(prioritySeed, at)})
	}
	return join(before, after), old
}

func (t *tree) split(at place) (before, found, after *tree) {
	if t == nil {
		return nil, nil, nil
	}
	switch order := at.compare(t.at); {
	case order < 0:
		before, found, t.before = t.before.split(at)
		return before, found, t
	case order > 0:
		t.after, found, after = t.after.split(at)
		return t, found, after
	default:
		return t.before, t, t.after
	}
}

func join(before, after *tree) *tree {
	switch {
	case before == nil || after == nil:
		return cmp.Or(before, after)
	case before.priority > after.priority:
		before.after = join(before.after, after)
		return before
	default:
		after.before = join(before, after.before)
		return after
	}
}

// walk visits the rows with from <= place < to until visit returns false, and reports whether it never did.
func (t *tree) walk(from, to place, descending bool, visit func(*tree) bool) bool {
	switch {
	case t == nil:
		return true
	case t.at.compare(from) < 0:
		return t.after.walk(from, to, descending, visit)
	case t.at.compare(to) >= 0:
		return t.before.walk(from, to, descending, visit)
	}
	first, last := t.before, t.after
	if descending {
		first, last = last, first
	}
	return first.walk(from, to, descending, visit) && visit(t) && last.walk(from, to, descending, visit)
}
