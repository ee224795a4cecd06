// Package tables keeps the rows of every plugin's tables, for all tenants, in one
// ordered store on disk, with a version for each offset that wrote a row.
//
// The store is a cache of the event log. A crash takes it back to an earlier
// commit, and damage is mended by emptying it. docs/internals/tables.md has the design.
//
// It may import pebble and vfs, and knows nothing of plugins or the log.
package tables

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/memrt/memrt/runtime/internal/vfs"
)

// Config says where a store is.
type Config struct {
	FS vfs.FS
	// Dir is the store's alone. The caller keeps other processes out of it.
	Dir    string
	Logger *slog.Logger
}

// Store is safe for concurrent use, and so is a [Space].
type Store struct {
	dir    directory
	logger *slog.Logger
	rows   rowCache
	// discards counts the calls of Discard.
	discards atomic.Uint64

	// erasing is held by what drops or scrubs, and is taken before life.
	erasing sync.Mutex
	// owesScrub means that the scrub file is known to be on disk.
	owesScrub bool

	// life is shared by all that use the engine, and held alone to open or close it.
	life   sync.RWMutex
	engine *engine
	// served means that callers have seen the rows, so that only Discard may empty the store.
	served bool
	// refusal is why the engine may not open: it is damaged, or closed.
	refusal error

	mu      sync.Mutex
	tenants map[tenantID]map[spaceID]*state
	notes   []string
}

// New returns a store, which touches the disk only when it is first used.
func New(config Config) *Store {
	return &Store{
		dir:     directory{fs: config.FS, path: config.Dir},
		logger:  cmp.Or(config.Logger, slog.New(slog.DiscardHandler)),
		tenants: map[tenantID]map[spaceID]*state{},
	}
}

// use runs do with the engine, which it opens or creates if need be.
func (s *Store) use(do func(*engine) error) error {
	for {
		if ran, err := s.useOpen(do); ran {
			return err
		}
		if err := s.open(); err != nil {
			return err
		}
	}
}

// useExisting is use, but does nothing if there is no store on disk.
func (s *Store) useExisting(do func(*engine) error) error {
	if ran, err := s.useOpen(do); ran {
		return err
	}
	s.life.RLock()
	refusal, served := s.refusal, s.served
	s.life.RUnlock()
	if refusal != nil {
		return refusal
	}
	if names, err := s.dir.list(); err == nil && len(names) == 0 && !served {
		return nil
	}
	return s.use(do)
}

func (s *Store) useOpen(do func(*engine) error) (ran bool, err error) {
	s.life.RLock()
	defer s.life.RUnlock()
	e := s.engine
	if e == nil {
		return false, nil
	}
	err = e.guard(func() error { return do(e) })
	if err != nil && !isRefusal(err) {
		err = s.damaged(err)
	}
	return true, err
}

func (s *Store) damaged(cause error) error {
	return fmt.Errorf("%w in %s: %w", ErrDamaged, s.dir.path, cause)
}

func (s *Store) open() error {
	s.life.Lock()
	defer s.life.Unlock()
	return s.openLocked()
}

func (s *Store) openLocked() error {
	if s.engine != nil || s.refusal != nil {
		return s.refusal
	}
	names, err := s.dir.list()
	switch {
	case err != nil:
	case len(names) == 0 && !s.served:
		err = s.create()
	default:
		err = s.load()
		if err != nil && !s.served {
			err = s.replace(err)
		}
	}
	if err != nil {
		s.refusal = s.damaged(err)
	}
	s.served = true
	return s.refusal
}

func (s *Store) load() (err error) {
	if err := s.dir.checkFormat(); err != nil {
		return err
	}
	s.engine, err = openEngine(s.dir, false, s.onFailure)
	return err
}

func (s *Store) create() error {
	if err := vfs.MakeDir(s.dir.fs, s.dir.path); err != nil {
		return err
	}
	e, err := openEngine(s.dir, true, s.onFailure)
	if err != nil {
		return err
	}
	if err := vfs.Replace(s.dir.fs, s.dir.file(formatFile), []byte(format)); err != nil {
		return errors.Join(err, e.close())
	}
	s.engine = e
	return nil
}

// replace makes an empty store in place of one that would not open.
func (s *Store) replace(cause error) error {
	s.logger.Warn("the store of tables is damaged, and is rebuilt from the log", "dir", s.dir.path, "cause", cause)
	s.mu.Lock()
	s.notes = append(s.notes, fmt.Sprintf("the tables in %s were damaged, and are rebuilt from the log: %v", s.dir.path, cause))
	s.mu.Unlock()
	if err := s.dir.empty(); err != nil {
		return err
	}
	return s.create()
}

// onFailure closes a failed engine, which would go on trying its background work.
func (s *Store) onFailure() {
	go func() {
		s.life.Lock()
		defer s.life.Unlock()
		if s.engine != nil && s.engine.disk.failed() != nil {
			_ = s.closeEngine() // The next call returns it.
		}
	}()
}

// closeEngine flushes and closes the engine, if it is open. The caller holds life alone.
func (s *Store) closeEngine() error {
	e := s.engine
	if e == nil {
		return s.refusal
	}
	s.engine = nil
	flushed := e.guard(e.Flush)
	closed := e.close()
	if err := cmp.Or(flushed, e.disk.failed(), closed); err != nil {
		s.refusal = s.damaged(err)
	}
	return s.refusal
}

// Notes tells of the damage that opening found, for which it emptied the store.
func (s *Store) Notes() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.notes)
}

// Flush makes every commit so far durable.
func (s *Store) Flush() error {
	if ran, err := s.useOpen(func(e *engine) error { return e.Flush() }); ran {
		return err
	}
	s.life.RLock()
	defer s.life.RUnlock()
	return s.refusal
}

// Close flushes and closes the store.
func (s *Store) Close() error {
	s.life.Lock()
	defer s.life.Unlock()
	if errors.Is(s.refusal, ErrClosed) {
		return nil
	}
	err := s.closeEngine()
	s.refusal = ErrClosed
	return err
}

// Discard empties the store, to mend damage. Every [Space], [Batch] and [Reader]
// from before fails with [ErrDamaged] from then on.
func (s *Store) Discard() error { return s.empty(1) }

// DropAll drops every space, and removes the files now. A [Space] from before is empty.
func (s *Store) DropAll() error { return s.empty(0) }

func (s *Store) empty(discards uint64) error {
	s.erasing.Lock()
	defer s.erasing.Unlock()
	s.life.Lock()
	defer s.life.Unlock()
	if errors.Is(s.refusal, ErrClosed) {
		return ErrClosed
	}
	s.discards.Add(discards)
	if s.engine != nil {
		s.engine.disk.fail(ErrClosed) // Nothing more is worth writing.
		_ = s.closeEngine()
	}
	s.forgetStates()
	s.rows.clear()
	s.refusal, s.served, s.owesScrub = nil, false, false
	if err := s.dir.empty(); err != nil {
		s.refusal = s.damaged(err)
	}
	return s.refusal
}
