package sandbox

import (
	"errors"
	"unsafe"

	"golang.org/x/sys/unix"
)

func createRAMFile() (fd int, err error) { return unix.MemfdCreate("memrt-guest", unix.MFD_CLOEXEC) }

// reserve takes the disk's room for a part of a file.
func reserve(fd, offset, size int) error { return unix.Fallocate(fd, 0, int64(offset), int64(size)) }

// writtenInRAM returns the first span of a file in RAM, at or after offset, that is no hole.
func writtenInRAM(fd, offset, size int) span {
	data, err := unix.Seek(fd, int64(offset), unix.SEEK_DATA)
	if errors.Is(err, unix.ENXIO) {
		return span{size, size}
	}
	hole, holeErr := unix.Seek(fd, data, unix.SEEK_HOLE)
	if err != nil || holeErr != nil {
		return span{offset, size}
	}
	return span{min(int(data), size), min(int(hole), size)}
}

// remap lengthens a mapping. The kernel moves its page tables, not its bytes.
func remap(mapping []byte, size int) ([]byte, error) {
	address, err := unix.MremapPtr(addressOf(mapping), uintptr(len(mapping)), nil, uintptr(size), unix.MREMAP_MAYMOVE)
	if err != nil {
		return nil, err
	}
	return unsafe.Slice((*byte)(address), size), nil
}

// populate takes the page faults of a range in one call. If the kernel cannot,
// they happen one by one.
func populate(bytes []byte) { _ = unix.Madvise(bytes, unix.MADV_POPULATE_WRITE) }

// mapWritten is populate for pages that a file has already.
func mapWritten(bytes []byte) { _ = unix.Madvise(bytes, unix.MADV_POPULATE_READ) }

func preferHugePages(mapping []byte) { _ = unix.Madvise(mapping, unix.MADV_HUGEPAGE) }

// privatePages returns the function that lists the pages of a private mapping
// which have been written, or nil if the system cannot tell.
func privatePages() func(private []span, mapping []byte) ([]span, error) {
	if pages := openPagemap(); pages != nil {
		return pages.appendPrivate
	}
	return nil
}
