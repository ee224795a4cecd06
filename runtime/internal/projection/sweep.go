package projection

import (
	"errors"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"

	"github.com/memrt/memrt/runtime/internal/vfs"
)

// The checkpoint directory holds a directory for each module, and in it one for
// each tenant.
const (
	moduleDepth = 1
	fileDepth   = 3
)

// moduleDirName keeps a sweep off files that are not memrt's, in case the data
// directory was pointed at one that holds other things.
var moduleDirName = regexp.MustCompile(`^[a-z0-9_-]+\.[0-9a-f]{16}$`)

// walk visits what lies in dir down to a depth, contents before their directory.
func walk(fsys vfs.FS, dir string, depth int, visit func(path string) error) error {
	names, err := fsys.List(dir)
	if err != nil && !isNoDirectory(err) {
		return err
	}
	for _, name := range names {
		path := filepath.Join(dir, name)
		if depth > 1 {
			if err := walk(fsys, path, depth-1, visit); err != nil {
				return err
			}
		}
		if err := visit(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// eachModule visits the directories of modules' checkpoints.
func eachModule(fsys vfs.FS, dir string, visit func(moduleDir string) error) error {
	return walk(fsys, dir, moduleDepth, func(path string) error {
		if !moduleDirName.MatchString(filepath.Base(path)) {
			return nil
		}
		return visit(path)
	})
}

// isNoDirectory means a stray file, or a directory gone meanwhile.
func isNoDirectory(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

// DropCheckpoints removes every checkpoint of a plugin. It keeps its rows for as long as it runs, but another of the same module will not find them.
func (e *Engine) DropCheckpoints(plugin *Plugin) error {
	if plugin.hasTables() {
		e.holdStoredRows(plugin)
	}
	return e.dropFiles(plugin)
}

func (e *Engine) dropFiles(plugin *Plugin) error {
	return walk(e.FS, e.pluginDir(plugin), fileDepth-moduleDepth, func(path string) error {
		if _, ok := parseCheckpoint(filepath.Base(path)); ok {
			return e.FS.Remove(path)
		}
		return nil
	})
}

// DropAllCheckpoints frees the room of every checkpoint in a directory, finished
// or not. An engine may be using it meanwhile.
func DropAllCheckpoints(fsys vfs.FS, dir string) error {
	return eachModule(fsys, dir, func(moduleDir string) error {
		return walk(fsys, moduleDir, fileDepth-moduleDepth, func(path string) error {
			if _, ok := parseCheckpoint(filepath.Base(path)); ok || strings.HasSuffix(path, vfs.TempSuffix) {
				return fsys.Remove(path)
			}
			return nil
		})
	})
}

// Sweep removes the checkpoints and rows of every module but those of these plugins.
func (e *Engine) Sweep(keep []*Plugin) error {
	err := eachModule(e.FS, e.Dir, func(dir string) error {
		if slices.ContainsFunc(keep, func(p *Plugin) bool { return e.pluginDir(p) == dir }) {
			return nil
		}
		e.tables.untidy.Store(true)
		return errors.Join(walk(e.FS, dir, fileDepth-moduleDepth, e.FS.Remove), e.FS.Remove(dir))
	})
	return errors.Join(err, e.sweepRows(keep))
}

// dropUnfinished removes what a killed process left half written.
func (s *checkpointDir) dropUnfinished() {
	names, _ := s.fs.List(s.dir) // A directory that cannot be read holds nothing to drop.
	for _, name := range names {
		if strings.HasSuffix(name, vfs.TempSuffix) {
			_ = s.fs.Remove(filepath.Join(s.dir, name)) // It only takes space.
		}
	}
}
