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
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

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
	dir       directory
	fileBytes int64
	logger    *slog.Logger
	rows      rowCache
	// discards counts the calls of Discard.
	discards atomic.Uint64

	// erasing is held by what drops or scrubs, and is taken before life.
	erasing sync.Mutex
	// owesScrub means that the scrub file is known to be on disk.
	owesScrub bool

	// life is shared by all that use the engine, and held alone to open or close it.
	life   sync.RWMutex
	engine *engine
	// upkeep is pending while the engine is open.
	upkeep *time.Timer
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
		dir:       directory{fs: config.FS, path: config.Dir},
		fileBytes: defaultFileBytes,
		logger:    cmp.Or(config.Logger, slog.New(slog.DiscardHandler)),
		rows:      rowCache{maxBytes: rowCacheBytes},
		tenants:   map[tenantID]map[spaceID]*state{},
	}
}

// Notes tells of the damage that opening found, for which it emptied the store.
func (s *Store) Notes() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.notes)
}

// Flush makes every commit so far durable.
func (s *Store) Flush() error {
	_, err := s.useOpen(reading, (*engine).flush)
	return err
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
func (s *Store) Discard() error {
	s.erasing.Lock()
	defer s.erasing.Unlock()
	s.life.Lock()
	defer s.life.Unlock()
	if errors.Is(s.refusal, ErrClosed) {
		return ErrClosed
	}
	s.discards.Add(1)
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
