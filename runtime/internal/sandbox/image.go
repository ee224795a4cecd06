package sandbox

import (
	"bufio"
	"bytes"
	"fmt"
	"hash/crc32"
	"io"

	"github.com/memrt/memrt/runtime/internal/sandbox/rewrite"
)

// An image is a header, the globals and a checksum, then runs of blocks, an
// empty run and a checksum. docs/internals/sandbox.md gives the bytes.
const (
	imageMagic   = "memrtimg"
	imageVersion = 1

	imageHeaderBytes = 72
	runHeaderBytes   = 8
	blockBytes       = 4096
	maxRunBytes      = 256 * blockBytes
)

var (
	castagnoli = crc32.MakeTable(crc32.Castagnoli)
	zeroBlock  [blockBytes]byte
)

// WriteImage writes the instance's whole state, for Module.Restore. It leaves
// out blocks of memory that are as they were before the guest first ran.
func (i *Instance) WriteImage(w io.Writer) error {
	if i.unusable != nil {
		return i.unusable
	}
	out := imageWriter{to: bufio.NewWriterSize(w, 64<<10)}
	out.write(i.imageHeader())
	out.writeChecksum()
	i.changedRuns(func(start, end int) {
		out.write(le.AppendUint32(le.AppendUint32(nil, uint32(start/blockBytes)), uint32((end-start)/blockBytes)))
		out.write(i.memory.bytes[start:end])
	})
	out.write(make([]byte, runHeaderBytes))
	out.writeChecksum()
	if err := out.to.Flush(); err != nil {
		return fmt.Errorf("write the image: %w", err)
	}
	return nil
}

func (i *Instance) imageHeader() []byte {
	header := le.AppendUint32([]byte(imageMagic), imageVersion)
	header = le.AppendUint32(header, rewrite.Version)
	header = append(header, i.module.hash[:]...)
	header = le.AppendUint64(header, i.state.world.elapsedNanos)
	header = le.AppendUint64(header, i.state.world.randomState)
	header = le.AppendUint32(header, uint32(i.state.memoryBytes/rewrite.PageBytes))
	header = le.AppendUint32(header, uint32(len(i.state.globals)))
	for _, global := range i.state.globals {
		header = le.AppendUint64(header, global)
	}
	return header
}

// changedRuns visits, in order, the runs of blocks that differ from the
// module's initial memory. Initial data was written too, so what was never
// written is unchanged.
func (i *Instance) changedRuns(visit func(start, end int)) {
	for offset := 0; offset < i.state.memoryBytes; {
		start, end := i.memory.written(offset)
		end = min(end, i.state.memoryBytes)
		for offset = start; offset < end; {
			run := offset
			for offset < min(end, run+maxRunBytes) && i.changed(offset) {
				offset += blockBytes
			}
			if offset > run {
				visit(run, offset)
			} else {
				offset += blockBytes
			}
		}
	}
}

func (i *Instance) changed(offset int) bool {
	initial, source := zeroBlock[:], i.module.program.source
	if at := offset - source.DataOffset; at >= 0 && at < len(source.Data) {
		initial = source.Data[at : at+blockBytes]
	}
	return !bytes.Equal(i.memory.bytes[offset:offset+blockBytes], initial)
}

type imageWriter struct {
	to  *bufio.Writer
	sum uint32
}

func (w *imageWriter) write(p []byte) {
	w.sum = crc32.Update(w.sum, castagnoli, p)
	_, _ = w.to.Write(p) // Flush returns the first error.
}

// writeChecksum writes the sum of everything so far but earlier checksums.
func (w *imageWriter) writeChecksum() { _, _ = w.to.Write(le.AppendUint32(nil, w.sum)) }
