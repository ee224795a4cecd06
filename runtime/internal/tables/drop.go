package tables

import (
	"bytes"
	"errors"
	"slices"

	"github.com/cockroachdb/pebble/v2"

	"github.com/memrt/memrt/runtime/internal/vfs"
)

// drop runs what drops versions, and makes it durable. A crash must not bring
// back what a later scrub is to erase. The caller holds erasing.
func (s *Store) drop(e *engine, do func() error) error {
	if !s.owesScrub {
		if err := vfs.Replace(s.dir.fs, s.dir.file(scrubFile), nil); err != nil {
			return err
		}
		s.owesScrub = true
	}
	if err := do(); err != nil {
		return err
	}
	return e.flush()
}

// alone runs do while nothing else changes the space or begins to read it.
func (s *Store) alone(st *state, do func(*head) error) error {
	st.writing.Lock()
	defer st.writing.Unlock()
	st.dropping.Lock()
	defer st.dropping.Unlock()
	defer s.rows.clear()
	return do(st.head.Load())
}

// Drop empties the space, durably.
func (sp *Space) Drop() error {
	_, err := sp.Rewind(0)
	return err
}

// DropModules drops, for all tenants, the spaces of the modules that are not to be
// kept. Keep must not call the store.
func (s *Store) DropModules(keep func(module string) bool) error {
	s.erasing.Lock()
	defer s.erasing.Unlock()
	var states []*state
	err := s.use(looking, func(e *engine) error {
		return e.each([]byte{areaCatalog}, func(key, entry []byte) error {
			if keep(moduleOf(entry)) {
				return nil
			}
			st, err := s.stateOf(e, spaceID(key[1:]), moduleOf(entry))
			states = append(states, st)
			return err
		})
	})
	if err != nil || len(states) == 0 {
		return err
	}
	return s.use(writing, func(e *engine) error {
		return s.drop(e, func() error {
			for _, st := range states {
				if err := s.alone(st, func(*head) error { return st.empty(e) }); err != nil {
					return err
				}
			}
			return nil
		})
	})
}

func (st *state) empty(e *engine) error {
	return st.change(e, &head{}, func(batch *pebble.Batch) error {
		return errors.Join(batch.Delete(st.id.catalogKey(), nil), deletePrefix(batch, st.id.prefix()))
	})
}

// change writes a batch that drops versions, and makes next the head, in a new generation.
func (st *state) change(e *engine, next *head, fill func(*pebble.Batch) error) error {
	next.generation = st.head.Load().generation + 1
	if err := e.write(fill); err != nil {
		return err
	}
	st.head.Store(next)
	return nil
}

func deletePrefix(batch *pebble.Batch, prefix []byte) error {
	return batch.DeleteRange(prefix, after(prefix), nil)
}

// Rewind durably goes back to the newest kept mark below an offset, and returns it.
// If there is none it empties the space, and returns the zero mark.
func (sp *Space) Rewind(before uint64) (mark Mark, err error) {
	s := sp.store
	s.erasing.Lock()
	defer s.erasing.Unlock()
	if h, err := sp.head(); err != nil || !h.stored || h.Offset < before {
		return h.clone(), err
	}
	err = sp.useState(writing, func(e *engine, st *state) error {
		return s.drop(e, func() error {
			return s.alone(st, func(*head) error {
				err := st.rewind(e, before)
				mark = st.head.Load().clone()
				return err
			})
		})
	})
	if err != nil {
		return Mark{}, err
	}
	return mark, nil
}

// rewind goes back a mark at a time. So memory is bounded, and a crash leaves a whole state.
func (st *state) rewind(e *engine, before uint64) (err error) {
	marks, err := e.within(st.id.kind(kindMark))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, marks.Close()) }()
	if !marks.First() || decodeMark(marks.Value()).Offset >= before {
		return errors.Join(marks.Error(), st.empty(e))
	}
	for marks.Last(); st.head.Load().Offset >= before; {
		if !marks.Prev() {
			return errMalformed
		}
		if err := st.stepBack(e, decodeMark(marks.Value())); err != nil {
			return err
		}
	}
	return nil
}

func (st *state) stepBack(e *engine, to Mark) (err error) {
	it, err := e.within(st.id.prefix())
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, it.Close()) }()
	from := st.head.Load()
	firstCommit, endOfCommits := st.id.commitKey(to.Offset+1), after(st.id.commitKey(from.Offset))
	names := map[string]bool{}
	for ok := it.SeekGE(firstCommit); ok && bytes.Compare(it.Key(), endOfCommits) < 0; ok = it.Next() {
		for rest := it.Value(); len(rest) > 0; {
			var name []byte
			name, rest = cutName(rest)
			names[string(name)] = true
		}
	}
	if err := it.Error(); err != nil {
		return err
	}
	next := &head{Mark: to, stored: true, bytes: from.bytes}
	return st.change(e, next, func(batch *pebble.Batch) error {
		for name := range names {
			if err := dropTail(batch, it, append(st.id.kind(kindRow), name...), next); err != nil {
				return err
			}
		}
		return errors.Join(
			batch.DeleteRange(firstCommit, endOfCommits, nil),
			deletePrefix(batch, st.id.markKey(from.Offset)),
			st.save(batch, next))
	})
}

// dropTail drops a row's versions past the next head, and takes their size from it.
func dropTail(batch *pebble.Batch, it *pebble.Iterator, name []byte, next *head) error {
	for ok := it.SeekPrefixGE(name); ok && bytes.HasPrefix(it.Key(), name); ok = it.Next() {
		if offsetOf(it.Key()) <= next.Offset {
			return nil
		}
		next.bytes -= logicalBytes(len(name), len(it.Value()))
		if err := batch.Delete(it.Key(), nil); err != nil {
			return err
		}
	}
	return errors.Join(it.Error(), batch.Delete(appendOwnedKey(nil, name), nil))
}

func (b *Batch) commitRedo(next *head) error {
	s, st := b.space.store, b.state
	s.erasing.Lock()
	defer s.erasing.Unlock()
	return b.use(writing, func(e *engine) error {
		return s.drop(e, func() error {
			return s.alone(st, func(current *head) error {
				if current != b.head {
					return ErrStale
				}
				return st.change(e, next, func(batch *pebble.Batch) error { return b.saveRedo(e, batch, next) })
			})
		})
	})
}

func (b *Batch) saveRedo(e *engine, batch *pebble.Batch, next *head) error {
	id := b.space.id
	for owner := range b.redo {
		err := e.each(id.owned(owner), func(owned, _ []byte) error {
			name := slices.Clip(appendName(nil, owned))
			for ok := b.rows.SeekPrefixGE(name); ok && bytes.HasPrefix(b.rows.Key(), name); ok = b.rows.Next() {
				next.bytes -= logicalBytes(len(name), len(b.rows.Value()))
			}
			return errors.Join(b.rows.Error(), deletePrefix(batch, name), batch.Delete(owned, nil))
		})
		if err != nil {
			return err
		}
	}
	// The commits name the owners and their keys. One that names nothing says that those up to it are gone.
	return errors.Join(
		deletePrefix(batch, id.kind(kindCommit)), deletePrefix(batch, id.kind(kindMark)), batch.Set(id.commitKey(next.Offset), nil, nil),
		b.state.save(batch, next), b.saveRows(batch, b.writtenRows(), next))
}
