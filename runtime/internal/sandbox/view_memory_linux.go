package sandbox

import (
	"bytes"
	"fmt"
	"os"
	"runtime"

	"golang.org/x/sys/unix"
)

const (
	// maxPrivateBytes of private pages are all given up.
	maxPrivateBytes = 16 << 20
	// A fault costs about as much as comparing faultComparisons pages.
	faultComparisons = 32
	// scanWeight prices the scan of the pagemap that follows a fault, for each page of memory.
	scanWeight = 8
)

var systemPageBytes = os.Getpagesize()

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
	private    []privatePage // in order
	faulted    bool
	// calls counts those since the reset, and faults is the thread's count before the first.
	calls  int
	faults int64
}

type privatePage struct{ offset, idleResets int }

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

// Only a view's first call counts its faults, which takes two system calls. A
// view that takes more calls is taken to have had some.
func (m *mappedMemory) beginCall() {
	m.calls++
	if m.calls > 1 {
		m.faulted = true
		return
	}
	runtime.LockOSThread()
	m.faults = threadFaults()
}

func (m *mappedMemory) endCall() {
	if m.calls == 1 {
		m.faulted = m.faulted || threadFaults() != m.faults
		runtime.UnlockOSThread()
	}
}

func (m *mappedMemory) rest(int) error { return nil }

func (m *mappedMemory) reset(size, usedBytes int) error {
	m.reachBytes, m.calls = max(m.reachBytes, usedBytes, size), 0
	if size > m.mappedBytes {
		if err := mapOver(m.bytes[m.mappedBytes:size], m.original.file.fd, m.mappedBytes, unix.MAP_PRIVATE); err != nil {
			return err
		}
		m.mappedBytes, m.seams = size, append(m.seams, size)
	}
	if !m.findPrivate() {
		all := span{0, m.reachBytes}
		m.private, m.faulted, m.reachBytes = m.private[:0], false, 0
		return m.drop(all)
	}
	// Pages that were only read stay mapped, since a scan of a large memory would
	// take thousands of faults to get them back.
	kept, idle, maxIdleResets := m.private[:0], span{}, m.maxIdleResets()
	for _, page := range m.private {
		page.idleResets = m.putBack(page, size)
		if page.idleResets < maxIdleResets {
			kept = append(kept, page)
			continue
		}
		if page.offset != idle.end {
			if err := m.drop(idle); err != nil {
				return err
			}
			idle.start = page.offset
		}
		idle.end = page.offset + systemPageBytes
	}
	m.private = kept
	return m.drop(idle)
}

// maxIdleResets is how many resets in a row may find a private page unchanged before
// it is given up. Getting it back costs a fault and a scan of all memory's pages,
// so a few private pages in a large memory are kept long, and many are not.
func (m *mappedMemory) maxIdleResets() int {
	return faultComparisons + scanWeight*(m.reachBytes/systemPageBytes)/max(len(m.private), 1)
}

// putBack makes a page right again, and returns its new count of idle resets.
func (m *mappedMemory) putBack(page privatePage, size int) int {
	idleResets := page.idleResets + 1
	for offset := page.offset; offset < page.offset+systemPageBytes; offset += blockBytes {
		block, want := m.bytes[offset:offset+blockBytes], zeroBlock[:]
		if offset < size {
			want = m.original.bytes[offset : offset+blockBytes]
		}
		if !bytes.Equal(block, want) {
			copy(block, want)
			idleResets = 0
		}
	}
	return idleResets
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
	spans, err := pages.appendPrivate(nil, m.bytes[:m.reachBytes])
	known := m.private
	m.private, m.faulted = make([]privatePage, 0, len(known)+len(spans)), false
	for _, s := range spans {
		for offset := s.start; offset < s.end; offset += systemPageBytes {
			page := privatePage{offset: offset}
			for ; len(known) > 0 && known[0].offset <= offset; known = known[1:] {
				if known[0].offset == offset {
					page = known[0]
				}
			}
			m.private = append(m.private, page)
		}
	}
	return err == nil && len(m.private)*systemPageBytes <= maxPrivateBytes
}

// drop gives up a span's pages, so that it follows the original again.
func (m *mappedMemory) drop(s span) error {
	if s.start == s.end {
		return nil
	}
	if err := unix.Madvise(m.bytes[s.start:s.end], unix.MADV_DONTNEED); err != nil {
		return fmt.Errorf("reset a view: %w", err)
	}
	return nil
}
