// Package vfs is the file system as storage code sees it: a small interface,
// the real thing, and one in memory that tests can crash and break.
//
// It imports only the standard library.
package vfs

import (
	"errors"
	"io"
	"io/fs"
	"path/filepath"
	"syscall"
)

// TempSuffix ends the name of a file that [Replace] has yet to rename.
const TempSuffix = ".tmp"

// FS is a file system. What it creates is private to the user. A change to a
// directory may be lost in a crash until SyncDir returns.
type FS interface {
	// Open opens a file for reading.
	Open(path string) (File, error)
	// Edit opens an existing file for reading and writing.
	Edit(path string) (File, error)
	// Create opens an empty file for reading and writing.
	Create(path string) (File, error)
	// Rename atomically moves a file within its directory.
	Rename(from, to string) error
	Remove(path string) error
	Mkdir(dir string) error
	// List returns the sorted names in a directory.
	List(dir string) ([]string, error)
	SyncDir(dir string) error
	// FreeBytes returns the room that is left on a directory's disk, if that is known.
	FreeBytes(dir string) (free int64, known bool)
}

// File is an open file, safe for concurrent use. Any part of a change may be
// lost in a crash until Sync returns. If Sync fails, the changes may stay
// readable and yet never reach the disk, whatever a later Sync says.
type File interface {
	io.ReaderAt
	io.WriterAt
	io.Closer
	Size() (int64, error)
	Truncate(sizeBytes int64) error
	Sync() error
}

// MakeDir durably creates a directory and any missing parents. It syncs every
// ancestor, since one that exists may be as new as an attempt that just failed.
func MakeDir(fsys FS, dir string) error {
	dir = filepath.Clean(dir)
	parent := filepath.Dir(dir)
	if parent == dir {
		return nil
	}
	// An ancestor may be someone else's, or on a read-only volume. If that is a
	// real obstacle, the Mkdir below meets it too.
	above := MakeDir(fsys, parent)
	if errors.Is(above, syscall.EIO) {
		return above
	}
	if err := fsys.Mkdir(dir); errors.Is(err, fs.ErrNotExist) && above != nil {
		return above
	} else if err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	return fsys.SyncDir(parent)
}

// ReadFile returns a whole file.
func ReadFile(fsys FS, path string) ([]byte, error) {
	file, err := fsys.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	size, err := file.Size()
	if err != nil {
		return nil, err
	}
	data := make([]byte, size)
	if _, err := file.ReadAt(data, 0); err != nil {
		return nil, err
	}
	return data, nil
}

// Replace writes a file atomically and durably: a crash leaves the old content
// or the new.
func Replace(fsys FS, path string, data []byte) error {
	return ReplaceBy(fsys, path, writing(data))
}

// ReplaceBy is [Replace] for content that is written in parts.
func ReplaceBy(fsys FS, path string, write func(io.Writer) error) error {
	if err := replace(fsys, path, write, File.Sync); err != nil {
		return err
	}
	return fsys.SyncDir(filepath.Dir(path))
}

// ReplaceCache is [Replace] without the syncs, for a file that carries its own
// checksum and can be made again. A crash may leave any content.
func ReplaceCache(fsys FS, path string, data []byte) error {
	return replace(fsys, path, writing(data), func(File) error { return nil })
}

func writing(data []byte) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	}
}

func replace(fsys FS, path string, write func(io.Writer) error, finish func(File) error) error {
	temp := path + TempSuffix
	file, err := fsys.Create(temp)
	if err != nil {
		return unchanged{err}
	}
	if err = write(io.NewOffsetWriter(file, 0)); err == nil {
		err = finish(file)
	}
	if err = errors.Join(err, file.Close()); err != nil {
		err = unchanged{err}
	} else {
		err = fsys.Rename(temp, path)
	}
	if err != nil {
		_ = fsys.Remove(temp) // Frees the space. The next attempt overwrites it anyway.
	}
	return err
}

type unchanged struct{ error }

func (u unchanged) Unwrap() error { return u.error }

// Unchanged reports whether a [Replace] failed so early that the old content is certain to stand.
func Unchanged(err error) bool { return errors.As(err, new(unchanged)) }
