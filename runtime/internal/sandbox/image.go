package sandbox

import (
	"bufio"
	"bytes"
	"fmt"
	"hash/crc32"
	"io"
	"math"
	"math/bits"

	"github.com/klauspost/compress/zstd"

	"github.com/memrt/memrt/runtime/internal/sandbox/rewrite"
)

// An image is a header, the globals and a checksum, then compressed chunks of
// memory, each with a checksum. docs/internals/sandbox.md gives the bytes.
const (
	imageMagic   = "memrtimg"
	imageVersion = 2

	imageHeaderBytes = 72
	blockBytes       = 4096
	chunkBlocks      = 256
	chunkBytes       = chunkBlocks * blockBytes
	chunkHeaderBytes = 8 + chunkBlocks/8
	// lastChunk is the number of the empty chunk that ends an image.
	lastChunk = math.MaxUint32
)

var (
	castagnoli = crc32.MakeTable(crc32.Castagnoli)
	zeroBlock  [blockBytes]byte
)

// chunk is those blocks of one MiB of memory that an image holds.
type chunk struct {
	number     uint32
	blocks     [chunkBlocks / 8]byte // a bit for each
	compressed []byte
}

func (c *chunk) has(block int) bool { return c.blocks[block/8]>>(block%8)&1 != 0 }

func (c *chunk) contentBytes() (size int) {
	for _, b := range c.blocks {
		size += bits.OnesCount8(b) * blockBytes
	}
	return size
}

// WriteImage writes the snapshot, for Module.Restore. It leaves out blocks of
// memory that are as they were before the guest first ran. A snapshot can be
// written once.
func (s *Snapshot) WriteImage(w io.Writer) error {
	if s.spent {
		return errClosed
	}
	s.spent = true
	encoder, err := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1),
		zstd.WithWindowSize(chunkBytes), zstd.WithEncoderCRC(false))
	if err != nil {
		return err
	}
	out := imageWriter{to: bufio.NewWriterSize(w, 64<<10)}
	err = out.write(s.imageHeader())
	var compressed []byte
	buffer := make([]byte, chunkBytes)
	for offset := 0; offset < s.state.memoryBytes && err == nil; offset += chunkBytes {
		memory := buffer[:min(chunkBytes, s.state.memoryBytes-offset)]
		if err := s.memory.read(memory, offset); err != nil {
			return fmt.Errorf("read the guest's memory: %w", err)
		}
		if c, content := s.changedBlocks(memory, offset); len(content) > 0 {
			compressed = encoder.EncodeAll(content, compressed[:0])
			c.compressed = compressed
			err = out.writeChunk(c)
		}
	}
	_ = out.writeChunk(chunk{number: lastChunk}) // Flush returns the first error.
	if err := out.to.Flush(); err != nil {
		return fmt.Errorf("write the image: %w", err)
	}
	return nil
}

func (s *Snapshot) imageHeader() []byte {
	header := le.AppendUint32([]byte(imageMagic), imageVersion)
	header = le.AppendUint32(header, rewrite.Version)
	header = append(header, s.module.hash[:]...)
	header = le.AppendUint64(header, s.state.world.elapsedNanos)
	header = le.AppendUint64(header, s.state.world.randomState)
	header = le.AppendUint32(header, uint32(s.state.memoryBytes/rewrite.PageBytes))
	header = le.AppendUint32(header, uint32(len(s.state.globals)))
	for _, global := range s.state.globals {
		header = le.AppendUint64(header, global)
	}
	return header
}

// changedBlocks moves the blocks that differ from the module's initial memory
// to the front of a chunk's memory.
func (s *Snapshot) changedBlocks(memory []byte, offset int) (c chunk, content []byte) {
	c.number, content = uint32(offset/chunkBytes), memory[:0]
	for n := range len(memory) / blockBytes {
		block := memory[n*blockBytes:][:blockBytes]
		if !bytes.Equal(block, s.module.program.initialBlock(offset+n*blockBytes)) {
			c.blocks[n/8] |= 1 << (n % 8)
			content = append(content, block...)
		}
	}
	return c, content
}

type imageWriter struct {
	to  *bufio.Writer
	sum uint32
}

// write writes parts, and then the sum of everything so far but earlier sums.
func (w *imageWriter) write(parts ...[]byte) error {
	for _, part := range parts {
		w.sum = crc32.Update(w.sum, castagnoli, part)
		_, _ = w.to.Write(part) // The last write returns the first error.
	}
	_, err := w.to.Write(le.AppendUint32(nil, w.sum))
	return err
}

func (w *imageWriter) writeChunk(c chunk) error {
	return w.write(le.AppendUint32(le.AppendUint32(nil, c.number), uint32(len(c.compressed))), c.blocks[:], c.compressed)
}
