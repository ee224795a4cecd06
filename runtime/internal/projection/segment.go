package projection

import (
	"context"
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
	segmentEvents      = 8192
	segmentRecordBytes = 8 << 20
	maxSegmentBytes    = 64 << 20
)

// errNoSegments wraps a plugin's failure to seal or load a segment.
var errNoSegments = errors.New("the plugin failed on a segment")

// These options are valid, so neither can fail.
var (
	compressor = sync.OnceValue(func() *zstd.Encoder {
		e, _ := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(1<<20), zstd.WithLowerEncoderMem(true))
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
	// content is nil if the plugin took no event.
	content []byte
}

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
	s := &segment{header: h}
	if f.state.Folded > 0 {
		request := abi.AppendSection(nil, abi.TagSeal, nil)
		reply, err := f.instance.Call(ctx, abi.ExportApply, request, fuelFor(len(request), f.instance))
		if err == nil {
			s.content, err = bind.SectionReply(reply, abi.TagSegment)
		}
		if err != nil {
			return nil, fmt.Errorf("%w, when asked to seal one: %w", errNoSegments, err)
		}
	}
	h.Segment = &segmentHeader{After: f.after, Bytes: len(s.content)}
	return s, nil
}

// load gives a segment to the fold's instance, which is spoilt if that fails. The caller holds the whole gate.
func (f *fold) load(ctx context.Context, s *segment) error {
	if s.State.Folded == 0 {
		return nil
	}
	if err := f.start(ctx); err != nil {
		return err
	}
	request := abi.AppendSection(make([]byte, 0, len(s.content)+8), abi.TagSegment, s.content)
	reply, err := f.instance.Call(context.WithoutCancel(ctx), abi.ExportApply, request, fuelFor(len(request), f.instance))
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
	_, err := w.Write(compressor().EncodeAll(s.content, s.encode()))
	return err
}

// readSegment reads what follows a segment's header.
func readSegment(h *header, r io.Reader) (*segment, error) {
	compressed, err := io.ReadAll(r)
	if err != nil {
		return nil, err
	}
	if h.Segment == nil {
		return nil, fmt.Errorf("%w: it is no segment", errBadCheckpoint)
	}
	content, err := decompressor().DecodeAll(compressed, make([]byte, 0, min(h.Segment.Bytes, maxSegmentBytes)))
	if err != nil || len(content) != h.Segment.Bytes {
		return nil, fmt.Errorf("%w: its content fails its checksum", errBadCheckpoint)
	}
	return &segment{h, content}, nil
}
