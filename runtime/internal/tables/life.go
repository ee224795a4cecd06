package tables

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/memrt/memrt/runtime/internal/vfs"
)

// upkeepInterval bounds the work that a crash loses, and how long an idle store holds memory.
const upkeepInterval = time.Minute

// need is what a call asks of the engine. Opening it to write costs several syncs,
// so a process that only reads never does.
type need int

const (
	// looking is reading, but is skipped if there is no store on disk.
	looking need = iota
	reading
	writing
)

// use runs do with the engine, which it opens or creates if need be.
func (s *Store) use(need need, do func(*engine) error) error {
	for {
		if done, err := s.useOpen(need, do); done {
			return err
		}
		if opened, err := s.open(need); !opened {
			return err
		}
	}
}

// useOpen reports false if the engine must be opened first.
func (s *Store) useOpen(need need, do func(*engine) error) (done bool, err error) {
	s.life.RLock()
	defer s.life.RUnlock()
	e := s.engine
	if e == nil || need == writing && !e.writable {
		return s.refusal != nil, s.refusal
	}
	e.used.Store(true)
	err = e.guard(func() error { return do(e) })
	if err != nil && e.disk.failed() != nil {
		err = s.damaged(e.disk.failed())
	}
	return true, err
}

func (s *Store) damaged(cause error) error {
	return fmt.Errorf("%w in %s: %w", ErrDamaged, s.dir.path, cause)
}

func (s *Store) open(need need) (opened bool, err error) {
	s.life.Lock()
	defer s.life.Unlock()
	err = s.openLocked(need)
	return s.engine != nil, err
}

func (s *Store) openLocked(need need) error {
	if s.engine != nil && (s.engine.writable || need != writing) {
		return nil
	}
	if err := s.closeEngine(); err != nil {
		return err
	}
	e, err := s.loadOrCreate(need)
	if err != nil {
		s.refusal = s.damaged(err)
	}
	if e != nil {
		s.engine, s.served = e, true
		s.upkeep = time.AfterFunc(upkeepInterval, func() { s.keepUp(e) })
		// A failed engine would go on trying its background work.
		context.AfterFunc(e.disk.health, func() { s.retire(e) })
	}
	return s.refusal
}

// loadOrCreate returns nil if there is no store, and none is needed.
func (s *Store) loadOrCreate(need need) (*engine, error) {
	if s.served {
		return s.load(need)
	}
	names, err := s.dir.list()
	if err != nil || len(names) == 0 && need == looking {
		return nil, err
	}
	if len(names) == 0 {
		return s.create()
	}
	e, err := s.load(need)
	if err == nil {
		return e, nil
	}
	s.logger.Warn("the store of tables is damaged, and is rebuilt from the log", "dir", s.dir.path, "cause", err)
	s.mu.Lock()
	s.notes = append(s.notes, fmt.Sprintf("the tables in %s were damaged, and are rebuilt from the log: %v", s.dir.path, err))
	s.mu.Unlock()
	if err := s.dir.empty(); err != nil {
		return nil, err
	}
	return s.create()
}

func (s *Store) load(need need) (*engine, error) {
	if err := s.dir.checkFormat(); err != nil {
		return nil, err
	}
	if err := s.dir.checkSeal(); err != nil {
		return nil, err
	}
	if need == writing {
		if err := s.dir.noteCrash(); err != nil {
			return nil, err
		}
	}
	return openEngine(s.dir, s.fileBytes, need, false)
}

func (s *Store) create() (*engine, error) {
	if err := vfs.MakeDir(s.dir.fs, s.dir.path); err != nil {
		return nil, err
	}
	e, err := openEngine(s.dir, s.fileBytes, writing, true)
	if err != nil {
		return nil, err
	}
	if err := s.dir.finishCreate(); err != nil {
		return nil, errors.Join(err, e.close())
	}
	return e, nil
}

// keepUp flushes an engine that is in use, and closes one that is not.
func (s *Store) keepUp(e *engine) {
	if e.idle() {
		s.retire(e)
		return
	}
	s.life.RLock()
	defer s.life.RUnlock()
	if s.engine == e {
		_ = e.guard(e.flush) // The next call returns the failure.
		s.upkeep.Reset(upkeepInterval)
	}
}

// retire closes an engine, unless it is closed already.
func (s *Store) retire(e *engine) {
	s.life.Lock()
	defer s.life.Unlock()
	if s.engine == e {
		_ = s.closeEngine() // The next call returns the failure.
		s.rows.clear()
	}
}

// closeEngine flushes and closes the engine, if it is open. The caller holds life alone.
func (s *Store) closeEngine() error {
	e := s.engine
	if e == nil {
		return s.refusal
	}
	s.engine = nil
	s.upkeep.Stop()
	flushed := e.guard(e.flush)
	closed := e.close()
	err := cmp.Or(flushed, e.disk.failed(), closed)
	if err == nil && e.writable {
		err = s.dir.writeSeal()
	}
	if err != nil {
		s.refusal = s.damaged(err)
	}
	return s.refusal
}
