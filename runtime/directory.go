package runtime

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/projection"
	"github.com/memrt/memrt/runtime/internal/room"
	"github.com/memrt/memrt/runtime/internal/sandbox"
	"github.com/memrt/memrt/runtime/internal/vfs"
)

// The parts of a data directory.
const (
	logDir         = "log"
	projectionsDir = "projections"
	// stagedLogDir is a log that a restore or a repair has yet to finish, and
	// damagedDir holds those that repairs have replaced.
	stagedLogDir = "log.new"
	damagedDir   = "damaged"
)

// compiledDir lies in the cache directory.
const compiledDir = "compiled"

// diskOf returns a data directory's disk, with the caches that may be on it.
func diskOf(files vfs.FS, o Options) *room.Disk {
	disk := &room.Disk{Files: files, Dir: o.Dir, Logger: o.Logger, Caches: []func() error{
		func() error { return projection.DropAllCheckpoints(files, filepath.Join(o.Dir, projectionsDir)) },
	}}
	if !o.InMemory {
		disk.Caches = append(disk.Caches, func() error { return sandbox.DropCacheIfShort(filepath.Join(o.CacheDir, compiledDir)) })
	}
	return disk
}

// dataFiles is the file system for writing to a data directory that is not open.
func dataFiles(dir string) vfs.FS { return diskOf(vfs.OS(), withDefaults(Options{Dir: dir})).ForData() }

// lockDir takes a data directory, and creates it if need be.
func lockDir(dir string) (*flock.Flock, error) {
	if err := vfs.MakeDir(vfs.OS(), dir); err != nil {
		return nil, fmt.Errorf("create the data directory: %w", err)
	}
	lock := flock.New(filepath.Join(dir, "lock"))
	switch locked, err := lock.TryLock(); {
	case err != nil:
		return nil, fmt.Errorf("lock the data directory: %w", err)
	case !locked:
		return nil, fmt.Errorf("%w: %s is open in another process; stop that one, or connect to it with package client", ErrOwned, dir)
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
	if has(logDir) || !has(damagedDir) || !has(stagedLogDir) {
		return nil
	}
	return os.Rename(filepath.Join(dir, stagedLogDir), filepath.Join(dir, logDir))
}

// removeOldLogs removes what repairs and restores have left, which no erasure could rewrite.
func removeOldLogs(dir string) error {
	return errors.Join(os.RemoveAll(filepath.Join(dir, damagedDir)), os.RemoveAll(filepath.Join(dir, stagedLogDir)), vfs.OS().SyncDir(dir))
}

// removeOldLogsIfErased keeps damaged logs only in a store that has never erased
// anything. Nothing can show that their unreadable parts are free of what it has.
func removeOldLogsIfErased(ctx context.Context, dir string, l log.Log) error {
	if _, err := os.Stat(filepath.Join(dir, damagedDir)); errors.Is(err, os.ErrNotExist) {
		return nil
	}
	if erased, err := hasErased(ctx, l); err != nil || !erased {
		return err
	}
	return removeOldLogs(dir)
}

func hasErased(ctx context.Context, l log.Log) (bool, error) {
	tenants, err := l.Tenants(ctx)
	for _, tenant := range tenants {
		if count, err := l.CountTypes(ctx, tenant, log.TypeKey, log.TypeReceipt); err != nil || count > 0 {
			return count > 0, err
		}
	}
	return false, err
}
