package projection

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/klauspost/compress/zstd"

	"github.com/memrt/memrt/internal/bind"
	"github.com/memrt/memrt/sdk/abi"
)

// A segment is full at so many events of the log, or once it has been given so many bytes.
const (
	segmentEvents      = 16384
	segmentRecordBytes = 8 << 20
	maxSegmentBytes    = 64 << 20
)

// errNoSegments wraps a plugin's failure to seal or load a segment.
var errNoSegments = errors.New("the plugin failed on a segment")

// These options are valid, so neither can fail.
var (
	compressor = sync.OnceValue(func() *zstd.Encoder {
		e, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(1<<20), zstd.WithLowerEncoderMem(true))
		return e
	})
	decompressor = sync.OnceValue(func() *zstd.Decoder {
		d, _ := zstd.NewReader(nil, zstd.WithDecoderMaxMemory(maxSegmentBytes))
		return d
	})
)

// segment is what a plugin made of one range of the log, in an instance that had
// seen nothing else. So it can hold nothing of an event outside that range.
type segment struct {
	*header
	// request loads it. Its content is empty if the plugin took no event.
	request []byte
}

// sectionHeadBytes is a section's tag and length.
const sectionHeadBytes = 8

func (s *segment) content() []byte { return s.request[sectionHeadBytes:] }

type segmentHeader struct {
	After uint64 `json:"after"`
	Bytes int    `json:"bytes"`
	// Full means that the range is not to be extended.
	Full bool `json:"full,omitempty"`
}

// build folds a segment that begins after one offset, and ends at another unless
// it is full sooner. If ctx ends or the plugin halts it ends there, and may be empty.
func (t foldSpec) build(ctx context.Context, after, through uint64) (*segment, error) {
	t.after, t.alone, t.saves, t.output = after, true, false, new(output)
	f, err := t.open(ctx, after)
	if err != nil {
		return nil, err
	}
	defer f.close()
	end, err := f.engine.offsetAhead(ctx, f.tenant, after, through, segmentEvents)
	if err != nil {
		return nil, err
	}
	folding, stop := context.WithCancel(ctx)
	defer stop()
	err = f.advance(folding, end, func() {
		if f.state.RecordBytes >= segmentRecordBytes {
			stop()
		}
	})
	if err != nil && (folding.Err() == nil || f.isLost()) {
		return nil, err
	}
	s, err := f.seal(context.WithoutCancel(ctx))
	if err == nil {
		s.Segment.Full = end < through && f.state.Offset == end || f.state.RecordBytes >= segmentRecordBytes
	}
	return s, err
}

// offsetAhead returns the least offset up to through by which so many events have come after another.
func (e *Engine) offsetAhead(ctx context.Context, tenant string, after, through, events uint64) (uint64, error) {
	for end := after + events; ; {
		count, err := e.Log.Count(ctx, tenant, after, end)
		if err != nil || count >= events || end >= through {
			return min(end, through), err
		}
		end += max(events-count, (end-after)/8) // Erasures and repairs leave gaps, which may be long.
	}
}

func (f *fold) seal(ctx context.Context) (*segment, error) {
	h, err := f.header(ctx)
	if err != nil {
		return nil, err
	}
	var content []byte
	if f.state.Folded > 0 {
		request := abi.AppendSection(nil, abi.TagSeal, nil)
		reply, err := f.instance.Call(ctx, abi.ExportApply, request, fuelFor(len(request), f.instance))
		if err == nil {
			content, err = bind.SectionReply(reply, abi.TagSegment)
		}
		if err != nil {
			return nil, fmt.Errorf("%w, when asked to seal one: %w", errNoSegments, err)
		}
	}
	h.Segment = &segmentHeader{After: f.after, Bytes: len(content)}
	return &segment{h, abi.AppendSection(nil, abi.TagSegment, content)}, nil
}

// load gives a segment to the fold's instance, which is spoilt if that fails. The caller holds the whole gate.
func (f *fold) load(ctx context.Context, s *segment) error {
	if s.State.Folded == 0 {
		return nil
	}
	if err := f.start(ctx); err != nil {
		return err
	}
	reply, err := f.instance.Call(context.WithoutCancel(ctx), abi.ExportApply, s.request, fuelFor(len(s.request), f.instance))
	if err == nil {
		_, err = bind.SectionReply(reply, abi.TagApplied)
	}
	if err != nil {
		return fmt.Errorf("%w, when asked to load one: %w", errNoSegments, err)
	}
	return nil
}

func (s *segment) checkpoint() checkpoint {
	return checkpoint{suffix: segmentSuffix, after: s.Segment.After, through: s.State.Offset, receipt: s.Receipt}
}

func (s *segment) write(w io.Writer) error {
	_, err := w.Write(compressor().EncodeAll(s.content(), s.encode()))
	return err
}

// buffers holds segments' room between them, since a restart would spend a tenth of its time on new pages.
var buffers = sync.Pool{New: func() any { return new([]byte) }}

func takeBuffer(size int) []byte {
	if buffer := *buffers.Get().(*[]byte); cap(buffer) >= size {
		return buffer[:0]
	}
	return make([]byte, 0, size+size/16) // The next is about as large.
}

// release ends the use of a segment's content.
func (s *segment) release() {
	buffers.Put(new(s.request))
	s.request = nil
}

// readSegment reads what follows a segment's header.
func readSegment(h *header, r io.Reader) (*segment, error) {
	if h.Segment == nil {
		return nil, fmt.Errorf("%w: it is no segment", errBadCheckpoint)
	}
	size := min(h.Segment.Bytes, maxSegmentBytes)
	compressed := bytes.NewBuffer(takeBuffer(size + 2*bytes.MinRead))
	defer func() { buffers.Put(new(compressed.Bytes())) }()
	if _, err := compressed.ReadFrom(r); err != nil {
		return nil, err
	}
	// The content is decoded in its place in the request, since a restart does this for every segment.
	request := binary.LittleEndian.AppendUint32(takeBuffer(size+2*bytes.MinRead), uint32(abi.TagSegment))
	request, err := decompressor().DecodeAll(compressed.Bytes(), binary.LittleEndian.AppendUint32(request, uint32(size)))
	if err != nil || len(request) != sectionHeadBytes+h.Segment.Bytes {
		return nil, fmt.Errorf("%w: its content fails its checksum", errBadCheckpoint)
	}
	return &segment{h, request}, nil
}
