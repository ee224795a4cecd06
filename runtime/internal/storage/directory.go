package storage

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync/atomic"

	"github.com/gofrs/flock"

	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/projection"
	"github.com/memrt/memrt/runtime/internal/room"
	"github.com/memrt/memrt/runtime/internal/sandbox"
	"github.com/memrt/memrt/runtime/internal/vfs"
)

// The parts of a data directory.
const (
	LogDir         = "log"
	ProjectionsDir = "projections"
	// StagedLogDir is a log that a restore or a repair has yet to finish, and
	// DamagedDir holds those that repairs have replaced.
	StagedLogDir = "log.new"
	DamagedDir   = "damaged"
)

// CompiledDir lies in the cache directory.
const CompiledDir = "compiled"

// Directory is a data directory that this process has taken.
type Directory struct {
	Path     string
	InMemory bool
	Disk     *room.Disk
	// Files is for what must be kept: caches give way to it.
	Files vfs.FS
	// GiveUpTables is set by whoever opens the table store, which then cannot just be removed.
	GiveUpTables atomic.Pointer[func() error]
	lock         *flock.Flock
}

func openDirectory(config Config) (_ *Directory, err error) {
	d := &Directory{Path: config.Dir, InMemory: config.InMemory}
	d.Disk = d.disk(config)
	if !d.InMemory {
		if d.lock, err = LockDir(d.Path); err != nil {
			return nil, err
		}
		if d.Disk.Files, err = whileHeld(d.Disk.Files, d.lock); err != nil {
			return nil, errors.Join(err, d.lock.Unlock())
		}
	}
	d.Disk.Relieve()
	d.Files = d.Disk.ForData()
	return d, nil
}

func (d *Directory) release() error {
	if d.InMemory {
		return nil
	}
	return d.lock.Unlock()
}

// disk returns a data directory's disk, with the caches that may be on it.
func (d *Directory) disk(c Config) *room.Disk {
	disk := &room.Disk{Files: c.Files, Dir: c.Dir, Logger: c.Logger, Caches: []func() error{
		func() error { return projection.DropAllCheckpoints(c.Files, filepath.Join(c.Dir, ProjectionsDir)) },
	}}
	if !c.InMemory {
		disk.Caches = append(disk.Caches, func() error { return sandbox.DropCacheIfShort(filepath.Join(c.CacheDir, CompiledDir)) })
	}
	disk.Caches = append(disk.Caches, func() error {
		if giveUp := d.GiveUpTables.Load(); giveUp != nil {
			return (*giveUp)()
		}
		return projection.DropTables(c.Files, filepath.Join(c.Dir, ProjectionsDir))
	})
	return disk
}

// DataFiles is the file system for writing to a data directory that is not open.
func DataFiles(dir string) vfs.FS {
	return new(Directory).disk(Config{Dir: dir}.WithDefaults()).ForData()
}

// LockDir takes a data directory, and creates it if need be.
func LockDir(dir string) (*flock.Flock, error) {
	if err := vfs.MakeDir(vfs.OS(), dir); err != nil {
		return nil, fmt.Errorf("create the data directory: %w", err)
	}
	lock := flock.New(filepath.Join(dir, "lock"))
	switch locked, err := lock.TryLock(); {
	case err != nil:
		return nil, fmt.Errorf("lock the data directory: %w", err)
	case !locked:
		return nil, fmt.Errorf("%w: %s is open in another process; stop that one, or connect to it with package client", fault.ErrOwned, dir)
	}
	if err := finishRepair(dir); err != nil {
		return nil, errors.Join(err, lock.Unlock())
	}
	return lock, nil
}

// finishRepair puts the new log in place if a crash came between a repair's two
// renames. The old log is moved only once the new one is whole.
func finishRepair(dir string) error {
	has := func(name string) bool {
		_, err := os.Stat(filepath.Join(dir, name))
		return !errors.Is(err, os.ErrNotExist)
	}
	if has(LogDir) || !has(DamagedDir) || !has(StagedLogDir) {
		return nil
	}
	return os.Rename(filepath.Join(dir, StagedLogDir), filepath.Join(dir, LogDir))
}

// RemoveOldLogs removes what repairs and restores have left, which no erasure could rewrite.
func RemoveOldLogs(dir string) error {
	return errors.Join(os.RemoveAll(filepath.Join(dir, DamagedDir)), os.RemoveAll(filepath.Join(dir, StagedLogDir)), vfs.OS().SyncDir(dir))
}
