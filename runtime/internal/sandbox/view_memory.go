package sandbox

import "golang.org/x/sys/unix"

// viewMemory is a view's private likeness of one instanceMemory.
type viewMemory interface {
	backing
	// reset makes the first size bytes equal the original's and the rest zero.
	// The view last used usedBytes. One that was extended is never reset.
	reset(size, usedBytes int) error
	// beginCall and endCall surround code that writes to it, on the same goroutine.
	beginCall()
	endCall()
	// rest is called before the view goes idle, and the original may change.
	rest(usedBytes int) error
	close()
}

func newViewMemory(original *instanceMemory, heldBytes int) (viewMemory, error) {
	bytes, err := mapAnonymous(heldBytes)
	switch {
	case err != nil:
		return nil, err
	case original.file.inRAM():
		return newMappedMemory(original, region{bytes}), nil
	case original.file != nil:
		return &remappedMemory{region: region{bytes}, original: original}, nil
	}
	return &copiedMemory{region: region{bytes}, original: original}, nil
}

// unwatched is for a viewMemory that need not know what a call wrote.
type unwatched struct{}

func (unwatched) beginCall() {}
func (unwatched) endCall()   {}

// remappedMemory maps the original's file copy-on-write, afresh for each use.
// POSIX does not say whether a private mapping sees later writes to its file, so
// there is none while the file can change.
type remappedMemory struct {
	region
	unwatched
	original *instanceMemory
}

func (r *remappedMemory) reset(size, _ int) error {
	return mapOver(r.bytes[:size], r.original.file.fd, 0, unix.MAP_PRIVATE)
}

func (r *remappedMemory) rest(usedBytes int) error {
	return mapOver(r.bytes[:usedBytes], -1, 0, unix.MAP_PRIVATE|unix.MAP_ANON)
}

// extend copies, since the memory is in several mappings.
func (r *remappedMemory) extend(size int) error {
	moved, err := moveByCopy(r.bytes, size)
	if err == nil {
		r.bytes = moved
	}
	return err
}

// copiedMemory is for an original that has no file. A reset reads all of memory.
type copiedMemory struct {
	region
	unwatched
	original *instanceMemory
}

func (c *copiedMemory) reset(size, usedBytes int) error {
	copyChanged(c.bytes, c.original.bytes[:size])
	for offset := size; offset < usedBytes; offset += blockBytes {
		copyChanged(c.bytes[offset:], zeroBlock[:])
	}
	return nil
}

func (c *copiedMemory) rest(int) error { return nil }
