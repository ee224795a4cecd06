package tables

import (
	"bytes"
	"errors"

	"github.com/cockroachdb/pebble/v2"
)

// view is what a batch and a reader share: a space as it was at one moment.
type view struct {
	space *Space
	state *state
	head  *head
	// err fails every later call.
	err   error
	steps uint64
	seek  []byte

	// The iterators are kept between calls, since a new one costs more than a seek.
	// The engine takes them away when it closes.
	engine *engine
	rows   *pebble.Iterator
	owned  *pebble.Iterator
}

func (v *view) open(space *Space) {
	v.space = space
	v.err = space.use(reading, func(e *engine) (err error) {
		v.state, err = space.store.stateOf(e, space.id, space.module)
		if err != nil {
			return err
		}
		v.state.dropping.RLock()
		defer v.state.dropping.RUnlock()
		v.head = v.state.head.Load()
		return v.acquire(e)
	})
}

func (v *view) acquire(e *engine) (err error) {
	v.rows, err = e.within(v.space.id.prefix())
	if err != nil {
		return err
	}
	v.engine = e
	e.mu.Lock()
	defer e.mu.Unlock()
	e.views[v] = struct{}{}
	return nil
}

// resume gets new iterators after the engine was closed and opened. Later commits
// do not change what was there, but a drop does.
func (v *view) resume(e *engine) error {
	v.state.dropping.RLock()
	defer v.state.dropping.RUnlock()
	if v.state.head.Load().generation != v.head.generation {
		return ErrStale
	}
	return v.acquire(e)
}

// use runs do with the iterators in place.
func (v *view) use(need need, do func(*engine) error) error {
	if v.err != nil {
		return v.err
	}
	return v.space.use(need, func(e *engine) error {
		if v.engine == nil {
			if err := v.resume(e); err != nil {
				return err
			}
		}
		return do(e)
	})
}

// show gives a value to the caller if it is a row. A panic there is not the store's.
func show(visit func(key, row []byte) bool, key, value []byte) (more bool) {
	if !isRow(value) {
		return true
	}
	defer func() {
		if cause := recover(); cause != nil {
			panic(callerPanic{cause})
		}
	}()
	return visit(key, value[1:])
}

// release closes the iterators. Their errors were seen when they were used.
func (v *view) release() {
	e := v.engine
	if e == nil {
		return
	}
	e.mu.Lock()
	delete(e.views, v)
	e.mu.Unlock()
	_ = v.rows.Close()
	if v.owned != nil {
		_ = v.owned.Close()
	}
	v.engine, v.rows, v.owned = nil, nil, nil
}

// Close releases what is held. It may be called again.
func (v *view) Close() {
	if errors.Is(v.err, ErrClosed) {
		return
	}
	v.err = ErrClosed
	v.space.store.life.RLock()
	defer v.space.store.life.RUnlock()
	v.release()
}

// Steps returns how many rows have been passed so far, with those that are deleted
// or not yet written. A row counts once, however many versions it has, and a get
// counts at least one. In a [Batch] it depends on the owners' own events alone.
func (v *view) Steps() uint64 { return v.steps }

// value returns the named row's value as of an offset, or nil if it has no version by
// then. The value is good until the iterator moves.
func (v *view) value(name []byte, offset uint64) ([]byte, error) {
	v.seek = appendAsOf(append(v.seek[:0], name...), offset)
	if v.rows.SeekPrefixGE(v.seek) && bytes.HasPrefix(v.rows.Key(), name) {
		return v.rows.ValueAndErr()
	}
	return nil, v.rows.Error()
}

func isRow(value []byte) bool { return len(value) > 0 && value[0] == valueRow }
