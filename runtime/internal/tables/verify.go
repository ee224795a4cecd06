package tables

import (
	"bytes"
	"context"
	"errors"
	"fmt"
)

// Verify reads every space, and returns what is wrong with the store. It does not
// create one. After a problem the store fails with [ErrDamaged].
func (s *Store) Verify(ctx context.Context) (problems []string, err error) {
	err = s.use(looking, func(e *engine) error {
		states, err := s.allStates(e)
		for _, st := range states {
			if err == nil {
				err = st.verify(ctx, e)
			}
		}
		return err
	})
	if errors.Is(err, ErrDamaged) {
		return append(s.Notes(), err.Error()), nil
	}
	return s.Notes(), err
}

// verify checks that the space's rows, owners and size agree.
func (st *state) verify(ctx context.Context, e *engine) error {
	st.writing.Lock()
	h := st.head.Load()
	it, err := e.within(st.id.prefix())
	st.writing.Unlock()
	if err != nil {
		return err
	}
	var name []byte
	var owned, rows, size, newest uint64
	for ok := it.First(); ok && ctx.Err() == nil; ok = it.Next() {
		switch key := it.Key(); key[kindBytes-1] {
		case kindOwned:
			owned++
		case kindRow:
			if !bytes.Equal(name, nameOf(key)) {
				name = append(name[:0], nameOf(key)...)
				rows++
			}
			size += logicalBytes(len(name), len(it.Value()))
			newest = max(newest, offsetOf(key))
		}
	}
	if err := errors.Join(it.Close(), ctx.Err()); err != nil {
		return err
	}
	if owned != rows || size != h.bytes || newest > h.Offset {
		return fmt.Errorf("a space of %s has %d rows of %d bytes up to offset %d, but lists %d of %d up to %d",
			st.module, rows, size, newest, owned, h.bytes, h.Offset)
	}
	return nil
}
