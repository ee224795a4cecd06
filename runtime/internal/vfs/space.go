package vfs

import (
	"errors"
	"syscall"
)

// IsFull reports whether a failure was for want of room, on the disk or in a quota.
func IsFull(err error) bool {
	return errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT)
}

// Lacks reports whether the disk of a directory is known to have fewer bytes free.
func Lacks(fsys FS, dir string, sizeBytes int64) bool {
	free, known := fsys.FreeBytes(dir)
	return known && free < sizeBytes
}

func (osFS) FreeBytes(dir string) (int64, bool) {
	var stat syscall.Statfs_t
	err := syscall.Statfs(dir, &stat)
	// Some file systems in user space answer with zeros.
	return int64(stat.Bavail) * int64(stat.Bsize), err == nil && stat.Blocks > 0 //nolint:unconvert // The types differ by system.
}

// SetCapacity bounds the bytes of all files together. Zero is no bound.
func (m *Mem) SetCapacity(sizeBytes int64) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.capacityBytes = sizeBytes
}

// FreeBytes implements [FS].
func (m *Mem) FreeBytes(string) (int64, bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.freeBytes()
}

func (m *Mem) freeBytes() (free int64, bounded bool) {
	if m.capacityBytes == 0 {
		return 0, false
	}
	free = m.capacityBytes
	for _, n := range m.nodes {
		free -= int64(len(n.data))
	}
	return max(free, 0), true
}
