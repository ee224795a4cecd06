package room

import "github.com/memrt/memrt/runtime/internal/vfs"

// ForData returns the file system for what must be stored. It reports a full
// disk only once the caches are gone.
func (d *Disk) ForData() vfs.FS {
	return files{d.Files, func(_ int, write func() error) error { return d.insist(write) }}
}

// ForCaches returns the file system for caches, whose writes may fail with [ErrShort].
func (d *Disk) ForCaches() vfs.FS { return files{d.Files, d.ifSpared} }

// A policy decides whether, and how often, to make a call that takes room.
type policy func(sizeBytes int, write func() error) error

type files struct {
	vfs.FS
	policy policy
}

func (f files) Create(path string) (vfs.File, error) {
	created := file{policy: f.policy}
	err := f.policy(0, func() (err error) {
		created.File, err = f.FS.Create(path)
		return err
	})
	if err != nil {
		return nil, err
	}
	return created, nil
}

func (f files) Edit(path string) (vfs.File, error) {
	opened, err := f.FS.Edit(path)
	if err != nil {
		return nil, err
	}
	return file{opened, f.policy}, nil
}

func (f files) Mkdir(dir string) error {
	return f.policy(0, func() error { return f.FS.Mkdir(dir) })
}

func (f files) Rename(from, to string) error {
	return f.policy(0, func() error { return f.FS.Rename(from, to) })
}

type file struct {
	vfs.File
	policy policy
}

func (f file) WriteAt(data []byte, at int64) (n int, err error) {
	err = f.policy(len(data), func() (err error) {
		n, err = f.File.WriteAt(data, at)
		return err
	})
	return n, err
}
