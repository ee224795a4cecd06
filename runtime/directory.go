package runtime

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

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
