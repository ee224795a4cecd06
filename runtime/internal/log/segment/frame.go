package segment

import (
	"bytes"
	"hash/crc32"
	"iter"

	"github.com/memrt/memrt/runtime/event"
)

const (
	// frameMagic is not UTF-8, so plain text never holds it.
	frameMagic       = "\xf5frm"
	frameHeaderBytes = 20
	// maxFrameBytes holds the largest batch with its records' overhead.
	maxFrameBytes = 2 * event.MaxBatchBytes
)

// A batch is a tenant's events, judged and stamped, that are stored as one.
type batch struct {
	tenant string
	events []event.Event
}

// A frame is what the index needs to know of a stored batch.
type frame struct {
	at, end int64
	tenant  string
	entries []entry
}

type frameHeader struct {
	bodyBytes    int64
	bodyChecksum uint32
	// syncedBytes is how much of the file was durable when the frame was written.
	syncedBytes int64
}

// headerChecksum ties a header to its file and its place there.
func (s *segment) headerChecksum(header []byte, at int64) uint32 {
	return crc32.Update(s.salt^uint32(at), castagnoli, header[:frameHeaderBytes-checksumBytes])
}

// appendFrame encodes a batch. The bytes of out are bound for the segment's end.
func (s *segment) appendFrame(out []byte, b batch, syncedBytes int64, keys *identity) ([]byte, frame) {
	start := len(out)
	f := frame{at: s.sizeBytes + int64(start), tenant: b.tenant, entries: make([]entry, len(b.events))}
	out = appendBytes(append(out, make([]byte, frameHeaderBytes)...), b.tenant)
	for i := range b.events {
		recordStart := len(out)
		out = s.appendRecord(out, &b.events[i])
		f.entries[i] = newEntry(&b.events[i], s.sizeBytes+int64(recordStart), len(out)-recordStart, keys)
	}
	header, body := out[start:], out[start+frameHeaderBytes:]
	copy(header, frameMagic)
	le.PutUint32(header[4:], uint32(len(body)))
	s.signFrame(header, f.at, syncedBytes)
	f.end = s.sizeBytes + int64(len(out))
	return out, f
}

// signFrame writes the part of a frame's header that depends on where the frame stands.
func (s *segment) signFrame(data []byte, at, syncedBytes int64) {
	le.PutUint32(data[8:], checksum(data[frameHeaderBytes:]))
	le.PutUint32(data[12:], uint32(syncedBytes))
	le.PutUint32(data[16:], s.headerChecksum(data, at))
}

func (s *segment) decodeFrameHeader(data []byte, at int64) (h frameHeader, ok bool) {
	d := decoder{data: data}
	magic := string(d.take(uint64(len(frameMagic))))
	h = frameHeader{bodyBytes: int64(d.uint32()), bodyChecksum: d.uint32(), syncedBytes: int64(d.uint32())}
	sum := d.uint32()
	return h, !d.failed && magic == frameMagic && sum == s.headerChecksum(data, at) &&
		h.bodyBytes <= maxFrameBytes && h.syncedBytes <= at
}

// headersIn searches the data at a position for whole headers, and yields them with their positions.
func (s *segment) headersIn(data []byte, at int64) iter.Seq2[int64, frameHeader] {
	return func(yield func(int64, frameHeader) bool) {
		for i := 0; ; i++ {
			skipped := bytes.Index(data[i:], []byte(frameMagic))
			if skipped < 0 {
				return
			}
			i += skipped
			if header, whole := s.decodeFrameHeader(data[i:], at+int64(i)); whole && !yield(at+int64(i), header) {
				return
			}
		}
	}
}

// decodeFrameBody decodes the body of the frame at a position. Its offsets must
// rise from its tenant's head. Its entries are appended to room.
func (s *segment) decodeFrameBody(body []byte, at int64, head func(tenant string) uint64, keys *identity, room []entry) (f frame, ok bool) {
	d := decoder{data: body}
	f = frame{at: at, end: at + frameHeaderBytes + int64(len(body)), tenant: string(d.bytes()), entries: room}
	var e event.Event
	lastOffset := head(f.tenant)
	for rest := d.data; len(rest) > 0; {
		size := s.scanRecord(rest, &e)
		if size == 0 || e.Offset <= lastOffset {
			return f, false
		}
		f.entries = append(f.entries, newEntry(&e, f.end-int64(len(rest)), size, keys))
		rest, lastOffset = rest[size:], e.Offset
	}
	return f, len(f.entries) > 0
}
