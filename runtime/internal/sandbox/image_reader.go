package sandbox

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io"

	"github.com/memrt/memrt/runtime/internal/sandbox/rewrite"
)

// maxImageGlobals bounds what is read before the first checksum.
const maxImageGlobals = 1 << 12

// CheckImage reads an image to its end and checks its form and checksums, but
// not whose it is. Damage wraps ErrBadImage.
func CheckImage(image io.Reader) error {
	r := &imageReader{from: image}
	header, err := r.readHeader()
	if err != nil {
		return err
	}
	scratch := make([]byte, maxRunBytes)
	return r.readRuns(header.state.memoryBytes, func(_, size int) ([]byte, error) { return scratch[:size], nil })
}

type imageHeader struct {
	rewriterVersion uint32
	module          moduleHash
	state           state
}

func (h *imageHeader) checkFits(m *Module) error {
	switch {
	case h.module != m.hash:
		return badImage("it is of module %.6x, not %.6x", h.module, m.hash)
	case h.rewriterVersion != rewrite.Version:
		return badImage("it is from rewriter version %d, not %d", h.rewriterVersion, rewrite.Version)
	case len(h.state.globals) != m.program.source.MutableGlobals, h.state.memoryBytes < m.program.minBytes():
		return badImage("its globals or memory do not fit the module")
	}
	return nil
}

func badImage(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrBadImage, fmt.Sprintf(format, args...))
}

type imageReader struct {
	from io.Reader
	sum  uint32
}

func (r *imageReader) read(p []byte) error {
	_, err := io.ReadFull(r.from, p)
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return badImage("it is cut short")
	} else if err != nil {
		return fmt.Errorf("read the image: %w", err)
	}
	r.sum = crc32.Update(r.sum, castagnoli, p)
	return nil
}

func (r *imageReader) readChecksum(part string) error {
	want := r.sum
	var got [crc32.Size]byte
	if err := r.read(got[:]); err != nil {
		return err
	}
	r.sum = want
	if le.Uint32(got[:]) != want {
		return badImage("the checksum of its %s is wrong", part)
	}
	return nil
}

func (r *imageReader) readHeader() (*imageHeader, error) {
	fixed := make([]byte, imageHeaderBytes)
	if err := r.read(fixed); err != nil {
		return nil, err
	}
	version, pages, count := le.Uint32(fixed[8:]), le.Uint32(fixed[64:]), le.Uint32(fixed[68:])
	switch {
	case string(fixed[:8]) != imageMagic:
		return nil, badImage("it does not start with %q", imageMagic)
	case version != imageVersion:
		return nil, badImage("it has format version %d, not %d", version, imageVersion)
	case pages > rewrite.MaxPages || count > maxImageGlobals:
		return nil, badImage("its header is damaged")
	}
	header := &imageHeader{rewriterVersion: le.Uint32(fixed[12:]), module: moduleHash(fixed[16:48])}
	header.state.world = world{elapsedNanos: le.Uint64(fixed[48:]), randomState: le.Uint64(fixed[56:])}
	header.state.memoryBytes = int(pages) * rewrite.PageBytes

	globals := make([]byte, 8*count)
	if err := r.read(globals); err != nil {
		return nil, err
	}
	for ; len(globals) > 0; globals = globals[8:] {
		header.state.globals = append(header.state.globals, le.Uint64(globals))
	}
	return header, r.readChecksum("header")
}

// readRuns reads each run into the place that destination gives for it.
func (r *imageReader) readRuns(memoryBytes int, destination func(offset, size int) ([]byte, error)) error {
	header := make([]byte, runHeaderBytes)
	for end := 0; ; {
		if err := r.read(header); err != nil {
			return err
		}
		offset, size := int(le.Uint32(header))*blockBytes, int(le.Uint32(header[4:]))*blockBytes
		if size == 0 {
			return r.readChecksum("memory")
		}
		if offset < end || size > maxRunBytes || offset+size > memoryBytes {
			return badImage("a run of its memory is out of place")
		}
		end = offset + size
		to, err := destination(offset, size)
		if err != nil {
			return err
		}
		if err := r.read(to); err != nil {
			return err
		}
	}
}
