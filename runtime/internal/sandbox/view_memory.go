package sandbox

// viewMemory is a view's private likeness of one instance's memory.
type viewMemory interface {
	backing
	// reset makes the first size bytes equal the instance's and the rest zero.
	// The view last used usedBytes. One that was extended is never reset.
	reset(size, usedBytes int) error
	// watch runs code that writes to it.
	watch(run func())
	close()
}

func newViewMemory(original *instanceMemory, heldBytes int) (viewMemory, error) {
	bytes, err := mapAnonymous(heldBytes)
	if err != nil {
		return nil, err
	}
	if original.file != nil {
		return newMappedMemory(original, region{bytes}), nil
	}
	return &copiedMemory{region: region{bytes}, original: original}, nil
}

// copiedMemory is the portable viewMemory. A reset reads all of memory.
type copiedMemory struct {
	region
	original *instanceMemory
}

func (c *copiedMemory) reset(size, usedBytes int) error {
	copyChanged(c.bytes, c.original.bytes[:size])
	for offset := size; offset < usedBytes; offset += blockBytes {
		copyChanged(c.bytes[offset:], zeroBlock[:])
	}
	return nil
}

func (c *copiedMemory) watch(run func()) { run() }
