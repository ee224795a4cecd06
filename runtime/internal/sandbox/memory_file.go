package sandbox

import (
	"crypto/rand"
	"errors"
	"path/filepath"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/memrt/memrt/runtime/internal/room"
	"github.com/memrt/memrt/runtime/internal/vfs"
)

// memoryFile is a file with no name. An instance maps it shared, and its views
// map it privately.
type memoryFile struct {
	fd int
	// dir is empty for a file in RAM.
	dir       string
	sizeBytes int
}

// newMemoryFile returns an empty file: in RAM if the system has such files, and
// else in the engine's directory.
func (e *Engine) newMemoryFile() (*memoryFile, error) {
	if !e.noRAMFiles {
		if fd, err := createRAMFile(); err == nil {
			return &memoryFile{fd: fd}, nil
		}
	}
	if e.MemoryDir == "" {
		return nil, errors.ErrUnsupported
	}
	fd, err := createUnnamed(e.MemoryDir)
	if err != nil {
		return nil, err
	}
	return &memoryFile{fd: fd, dir: e.MemoryDir}, nil
}

// createUnnamed makes a file whose name goes before any byte is written, so that no crash leaves one behind.
func createUnnamed(dir string) (fd int, err error) {
	path := filepath.Join(dir, "memory-"+rand.Text()+vfs.TempSuffix)
	if fd, err = unix.Open(path, unix.O_RDWR|unix.O_CREAT|unix.O_EXCL|unix.O_CLOEXEC, 0o600); err != nil {
		return 0, err
	}
	if err := unix.Unlink(path); err != nil {
		return 0, errors.Join(err, unix.Close(fd))
	}
	return fd, nil
}

func (f *memoryFile) inRAM() bool { return f != nil && f.dir == "" }

// lengthen takes a disk's room first, since a write to a mapping that finds the
// disk full ends the process.
func (f *memoryFile) lengthen(size int) error {
	if !f.inRAM() {
		if !room.Spares(vfs.OS(), f.dir, int64(size-f.sizeBytes)) {
			return room.ErrShort
		}
		if err := reserve(f.fd, f.sizeBytes, size-f.sizeBytes); err != nil {
			return err
		}
	}
	if err := unix.Ftruncate(f.fd, int64(size)); err != nil {
		return err
	}
	f.sizeBytes = size
	return nil
}

// mapShared maps the whole file.
func (f *memoryFile) mapShared() ([]byte, error) {
	address, err := unix.MmapPtr(f.fd, 0, nil, uintptr(f.sizeBytes), readWrite, unix.MAP_SHARED)
	if err != nil {
		return nil, err
	}
	return unsafe.Slice((*byte)(address), f.sizeBytes), nil
}

func (f *memoryFile) close() {
	if f != nil {
		_ = unix.Close(f.fd)
	}
}
