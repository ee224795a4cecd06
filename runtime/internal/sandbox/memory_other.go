//go:build !linux

package sandbox

import "errors"

// memoryFile exists only on Linux. Elsewhere views copy.
type memoryFile struct{}

func newMemoryFile(_, _ int) (*memoryFile, []byte, error) { return nil, nil, errors.ErrUnsupported }

func (*memoryFile) written(offset, size int) (start, end int) { return offset, size }

func (*memoryFile) close() {}

func newMappedMemory(original *instanceMemory, r region) viewMemory {
	return &copiedMemory{region: r, original: original}
}

func remap(mapping []byte, size int) ([]byte, error) {
	moved, err := mapAnonymous(size)
	if err != nil {
		return nil, err
	}
	copyChanged(moved, mapping)
	unmap(mapping)
	return moved, nil
}

func populate([]byte) {}
