package sandbox

import (
	"fmt"
	"runtime"

	"golang.org/x/sys/unix"
)

const (
	// Private pages are given up when there are this many bytes of them, and
	// after this many resets, since later calls may no longer write to them.
	maxPrivateBytes  = 16 << 20
	maxPrivateResets = 256
)

// mappedMemory maps the instance's file copy-on-write, with anonymous memory
// behind it to grow into. Pages that it never wrote follow the instance.
//
// Page faults are the cost to avoid. Calls that start from the same state write
// to much the same pages, so a reset keeps those and copies over them. A page
// becomes private only in a fault, so after calls that took none the list of
// private pages is still right, and the kernel need not be asked.
type mappedMemory struct {
	region
	original    *instanceMemory
	mappedBytes int
	// seams are the offsets, in order, at which one mapping may end and the next begin.
	seams []int
	// reachBytes is the most that the view has used since its pages were dropped.
	reachBytes int
	private    []span
	faulted    bool
	resets     int
}

func newMappedMemory(original *instanceMemory, r region) viewMemory {
	// Merging small pages into a huge one would make some writable without a
	// fault. This fails only on a kernel that has no huge pages.
	_ = unix.Madvise(r.bytes, unix.MADV_NOHUGEPAGE)
	return &mappedMemory{region: r, original: original}
}

// extend moves the mappings one by one, as mremap requires, to the front of a
// longer one. Private pages move with them.
func (m *mappedMemory) extend(size int) error {
	moved, err := mapAnonymous(size)
	if err != nil {
		return err
	}
	m.seams = append(m.seams, len(m.bytes))
	start := 0
	for _, end := range m.seams {
		if length := uintptr(end - start); length > 0 {
			_, err = unix.MremapPtr(addressOf(m.bytes[start:]), length, addressOf(moved[start:]), length,
				unix.MREMAP_MAYMOVE|unix.MREMAP_FIXED)
		}
		if err != nil {
			// Another thread may have been given what was vacated, on either side.
			unmap(moved[:start])
			unmap(moved[end:])
			m.bytes = m.bytes[start:]
			return err
		}
		start = end
	}
	m.bytes = moved
	return nil
}

func (m *mappedMemory) watch(run func()) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	before := threadFaults()
	run()
	m.faulted = m.faulted || threadFaults() != before
}

func (m *mappedMemory) reset(size, usedBytes int) error {
	m.reachBytes = max(m.reachBytes, usedBytes, size)
	if size > m.mappedBytes {
		_, err := unix.MmapPtr(m.original.file.fd, int64(m.mappedBytes), addressOf(m.bytes[m.mappedBytes:]),
			uintptr(size-m.mappedBytes), readWrite, unix.MAP_PRIVATE|unix.MAP_FIXED|unix.MAP_NORESERVE)
		if err != nil {
			return fmt.Errorf("map a view: %w", err)
		}
		m.mappedBytes, m.seams = size, append(m.seams, size)
	}
	m.resets++
	if !m.findPrivate() {
		m.private, m.reachBytes = append(m.private[:0], span{0, m.reachBytes}), 0
		return m.dropPrivate()
	}
	if m.resets >= maxPrivateResets {
		return m.dropPrivate()
	}
	for _, s := range m.private {
		split := min(max(s.start, size), s.end)
		copy(m.bytes[s.start:split], m.original.bytes[s.start:split])
		clear(m.bytes[split:s.end])
	}
	return nil
}

// findPrivate brings the list of private pages up to date, and reports whether
// copying over them is the way to reset.
func (m *mappedMemory) findPrivate() bool {
	pages := openPagemap()
	if pages == nil {
		return false
	}
	if !m.faulted {
		return true
	}
	var err error
	m.private, err = pages.appendPrivate(m.private[:0], m.bytes[:m.reachBytes])
	m.faulted = false
	total := 0
	for _, s := range m.private {
		total += s.end - s.start
	}
	return err == nil && total <= maxPrivateBytes
}

// dropPrivate gives up the listed pages. Those that were only read stay mapped,
// since a scan of a large memory would take thousands of faults to get them back.
func (m *mappedMemory) dropPrivate() error {
	for _, s := range m.private {
		if err := unix.Madvise(m.bytes[s.start:s.end], unix.MADV_DONTNEED); err != nil {
			return fmt.Errorf("reset a view: %w", err)
		}
	}
	m.private, m.faulted, m.resets = m.private[:0], false, 0
	return nil
}
