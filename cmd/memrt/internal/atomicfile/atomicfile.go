// Package atomicfile replaces a file in one step.
//
// The hook links it, so it imports only the standard library.
package atomicfile

import (
	"errors"
	"io"
	"io/fs"
	"os"

	"github.com/memrt/memrt/internal/unixpath"
)

// Write gives a file the bytes that write produces. The file takes its name only once
// it is whole and synced.
func Write(path string, mode fs.FileMode, write func(io.Writer) error) error {
	file, err := os.CreateTemp(unixpath.Dir(path), "."+unixpath.Base(path)+".*")
	if err != nil {
		return &fs.PathError{Op: "cannot write", Path: path, Err: errors.Unwrap(err)}
	}
	defer os.Remove(file.Name())
	if err := errors.Join(write(file), file.Chmod(mode), file.Sync(), file.Close()); err != nil {
		return err
	}
	if err := os.Rename(file.Name(), path); err != nil {
		return err
	}
	dir, err := os.Open(unixpath.Dir(path))
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}
