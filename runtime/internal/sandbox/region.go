package sandbox

import (
	"bytes"
	"fmt"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	minRoomBytes = 16 << 20
	// hugePageBytes is the unit in which the kernel moves a mapping fastest.
	hugePageBytes = 2 << 20
	// hostSpareBytes must be left after a guest's growth. The Go runtime ends
	// the process when it cannot map memory.
	hostSpareBytes = 256 << 20

	readWrite = unix.PROT_READ | unix.PROT_WRITE
)

// withRoom returns how much address space to hold for a memory of that size.
// The whole limit would never have to move, but ulimit and strict overcommit
// count what is held, touched or not.
func withRoom(size, limitBytes int) int {
	return min((size+size/2+minRoomBytes)&^(hugePageBytes-1), limitBytes)
}

// span is a range of offsets in a mapping.
type span struct{ start, end int }

// backing is the address space that a guest's memory lies at the front of.
type backing interface {
	held() []byte
	// extend lengthens it with zeros, and may move it. After an error it can
	// only be closed.
	extend(size int) error
}

// region is a backing that is one mapping.
type region struct{ bytes []byte }

func (r *region) held() []byte { return r.bytes }

func (r *region) extend(size int) error {
	moved, err := remap(r.bytes, size)
	if err == nil {
		r.bytes = moved
	}
	return err
}

func (r *region) close() { unmap(r.bytes) }

// extendSparingHost extends b unless that would leave the host short.
func extendSparingHost(b backing, size int) error {
	spare, err := mapAnonymous(hostSpareBytes)
	if err != nil {
		return err
	}
	defer unmap(spare)
	return b.extend(size)
}

func mapAnonymous(size int) ([]byte, error) {
	address, err := unix.MmapPtr(-1, 0, nil, uintptr(size), readWrite, unix.MAP_PRIVATE|unix.MAP_ANON|unix.MAP_NORESERVE)
	if err != nil {
		return nil, fmt.Errorf("reserve %d MiB of address space for a guest: %w", size>>20, err)
	}
	return unsafe.Slice((*byte)(address), size), nil
}

func addressOf(mapping []byte) unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(mapping)) }

func unmap(mapping []byte) {
	if len(mapping) > 0 {
		_ = unix.MunmapPtr(addressOf(mapping), uintptr(len(mapping))) // A failure only keeps the space.
	}
}

// moveByCopy replaces a mapping with a longer, anonymous one.
func moveByCopy(mapping []byte, size int) ([]byte, error) {
	moved, err := mapAnonymous(size)
	if err != nil {
		return nil, err
	}
	copyChanged(moved, mapping)
	unmap(mapping)
	return moved, nil
}

// mapOver replaces a part of a mapping with a file, from an offset on, or with
// zeros if the descriptor is -1.
func mapOver(part []byte, fd, offset, flags int) error {
	if len(part) == 0 {
		return nil
	}
	_, err := unix.MmapPtr(fd, int64(offset), addressOf(part), uintptr(len(part)), readWrite, flags|unix.MAP_FIXED|unix.MAP_NORESERVE)
	if err != nil {
		return fmt.Errorf("map a guest's memory: %w", err)
	}
	return nil
}

// copyChanged compares each block first, which leaves pages that nobody wrote
// unallocated.
func copyChanged(to, from []byte) {
	for offset := 0; offset < len(from); offset += blockBytes {
		if block := from[offset : offset+blockBytes]; !bytes.Equal(block, to[offset:offset+blockBytes]) {
			copy(to[offset:], block)
		}
	}
}
