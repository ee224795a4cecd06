package sandbox

import (
	"bytes"
	"iter"

	"golang.org/x/sys/unix"
)

// instanceMemory is the mapping that an instance runs on.
type instanceMemory struct {
	region
	// file is what views map. Without one they copy.
	file   *memoryFile
	frozen freezer
}

// newInstanceMemory does without a file if it can have none, as on a full disk.
func (e *Engine) newInstanceMemory(heldBytes int) (m *instanceMemory, err error) {
	m = new(instanceMemory)
	if m.file, err = e.newMemoryFile(); err == nil {
		err = m.file.lengthen(heldBytes)
	}
	if err == nil {
		m.bytes, err = m.file.mapShared()
	}
	if err != nil {
		m.dropFile()
		m.bytes, err = mapAnonymous(heldBytes)
	}
	return m, err
}

// newScratchMemory has no file, since only anonymous memory gets huge pages.
func newScratchMemory(heldBytes int) (*instanceMemory, error) {
	bytes, err := mapAnonymous(heldBytes)
	preferHugePages(bytes)
	return &instanceMemory{region: region{bytes}}, err
}

func (m *instanceMemory) extend(size int) (err error) {
	var moved []byte
	switch {
	case m.file == nil:
		moved, err = remap(m.bytes, size)
	case m.file.lengthen(size) != nil:
		moved, err = moveByCopy(m.bytes, size)
		m.dropFile()
	case m.file.inRAM():
		moved, err = remap(m.bytes, size)
	default:
		if moved, err = m.file.mapShared(); err == nil {
			unmap(m.bytes)
		}
	}
	if err == nil {
		m.bytes = moved
	}
	return err
}

// write is for a part of memory that has not been touched.
func (m *instanceMemory) write(offset int, content []byte) {
	part := m.bytes[offset : offset+len(content)]
	populate(part)
	copy(part, content)
}

// writeToFile reports whether it has written a large content by way of the file. That
// spares the kernel a fault for each new page, and clearing it.
func (m *instanceMemory) writeToFile(offset int, content []byte) bool {
	const leastBytes = 512 << 10
	if len(content) < leastBytes || !m.file.inRAM() || m.frozen.private {
		return false
	}
	n, err := unix.Pwrite(m.file.fd, content, int64(offset))
	mapWritten(m.bytes[offset&^(blockBytes-1) : offset+len(content)])
	return err == nil && n == len(content)
}

// written yields the spans of the first size bytes that may not be zero. Reading
// the rest of a file in RAM would make the kernel allocate it.
func (m *instanceMemory) written(size int) iter.Seq[span] {
	return func(yield func(span) bool) {
		for offset := 0; offset < size; {
			s := span{offset, size}
			if m.file.inRAM() {
				s = writtenInRAM(m.file.fd, offset, size)
			}
			if s.start == s.end || !yield(s) {
				return
			}
			offset = s.end
		}
	}
}

// copyTo copies the first size bytes to memory that holds only zeros.
func (m *instanceMemory) copyTo(to []byte, size int) {
	for s := range m.written(size) {
		for offset := s.start; offset < s.end; offset += blockBytes {
			if block := m.bytes[offset : offset+blockBytes]; !bytes.Equal(block, zeroBlock[:]) {
				copy(to[offset:], block)
			}
		}
	}
}

func (m *instanceMemory) dropFile() {
	m.file.close()
	m.file = nil
}

func (m *instanceMemory) close() {
	m.region.close()
	m.dropFile()
}
