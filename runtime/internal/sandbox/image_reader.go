package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io"

	"github.com/klauspost/compress/zstd"
	"golang.org/x/sync/errgroup"

	"github.com/memrt/memrt/runtime/internal/sandbox/rewrite"
)

// These bound what is read before the checksum that covers it.
const (
	maxImageGlobals    = 1 << 12
	maxCompressedBytes = chunkBytes + blockBytes
)

// CheckImage reads an image to its end and checks its form and checksums, but
// not whose it is. Damage wraps ErrBadImage.
func CheckImage(image io.Reader) error { return DecodeImage(io.Discard, image) }

// DecodeImage is like CheckImage, and writes the blocks of memory that the
// image holds, in order and decompressed.
func DecodeImage(to io.Writer, image io.Reader) error {
	r := &imageReader{from: image}
	header, err := r.readHeader()
	if err != nil {
		return err
	}
	return r.readMemory(header.state.memoryBytes, 1, func(_ int, run []byte) error {
		_, err := to.Write(run)
		return err
	})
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

// readMemory hands put each run of blocks. With one worker they come in order.
func (r *imageReader) readMemory(memoryBytes, workers int, put func(offset int, run []byte) error) error {
	decoder, err := zstd.NewReader(nil, zstd.WithDecoderConcurrency(workers), zstd.WithDecoderMaxMemory(chunkBytes))
	if err != nil {
		return err
	}
	defer decoder.Close()
	group, failed := errgroup.WithContext(context.Background())
	buffers := make(chan []byte, workers)
	for range workers {
		buffers <- nil
	}
	for least := uint32(0); failed.Err() == nil; {
		c, err := r.readChunk(least)
		if err != nil || c.number == lastChunk {
			return cmp.Or(group.Wait(), err)
		}
		least = c.number + 1
		buffer := <-buffers
		group.Go(func() error {
			content, err := decoder.DecodeAll(c.compressed, buffer[:0])
			defer func() { buffers <- content }()
			if err != nil || len(content) != c.contentBytes() {
				return badImage("a chunk of its memory does not decompress")
			}
			return c.putRuns(content, memoryBytes, put)
		})
	}
	return group.Wait()
}

func (r *imageReader) readChunk(least uint32) (*chunk, error) {
	header := make([]byte, chunkHeaderBytes)
	if err := r.read(header); err != nil {
		return nil, err
	}
	c, size := &chunk{number: le.Uint32(header)}, le.Uint32(header[4:])
	if c.number < least || size > maxCompressedBytes {
		return nil, badImage("the header of a chunk is damaged")
	}
	copy(c.blocks[:], header[8:])
	c.compressed = make([]byte, size)
	if err := r.read(c.compressed); err != nil {
		return nil, err
	}
	return c, r.readChecksum("memory")
}

func (c *chunk) putRuns(content []byte, memoryBytes int, put func(offset int, run []byte) error) error {
	for block := 0; block < chunkBlocks; block++ {
		first := block
		for block < chunkBlocks && c.has(block) {
			block++
		}
		offset, size := int(c.number)*chunkBytes+first*blockBytes, (block-first)*blockBytes
		if size == 0 {
			continue
		}
		if offset+size > memoryBytes {
			return badImage("it has blocks past the end of its memory")
		}
		if err := put(offset, content[:size]); err != nil {
			return err
		}
		content = content[size:]
	}
	return nil
}
