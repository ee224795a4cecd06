package sandbox

import (
	"fmt"
	"os"
	"slices"
	"sync"

	"golang.org/x/sys/unix"
)

// freezer lets snapshots read an instance's file while the instance goes on.
// As long as there is one, the instance maps its file privately. After each call
// the pages that it wrote go into the file, where views need them, and a snapshot
// first gets the old content of those that it has yet to read.
type freezer struct {
	mu    sync.Mutex
	files []*frozenFile

	// private says how the file is mapped. Only calls use it.
	private bool
}

// frozenFile is a frozenMemory that costs only the pages that change before they are read.
type frozenFile struct {
	freezer *freezer
	file    *os.File
	// unread and old are guarded by the freezer's mutex. old is by offset.
	unread span
	old    map[int][]byte
}

func (m *instanceMemory) freeze(size int) (frozenMemory, error) {
	fd, err := unix.FcntlInt(uintptr(m.file.fd), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return nil, fmt.Errorf("take a snapshot: %w", err)
	}
	f := &frozenFile{freezer: &m.frozen, file: os.NewFile(uintptr(fd), "memory"), unread: span{0, size}, old: map[int][]byte{}}
	m.frozen.mu.Lock()
	defer m.frozen.mu.Unlock()
	m.frozen.files = append(m.frozen.files, f)
	return f, nil
}

// sparingSnapshots runs a call, whose writes no snapshot will see.
func (m *instanceMemory) sparingSnapshots(call func() error) error {
	m.frozen.mu.Lock()
	frozen := len(m.frozen.files) > 0
	m.frozen.mu.Unlock()
	if m.file != nil && frozen != m.frozen.private {
		flags := unix.MAP_SHARED
		if frozen {
			flags = unix.MAP_PRIVATE
		}
		if err := mapOver(m.bytes, m.file.fd, 0, flags); err != nil {
			return err
		}
		m.frozen.private = frozen
	}
	if err := call(); err != nil || !frozen || m.file == nil {
		return err
	}
	if err := m.writeBack(); err != nil {
		return fmt.Errorf("write a guest's memory back: %w", err)
	}
	return nil
}

// writeBack moves the private pages into the file.
func (m *instanceMemory) writeBack() error {
	private, err := privatePages()(nil, m.bytes)
	if err != nil {
		return err
	}
	m.frozen.mu.Lock()
	defer m.frozen.mu.Unlock()
	for _, s := range private {
		for _, f := range m.frozen.files {
			if err := f.keepOld(s); err != nil {
				return err
			}
		}
		for offset := s.start; offset < s.end; {
			n, err := unix.Pwrite(m.file.fd, m.bytes[offset:s.end], int64(offset))
			if err != nil {
				return err
			}
			offset += n
		}
		if err := unix.Madvise(m.bytes[s.start:s.end], unix.MADV_DONTNEED); err != nil {
			return err
		}
	}
	return nil
}

func (f *frozenFile) keepOld(s span) error {
	for offset := max(s.start, f.unread.start); offset < min(s.end, f.unread.end); offset += blockBytes {
		if f.old[offset] == nil {
			block := make([]byte, blockBytes)
			if _, err := f.file.ReadAt(block, int64(offset)); err != nil {
				return err
			}
			f.old[offset] = block
		}
	}
	return nil
}

// read needs no lock to read the file: a block that changes meanwhile was kept first.
func (f *frozenFile) read(to []byte, offset int) error {
	if _, err := f.file.ReadAt(to, int64(offset)); err != nil {
		return err
	}
	f.freezer.mu.Lock()
	defer f.freezer.mu.Unlock()
	for at := 0; at < len(to); at += blockBytes {
		copy(to[at:], f.old[offset+at])
		delete(f.old, offset+at)
	}
	f.unread.start = offset + len(to)
	return nil
}

func (f *frozenFile) close() {
	f.freezer.mu.Lock()
	defer f.freezer.mu.Unlock()
	f.freezer.files = slices.DeleteFunc(f.freezer.files, func(other *frozenFile) bool { return other == f })
	_ = f.file.Close() // It was only read.
}
