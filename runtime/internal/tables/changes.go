package tables

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"slices"
)

// Change is what a key came to hold at an offset. Where several owners have a row
// under one key, the key holds the row that was written last.
type Change struct {
	Key, Row []byte
	Offset   uint64
	Deleted  bool
}

// PageSize ends a page once it has passed so many rows, or holds so many bytes.
type PageSize struct{ Rows, Bytes int }

// page gathers changes.
type page struct {
	changes []Change
	// left is what it may still pass and hold.
	left PageSize
}

func (p *page) full() bool { return p.left.Rows <= 0 || p.left.Bytes <= 0 }

func (p *page) add(change Change) {
	p.changes = append(p.changes, change)
	p.left.Bytes -= len(change.Key) + len(change.Row)
}

// Rows returns a page of a table's rows as of an offset, one for each key, in the order of
// the keys from one of them on. Next is where the next page begins, or nil after the last.
func (r *Reader) Rows(table int, offset uint64, from []byte, size PageSize) (rows []Change, next []byte, err error) {
	p := page{left: size}
	err = r.use(reading, func(*engine) error {
		prefix := append(r.space.id.kind(kindRow), byte(table))
		for ok := r.rows.SeekGE(r.space.id.appendKey(nil, table, from)); ok && bytes.HasPrefix(r.rows.Key(), prefix); ok = r.rows.Valid() {
			key := appendPlain([]byte{}, r.rows.Key()[len(prefix):])
			if p.full() {
				next = key
				break
			}
			p.left.Rows--
			if row := r.held(key, min(offset, r.offset)); !row.Deleted {
				p.add(row)
			}
		}
		return r.rows.Error()
	})
	return p.changes, next, err
}

// held returns what a key holds as of an offset. It moves the iterator from the key's first version past its last.
func (r *Reader) held(key []byte, offset uint64) Change {
	held := Change{Key: key, Deleted: true}
	ofKey := slices.Clone(r.rows.Key()[:split(r.rows.Key())])
	for ok := true; ok && bytes.HasPrefix(r.rows.Key(), ofKey); ok = ok && r.nextRow(r.rows.SeekGE) {
		r.name = append(r.name[:0], nameOf(r.rows.Key())...)
		if offsetOf(r.rows.Key()) > offset {
			ok = r.rows.SeekGE(appendAsOf(slices.Clip(r.name), offset))
		}
		if ok && r.atRow() && isRow(r.rows.Value()) && offsetOf(r.rows.Key()) >= held.Offset {
			held = Change{Key: key, Row: slices.Clone(r.rows.Value()[1:]), Offset: offsetOf(r.rows.Key())}
		}
	}
	return held
}

// Changes returns a page of a table's changes after an offset, in the order of their offsets and
// then of their keys. The page is of whole commits. If more follow it ends at through, which is
// otherwise 0. It fails with [ErrRedone] if a [Space.Redo] has dropped the record of any.
func (r *Reader) Changes(table int, after uint64, size PageSize) (changes []Change, through uint64, err error) {
	p := page{left: size}
	err = r.use(reading, func(*engine) error {
		commits := r.space.id.kind(kindCommit)
		for after < r.offset && r.rows.SeekGE(r.space.id.commitKey(after+1)) && bytes.HasPrefix(r.rows.Key(), commits) {
			if p.full() {
				through = after
				break
			}
			end, names := min(binary.BigEndian.Uint64(r.rows.Key()[kindBytes:]), r.offset), slices.Clone(r.rows.Value())
			if len(names) == 0 {
				return cmp.Or(r.rows.Error(), ErrRedone)
			}
			if err := r.addCommit(&p, table, names, after, end); err != nil {
				return err
			}
			after = end
		}
		return r.rows.Error()
	})
	return p.changes, through, err
}

// addCommit adds the versions in (after, through] of those of a commit's rows that are in a table.
func (r *Reader) addCommit(p *page, table int, names []byte, after, through uint64) error {
	first, name := len(p.changes), r.space.id.kind(kindRow)
	for len(names) > 0 {
		var short []byte
		short, names = cutName(names)
		if short[0] != byte(table) {
			p.left.Rows--
			continue
		}
		key := appendPlain([]byte{}, short[1:])
		name = append(name[:kindBytes], short...)
		r.seek = appendAsOf(append(r.seek[:0], name...), through)
		for ok := r.rows.SeekPrefixGE(r.seek); ok && bytes.HasPrefix(r.rows.Key(), name) && offsetOf(r.rows.Key()) > after; ok = r.rows.Next() {
			change := Change{Key: key, Offset: offsetOf(r.rows.Key()), Deleted: !isRow(r.rows.Value())}
			if !change.Deleted {
				change.Row = slices.Clone(r.rows.Value()[1:])
			}
			p.left.Rows--
			p.add(change)
		}
		if err := r.rows.Error(); err != nil {
			return err
		}
	}
	added := p.changes[first:]
	slices.SortStableFunc(added, func(a, b Change) int { return cmp.Compare(a.Offset, b.Offset) })
	return r.fillDeleted(table, added)
}

// fillDeleted gives each key whose row was deleted the row that another owner still has under it, if any.
func (r *Reader) fillDeleted(table int, changes []Change) error {
	for i, change := range changes {
		if change.Deleted && r.rows.SeekGE(r.space.id.appendKey(nil, table, change.Key)) {
			held := r.held(change.Key, change.Offset)
			changes[i].Row, changes[i].Deleted = held.Row, held.Deleted
		}
		if err := r.rows.Error(); err != nil {
			return err
		}
	}
	return nil
}
