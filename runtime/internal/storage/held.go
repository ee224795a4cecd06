package storage

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/gofrs/flock"

	"github.com/memrt/memrt/runtime/internal/vfs"
)

// heldFiles changes no file by its name once the directory has been deleted under its
// lock. The same names may by then be those of another process's new store.
type heldFiles struct {
	vfs.FS
	lockPath string
	lockFile fs.FileInfo
}

func whileHeld(files vfs.FS, lock *flock.Flock) (vfs.FS, error) {
	lockFile, err := lock.Stat()
	return heldFiles{FS: files, lockPath: lock.Path(), lockFile: lockFile}, err
}

func (h heldFiles) check() error {
	now, err := os.Stat(h.lockPath)
	if errors.Is(err, fs.ErrNotExist) || err == nil && !os.SameFile(now, h.lockFile) {
		return fmt.Errorf("%s was deleted or moved while the store was open: open the store again", h.lockPath)
	}
	return err
}

func (h heldFiles) Edit(path string) (vfs.File, error) {
	if err := h.check(); err != nil {
		return nil, err
	}
	return h.FS.Edit(path)
}

func (h heldFiles) Create(path string) (vfs.File, error) {
	if err := h.check(); err != nil {
		return nil, err
	}
	return h.FS.Create(path)
}

func (h heldFiles) Rename(from, to string) error {
	if err := h.check(); err != nil {
		return err
	}
	return h.FS.Rename(from, to)
}

func (h heldFiles) Remove(path string) error {
	if err := h.check(); err != nil {
		return err
	}
	return h.FS.Remove(path)
}
