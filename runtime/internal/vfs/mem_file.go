package vfs

import (
	"io"
	"io/fs"
	"slices"
	"syscall"
)

// A node is a file or a directory of a [Mem].
type node struct {
	isDir    bool
	parent   *node  // nil in a root
	data     []byte // as a program sees it
	durable  []byte // as the disk has it
	unsynced []change
}

// A change writes data at a position, or truncates there.
type change struct {
	at        int
	data      []byte
	truncates bool
}

func (c change) applyTo(data []byte) []byte {
	if missing := c.at + len(c.data) - len(data); missing > 0 {
		data = append(data, make([]byte, missing)...)
	}
	if c.truncates {
		return data[:c.at]
	}
	copy(data[c.at:], c.data)
	return data
}

func (n *node) change(c change) {
	n.data = c.applyTo(n.data)
	n.unsynced = append(n.unsynced, c)
}

type memFile struct {
	mem      *Mem
	node     *node
	path     string
	writable bool
	closed   bool
}

// do runs one I/O call under the lock. The call runs even when a fault is
// injected, so that it can leave behind what a real failure would.
func (f *memFile) do(op Op, call func(failing bool)) error {
	f.mem.mu.Lock()
	defer f.mem.mu.Unlock()
	switch {
	case f.closed:
		return pathError(op, f.path, fs.ErrClosed)
	case op.Changes() && !f.writable:
		return pathError(op, f.path, fs.ErrPermission)
	}
	err := f.mem.faultFor(op, f.path)
	call(err != nil)
	return pathError(op, f.path, err)
}

func (f *memFile) ReadAt(p []byte, at int64) (n int, err error) {
	err = f.do(OpRead, func(failing bool) {
		if !failing && at < int64(len(f.node.data)) {
			n = copy(p, f.node.data[at:])
		}
	})
	if err == nil && n < len(p) {
		err = io.EOF
	}
	return n, err
}

// WriteAt writes half of the data when it fails, and what fits when the disk is full.
func (f *memFile) WriteAt(p []byte, at int64) (n int, err error) {
	err = f.do(OpWrite, func(failing bool) {
		n = len(p)
		if failing {
			n /= 2
		}
		if free, bounded := f.mem.freeBytes(); bounded {
			n = int(max(0, min(int64(n), int64(len(f.node.data))+free-at)))
		}
		if n > 0 {
			f.node.change(change{at: int(at), data: slices.Clone(p[:n])})
		}
	})
	if err == nil && n < len(p) {
		err = pathError(OpWrite, f.path, syscall.ENOSPC)
	}
	return n, err
}

func (f *memFile) Truncate(sizeBytes int64) error {
	return f.do(OpTruncate, func(failing bool) {
		if !failing {
			f.node.change(change{at: int(sizeBytes), truncates: true})
		}
	})
}

// Sync fails as it does on Linux: the unsynced writes stay readable, but no
// later Sync takes them to the disk.
func (f *memFile) Sync() error {
	return f.do(OpSync, func(failing bool) {
		n := f.node
		if failing {
			n.unsynced = slices.DeleteFunc(n.unsynced, func(c change) bool { return !c.truncates })
			return
		}
		for _, c := range n.unsynced {
			n.durable = c.applyTo(n.durable)
		}
		n.unsynced = nil
	})
}

func (f *memFile) Size() (size int64, err error) {
	err = f.do(OpSize, func(bool) { size = int64(len(f.node.data)) })
	return size, err
}

func (f *memFile) Close() error {
	return f.do(OpClose, func(bool) { f.closed = true })
}
