package tables

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"path/filepath"
	"sync/atomic"
	"time"

	pebblefs "github.com/cockroachdb/pebble/v2/vfs"

	"github.com/memrt/memrt/runtime/internal/vfs"
)

// disk is the file system that pebble sees.
//
// Pebble answers a failed write by ending the process, or by trying for ever.
// So it is told of none. The first failure is kept, and from then on every change
// is skipped and reported as done. The files stay as a crash at that moment would
// leave them, and the store returns the failure in place of any result.
type disk struct {
	fs vfs.FS
	// health ends with the first failure as its cause.
	health context.Context
	end    context.CancelCauseFunc
	// skipsSyncs is set while a store is made, which pebble does with dozens.
	skipsSyncs atomic.Bool
}

func newDisk(fsys vfs.FS) *disk {
	health, end := context.WithCancelCause(context.Background())
	return &disk{fs: fsys, health: health, end: end}
}

func (d *disk) fail(err error) {
	if err != nil {
		d.end(err)
	}
}

func (d *disk) failed() error { return context.Cause(d.health) }

func (d *disk) change(do func() error) error {
	if d.failed() == nil {
		d.fail(do())
	}
	return nil
}

func (d *disk) Create(name string, _ pebblefs.DiskWriteCategory) (pebblefs.File, error) {
	created := &file{disk: d, name: name}
	return created, d.change(func() error {
		opened, err := d.fs.Create(name)
		if err == nil {
			created.File = opened
		}
		return err
	})
}

func (d *disk) Open(name string, _ ...pebblefs.OpenOption) (pebblefs.File, error) {
	opened, err := d.fs.Open(name)
	if err != nil {
		return nil, d.readFailed(err)
	}
	return &file{File: opened, disk: d, name: name}, nil
}

// readFailed keeps a failure that pebble might take for the end of a file, or
// pass over. Pebble does look for files that need not exist.
func (d *disk) readFailed(err error) error {
	if !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, io.EOF) {
		d.fail(err)
	}
	return err
}

func (d *disk) OpenDir(name string) (pebblefs.File, error) {
	return &file{disk: d, name: name, isDir: true}, nil
}

func (d *disk) Remove(name string) error {
	return d.change(func() error { return remove(d.fs, name) })
}

func (d *disk) Rename(from, to string) error {
	return d.change(func() error { return d.fs.Rename(from, to) })
}

// List hides its failure too. An opening that fails late frees what a compaction,
// which it has started, still uses.
func (d *disk) List(dir string) ([]string, error) {
	names, err := d.fs.List(dir)
	d.fail(err)
	return names, nil
}

func (d *disk) Stat(name string) (pebblefs.FileInfo, error) {
	opened, err := d.Open(name)
	if err != nil {
		return nil, err
	}
	info, err := opened.Stat()
	return info, errors.Join(err, opened.Close())
}

// The store makes its directory, and the runtime locks the one above.

func (*disk) MkdirAll(string, fs.FileMode) error { return nil }
func (*disk) Lock(string) (io.Closer, error)     { return io.NopCloser(nil), nil }

func (*disk) PathBase(path string) string     { return filepath.Base(path) }
func (*disk) PathDir(path string) string      { return filepath.Dir(path) }
func (*disk) PathJoin(parts ...string) string { return filepath.Join(parts...) }
func (*disk) Unwrap() pebblefs.FS             { return nil }

// Pebble needs the rest only for features that are off.

func (*disk) Link(string, string) error { return errors.ErrUnsupported }
func (*disk) RemoveAll(string) error    { return errors.ErrUnsupported }

func (*disk) GetDiskUsage(string) (pebblefs.DiskUsage, error) {
	return pebblefs.DiskUsage{}, pebblefs.ErrUnsupported
}

func (*disk) OpenReadWrite(string, pebblefs.DiskWriteCategory, ...pebblefs.OpenOption) (pebblefs.File, error) {
	return nil, errors.ErrUnsupported
}

func (*disk) ReuseForWrite(string, string, pebblefs.DiskWriteCategory) (pebblefs.File, error) {
	return nil, errors.ErrUnsupported
}

// file is a file or a directory. File is nil for a directory, and for what was
// created after a failure.
type file struct {
	vfs.File
	disk     *disk
	name     string
	isDir    bool
	position int64
}

func (f *file) ReadAt(to []byte, at int64) (int, error) {
	n, err := f.File.ReadAt(to, at)
	return n, f.disk.readFailed(err)
}

func (f *file) Read(to []byte) (int, error) {
	n, err := f.ReadAt(to, f.position)
	f.position += int64(n)
	if n > 0 && errors.Is(err, io.EOF) {
		return n, nil
	}
	return n, err
}

func (f *file) WriteAt(data []byte, at int64) (int, error) {
	return len(data), f.disk.change(func() error {
		_, err := f.File.WriteAt(data, at)
		return err
	})
}

func (f *file) Write(data []byte) (int, error) {
	n, err := f.WriteAt(data, f.position)
	f.position += int64(n)
	return n, err
}

func (f *file) Sync() error {
	if f.disk.skipsSyncs.Load() {
		return nil
	}
	return f.disk.change(func() error {
		if f.isDir {
			return f.disk.fs.SyncDir(f.name)
		}
		return f.File.Sync()
	})
}

func (f *file) Close() error {
	if f.File != nil {
		f.disk.fail(f.File.Close())
	}
	return nil
}

func (f *file) Stat() (pebblefs.FileInfo, error) {
	info := fileInfo{name: filepath.Base(f.name), sizeBytes: f.position}
	var err error
	if f.File != nil {
		info.sizeBytes, err = f.Size()
	}
	return info, f.disk.readFailed(err)
}

func (f *file) SyncData() error              { return f.Sync() }
func (*file) SyncTo(int64) (bool, error)     { return false, nil }
func (*file) Preallocate(int64, int64) error { return nil }
func (*file) Prefetch(int64, int64) error    { return nil }
func (*file) Fd() uintptr                    { return pebblefs.InvalidFd }

type fileInfo struct {
	name      string
	sizeBytes int64
}

func (i fileInfo) Name() string              { return i.name }
func (i fileInfo) Size() int64               { return i.sizeBytes }
func (fileInfo) Mode() fs.FileMode           { return 0o600 }
func (fileInfo) ModTime() time.Time          { return time.Time{} }
func (fileInfo) IsDir() bool                 { return false }
func (fileInfo) Sys() any                    { return nil }
func (fileInfo) DeviceID() pebblefs.DeviceID { return pebblefs.DeviceID{} }
