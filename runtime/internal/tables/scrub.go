package tables

import (
	"context"
	"errors"
	"slices"

	"github.com/cockroachdb/pebble/v2"
)

// Scrub durably removes from the files all that was dropped, by this process or an
// earlier one, and all that a crash lost. If there is neither, it writes nothing.
func (s *Store) Scrub(ctx context.Context) error {
	s.erasing.Lock()
	defer s.erasing.Unlock()
	needed, err := s.needsScrub()
	if err != nil {
		return s.damaged(err)
	}
	if !needed {
		return nil
	}
	if err := s.use(writing, func(e *engine) error { return e.compactTombstones(ctx) }); err != nil {
		return err
	}
	s.life.Lock()
	defer s.life.Unlock()
	// The manifest names the first and last key of every file that there has been.
	// Opening writes a new one, and removes the files that are no longer in use.
	if err := s.closeEngine(); err != nil {
		return err
	}
	if err := s.openLocked(writing); err != nil {
		return err
	}
	if err := s.closeEngine(); err != nil {
		return err
	}
	s.owesScrub = false
	if err := s.dir.finishScrub(); err != nil {
		return s.damaged(err)
	}
	return nil
}

func (s *Store) needsScrub() (bool, error) {
	s.life.RLock()
	defer s.life.RUnlock()
	return s.dir.needsScrub(s.engine != nil && s.engine.writable)
}

// compactTombstones compacts files until none holds a tombstone. Only a drop writes
// one, and it lasts until all that it covers is gone. So they lead to the files to
// rewrite, and no list of erased keys is kept, which would itself have to be erased.
func (e *engine) compactTombstones(ctx context.Context) error {
	// A compaction that waits behind one which keeps failing would wait for ever.
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(e.disk.health, cancel)()
	for {
		if err := ctx.Err(); err != nil {
			return err
		}
		key, atBottom, err := e.findTombstones()
		if err != nil || key == nil {
			return err
		}
		end := append(slices.Clone(key), 0)
		if atBottom {
			err = e.touch(key)
		}
		if err := errors.Join(err, e.Compact(ctx, key, end, false)); err != nil {
			return err
		}
	}
}

// findTombstones returns the first key of the highest file that has tombstones, or nil.
func (e *engine) findTombstones() (key []byte, atBottom bool, err error) {
	levels, err := e.SSTables(pebble.WithProperties())
	for level, files := range levels {
		for _, file := range files {
			if file.Properties.NumDeletions > 0 {
				return slices.Clone(file.Smallest.UserKey), level == len(levels)-1, nil
			}
		}
	}
	return nil, false, err
}

// touch writes a key again as it is. Pebble may move a file to the bottom level with
// its tombstones, and rewrites it there only when something lands on it.
func (e *engine) touch(key []byte) error {
	e.writing.Lock()
	defer e.writing.Unlock()
	value, closer, err := e.Get(key)
	if errors.Is(err, pebble.ErrNotFound) {
		return e.Delete(key, pebble.NoSync)
	}
	if err != nil {
		return err
	}
	return errors.Join(e.Set(key, value, pebble.NoSync), closer.Close())
}
