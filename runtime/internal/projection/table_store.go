package projection

import (
	"crypto/rand"
	"errors"
	"fmt"
	"path/filepath"
	"sync"
	"sync/atomic"
	"syscall"

	"github.com/memrt/memrt/runtime/internal/tables"
	"github.com/memrt/memrt/runtime/internal/vfs"
)

const (
	// tablesDir lies in the engine's directory.
	tablesDir = "tables"
	// editionFile lies in a module's directory, and ends the name that its rows go by. A rebuild changes it.
	editionFile = "edition"
)

// errReopen means that a fold's rows have been changed or lost under it, and a new fold must take its place.
var errReopen = errors.New("its tables are being folded again")

// tableStore is the store of all tables, and who is using it.
type tableStore struct {
	*tables.Store
	// spare is in memory, for small tables while the disk is full.
	spare *tables.Store
	// untidy means that it may have rows to sweep. Without that, a command that needs no table need not open it.
	untidy atomic.Bool

	mu sync.Mutex
	// names has the name under which each plugin in use keeps its rows. Two that
	// have the same module, as in a rebuild, have different names.
	names map[*Plugin]string
	// turns has a channel for each space that is being changed, which is then closed.
	turns map[[2]string]chan struct{}
	// discards counts the times that the store was emptied, and cause is why it last was.
	discards int
	cause    error
}

func newTableStore(c *Config) *tableStore {
	return &tableStore{
		Store: tables.New(tables.Config{FS: c.TablesFS, Dir: filepath.Join(c.Dir, tablesDir), Logger: c.Logger}),
		spare: tables.New(tables.Config{FS: vfs.NewMem(), Dir: "/" + tablesDir}),
		names: map[*Plugin]string{}, turns: map[[2]string]chan struct{}{},
	}
}

// storedName returns the name of the rows that a module had last.
func (e *Engine) storedName(plugin *Plugin) string {
	edition, _ := vfs.ReadFile(e.FS, filepath.Join(e.pluginDir(plugin), editionFile)) // The first edition has no file.
	return editionName(plugin, string(edition))
}

func editionName(plugin *Plugin, edition string) string {
	return plugin.Name() + "." + plugin.Hash + edition
}

// rowsName returns the name of a plugin's rows, which no other plugin in use has.
func (e *Engine) rowsName(plugin *Plugin) (string, error) {
	s := e.tables
	s.mu.Lock()
	defer s.mu.Unlock()
	if name, named := s.names[plugin]; named {
		return name, nil
	}
	name, taken := e.storedName(plugin), plugin.transient.Load()
	for _, other := range s.names {
		taken = taken || other == name
	}
	if taken {
		edition := rand.Text()
		name = editionName(plugin, edition)
		if err := e.beginEdition(plugin, edition); err != nil {
			return "", fmt.Errorf("begin new tables: %w", err)
		}
	}
	s.names[plugin] = name
	return name, nil
}

// holdStoredRows names a plugin's rows as they are stored, if it has no name for them yet.
func (e *Engine) holdStoredRows(plugin *Plugin) {
	e.tables.mu.Lock()
	defer e.tables.mu.Unlock()
	if _, named := e.tables.names[plugin]; !named {
		e.tables.names[plugin] = e.storedName(plugin)
	}
}

func (e *Engine) beginEdition(plugin *Plugin, edition string) error {
	if plugin.transient.Load() {
		return nil
	}
	dir := e.pluginDir(plugin)
	if err := errors.Join(vfs.MakeDir(e.TablesFS, dir), e.dropFiles(plugin)); err != nil {
		return err
	}
	return vfs.Replace(e.TablesFS, filepath.Join(dir, editionFile), []byte(edition))
}

// releaseRows frees a retired plugin's name, and drops its rows if nothing will find them again.
func (e *Engine) releaseRows(plugin *Plugin) error {
	if plugin.hasTables() {
		e.tables.untidy.Store(true)
	}
	e.tables.mu.Lock()
	name, named := e.tables.names[plugin]
	delete(e.tables.names, plugin)
	e.tables.mu.Unlock()
	if !named || name == e.storedName(plugin) {
		return nil
	}
	return e.tables.DropModules(func(module string) bool { return module != name })
}

// sweepRows drops the rows of every module but those of these plugins, and of any that is in use.
func (e *Engine) sweepRows(keep []*Plugin) error {
	if !e.tables.untidy.Swap(false) {
		return nil
	}
	e.tables.mu.Lock()
	defer e.tables.mu.Unlock()
	kept := map[string]bool{}
	for _, name := range e.tables.names {
		kept[name] = true
	}
	for _, plugin := range keep {
		if plugin.hasTables() {
			kept[e.storedName(plugin)] = true
		}
	}
	return e.tables.DropModules(func(module string) bool { return kept[module] })
}

// lock gives the caller the turn to change a space.
func (s *tableStore) lock(space *tables.Space, tenant string) (unlock func()) {
	id, done := [2]string{space.Module(), tenant}, make(chan struct{})
	s.mu.Lock()
	defer s.mu.Unlock()
	for s.turns[id] != nil {
		turn := s.turns[id]
		s.mu.Unlock()
		<-turn
		s.mu.Lock()
	}
	s.turns[id] = done
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.turns, id)
		close(done)
	}
}

// life tells the store's present content from what it held before it was last emptied.
func (s *tableStore) life() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.discards
}

// GiveUpTables empties the table store, whose room the log needs.
func (e *Engine) GiveUpTables() error {
	if names, _ := e.FS.List(filepath.Join(e.Dir, tablesDir)); len(names) == 0 { // One that cannot be read cannot be emptied.
		return nil
	}
	return e.discardTables(e.tables.life(), fmt.Errorf("the log needed its room: %w", syscall.ENOSPC))
}

// DropTables frees the room of the table store in a directory that no engine is using.
func DropTables(fsys vfs.FS, dir string) error {
	store := tables.New(tables.Config{FS: fsys, Dir: filepath.Join(dir, tablesDir)})
	return errors.Join(store.Discard(), store.Close())
}

// filledDisk reports whether the store was last emptied for lack of room.
func (s *tableStore) filledDisk() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return vfs.IsFull(s.cause)
}

// discardTables empties the store, unless that has been done since a failure was met in some life of it.
func (e *Engine) discardTables(life int, cause error) error {
	s := e.tables
	s.mu.Lock()
	defer s.mu.Unlock()
	if life != s.discards {
		return nil
	}
	e.Logger.Warn("dropping the table store, which will be folded again from the log", "error", cause)
	s.discards, s.cause = s.discards+1, cause
	return s.Discard()
}

// notes tells of the times that the store was lost.
func (s *tableStore) notes() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.cause == nil {
		return s.Notes()
	}
	return append(s.Notes(), fmt.Sprintf("dropped the table store and folded its events again: %v", s.cause))
}
