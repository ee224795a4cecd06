package inflight

import (
	"fmt"

	"golang.org/x/sys/unix"
)

// buffer holds bytes that wait on a client. A large one lies outside Go's heap,
// where it would count twice, since the collector lets garbage grow to match what
// is live, and would linger once freed. No slice of it may outlive free.
type buffer []byte

func newBuffer(sizeBytes int) (buffer, error) {
	if sizeBytes <= freeBytes {
		return make(buffer, sizeBytes), nil
	}
	data, err := unix.Mmap(-1, 0, sizeBytes, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_ANON|unix.MAP_PRIVATE)
	if err != nil {
		return nil, fmt.Errorf("taking %d bytes of memory for a request: %w", sizeBytes, err)
	}
	return data, nil
}

func (b buffer) free() {
	if len(b) > freeBytes {
		_ = unix.Munmap(b) // It fails only for what Mmap did not return.
	}
}
