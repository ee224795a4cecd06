package sandbox

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"
	"sync"

	"github.com/klauspost/compress/zstd"
)

// wordBytes is the unit in which an overlay differs from the base. A Go guest
// that has folded 20 events has touched 80 pages, but only a seventh of their words.
const wordBytes = 8

// overlay is what a small instance has changed of the base's memory, compressed.
// No other process reads it. Before compression it is the number of spans, each
// span's gap and length in words, and then the content of them all.
type overlay struct {
	// One of these holds it, unless it is empty.
	inRAM  cellList
	onDisk filed
}

func (o *overlay) heldBytes() int { return o.inRAM.heldBytes() }

func (o *overlay) free() {
	o.inRAM.free()
	o.onDisk.free()
}

// maxEncoders bounds the overlays that are made at once. Each encoder keeps about 2 MiB.
const maxEncoders = 4

var (
	overlayEncoder = sync.OnceValues(func() (*zstd.Encoder, error) {
		return zstd.NewWriter(nil, zstd.WithWindowSize(128<<10), zstd.WithLowerEncoderMem(true), zstd.WithEncoderConcurrency(min(cores(), maxEncoders)))
	})
	overlayDecoder = sync.OnceValues(func() (*zstd.Decoder, error) { return zstd.NewReader(nil, zstd.WithDecoderConcurrency(0)) })
	overlayBuffers = sync.Pool{New: func() any { return new(overlayBuffer) }}
)

type overlayBuffer struct{ plain, compressed []byte }

// differences appends the spans in which the first size bytes of memory differ
// from the base, and reports whether they are few enough for an overlay.
func (b *base) differences(memory *instanceMemory, size int, spans []span) (_ []span, small bool) {
	total := 0
	for written := range memory.written(size) {
		for offset := written.start; offset < written.end; offset += blockBytes {
			block, original := memory.bytes[offset:offset+blockBytes], b.block(offset)
			if bytes.Equal(block, original) {
				continue
			}
			for at := 0; at < blockBytes; at += wordBytes {
				if le.Uint64(block[at:]) == le.Uint64(original[at:]) {
					continue
				}
				// A span of its own would cost more than one word that is the same.
				if last := len(spans) - 1; last >= 0 && spans[last].end+wordBytes >= offset+at {
					spans[last].end = offset + at + wordBytes
				} else {
					spans = append(spans, span{offset + at, offset + at + wordBytes})
				}
				total += wordBytes
			}
			if total > maxOverlayBytes {
				return spans, false
			}
		}
	}
	return spans, true
}

// store fills an empty overlay with spans of memory.
func (o *overlay) store(e *Engine, memory []byte, spans []span) error {
	encoder, err := overlayEncoder()
	if err != nil {
		return err
	}
	buffer := overlayBuffers.Get().(*overlayBuffer)
	defer overlayBuffers.Put(buffer)
	plain, end := binary.AppendUvarint(buffer.plain[:0], uint64(len(spans))), 0
	for _, s := range spans {
		plain = binary.AppendUvarint(plain, uint64(s.start-end)/wordBytes)
		plain, end = binary.AppendUvarint(plain, uint64(s.end-s.start)/wordBytes), s.end
	}
	for _, s := range spans {
		plain = append(plain, memory[s.start:s.end]...)
	}
	buffer.plain, buffer.compressed = plain, encoder.EncodeAll(plain, buffer.compressed[:0])
	if e.HeldBytes() >= e.unfiledBytes {
		o.onDisk = e.overlays.put(e.MemoryDir, buffer.compressed)
	}
	if o.onDisk.size > 0 {
		return nil
	}
	return o.inRAM.fill(buffer.compressed)
}

// apply writes the overlay to memory that equals the base's, and appends its spans.
func (o *overlay) apply(memory []byte, spans []span) ([]span, error) {
	if o.inRAM.size+o.onDisk.size == 0 {
		return spans, nil
	}
	buffer := overlayBuffers.Get().(*overlayBuffer)
	defer overlayBuffers.Put(buffer)
	buffer.compressed = o.inRAM.appendTo(buffer.compressed[:0])
	if size := o.onDisk.size; size > 0 {
		buffer.compressed = slices.Grow(buffer.compressed, size)[:size]
		if err := o.onDisk.read(buffer.compressed); err != nil {
			return spans, err
		}
	}
	decoder, err := overlayDecoder()
	if err == nil {
		buffer.plain, err = decoder.DecodeAll(buffer.compressed, buffer.plain[:0])
	}
	if err != nil {
		return spans, fmt.Errorf("decompress a guest's memory: %w", err)
	}
	rest := buffer.plain
	next := func() int {
		value, size := binary.Uvarint(rest)
		rest = rest[size:]
		return int(value)
	}
	end := 0
	for range next() {
		start := end + next()*wordBytes
		end = start + next()*wordBytes
		spans = append(spans, span{start, end})
	}
	for _, s := range spans {
		rest = rest[copy(memory[s.start:s.end], rest):]
	}
	return spans, nil
}
