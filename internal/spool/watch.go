package spool

import (
	"errors"
	"os"
	"syscall"

	"github.com/memrt/memrt/internal/unixpath"
)

// Watch says to hooks that this process drains the spool, until the file is
// closed. It fails if another has said so, or is asking just then.
func (s Spool) Watch() (*os.File, error) { return s.lock("watched", syscall.LOCK_EX) }

// Start gives one process at a time the right to start a watcher, until the file
// and every inherited copy are closed. It returns nil if another has that right, or
// the spool is watched.
func (s Spool) Start() *os.File {
	start, err := s.lock("starting", syscall.LOCK_EX)
	if err != nil {
		return nil
	}
	if s.IsWatched() {
		start.Close()
		return nil
	}
	return start
}

// IsWatched reports whether a process that means to stay drains the spool.
func (s Spool) IsWatched() bool {
	probe, err := s.lock("watched", syscall.LOCK_SH)
	if err == nil {
		probe.Close()
	}
	return errors.Is(err, syscall.EWOULDBLOCK)
}

func (s Spool) lock(name string, how int) (*os.File, error) {
	file, err := os.OpenFile(unixpath.Join(s.dir, name), os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(file.Fd()), how|syscall.LOCK_NB); err != nil {
		file.Close()
		return nil, err
	}
	return file, nil
}
