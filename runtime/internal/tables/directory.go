package tables

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/memrt/memrt/runtime/internal/vfs"
)

// The store's own files, beside pebble's.
const (
	// formatFile is written last when a store is made, and removed first when it is
	// emptied. Without it, whatever else the directory holds is to be removed.
	formatFile = "FORMAT"
	format     = "memrt tables 1\n"
	// scrubFile exists from before anything is dropped until it has left the files.
	scrubFile = "SCRUB"
)

type directory struct {
	fs   vfs.FS
	path string
}

func (d directory) file(name string) string { return filepath.Join(d.path, name) }

func (d directory) list() ([]string, error) {
	names, err := d.fs.List(d.path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return names, err
}

func (d directory) checkFormat() error {
	found, err := vfs.ReadFile(d.fs, d.file(formatFile))
	if err == nil && string(found) != format {
		return fmt.Errorf("its format is %.40q, and this memrt reads %q", found, format)
	}
	return err
}

// needsScrub reports whether the files may hold something that was dropped.
func (d directory) needsScrub() (bool, error) {
	names, err := d.list()
	return slices.Contains(names, scrubFile) || len(names) > 0 && !slices.Contains(names, formatFile), err
}

// remove durably removes files.
func (d directory) remove(names ...string) error {
	for _, name := range names {
		if err := remove(d.fs, d.file(name)); err != nil {
			return err
		}
	}
	return d.fs.SyncDir(d.path)
}

// empty durably removes every file.
func (d directory) empty() error {
	names, err := d.list()
	if err != nil || len(names) == 0 {
		return err
	}
	if err := d.remove(formatFile); err != nil {
		return err
	}
	return d.remove(names...)
}

func remove(fsys vfs.FS, path string) error {
	if err := fsys.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
