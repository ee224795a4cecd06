package segment

import (
	"bytes"
	"errors"
	"fmt"
	"iter"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"unicode/utf8"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/vfs"
)

// Salvage yields every event that is still whole in a log's directory, with its
// TenantID, and tells of each stretch that it cannot read. It changes nothing,
// and needs no manifest or index. Each tenant's offsets rise.
func Salvage(dir string, damaged func(description string)) iter.Seq2[event.Event, error] {
	return func(yield func(event.Event, error) bool) {
		s := &salvage{damaged: damaged, heads: map[string]uint64{}}
		segments, err := s.list(dir)
		for i := 0; i < len(segments) && err == nil; i++ {
			var events []event.Event
			events, err = s.read(segments[i])
			for _, e := range events {
				if !yield(e, nil) {
					return
				}
			}
		}
		if err != nil {
			yield(event.Event{}, err)
		}
	}
}

type salvage struct {
	damaged func(string)
	heads   map[string]uint64
}

// list returns the segments in order, each with the size that it was sealed at.
// With no manifest, of two versions of one it takes the smaller: an erasure made it.
func (s *salvage) list(dir string) ([]*segment, error) {
	l := &Log{dir: dir, options: Options{FS: vfs.OS()}}
	m, err := l.readManifest()
	if errors.Is(err, ErrNewerFormat) {
		return nil, err
	} else if err != nil {
		s.damaged(fmt.Sprintf("%s: it cannot be read, so nothing says whether the log's end is missing", l.manifestPath()))
	}
	found, sizes := map[uint32]*segment{}, map[uint32]int64{}
	for i, sealed := range m.seals {
		listed := l.newSegment(uint32(i)+1, sealed.salt)
		found[listed.number], listed.sizeBytes = listed, sealed.sizeBytes
	}
	names, err := l.options.FS.List(dir)
	for _, name := range names {
		if number, salt, suffix, ok := parseName(name); ok && suffix == segmentSuffix && int(number) > len(m.seals) {
			size, _ := l.fileSize(filepath.Join(dir, name)) // Reading it tells of any failure.
			if found[number] == nil || size < sizes[number] {
				found[number], sizes[number] = l.newSegment(number, salt), size
			}
		}
	}
	return slices.SortedFunc(maps.Values(found), func(a, b *segment) int { return int(a.number) - int(b.number) }), err
}

func (s *salvage) read(seg *segment) (events []event.Event, err error) {
	data, err := os.ReadFile(seg.path())
	if os.IsNotExist(err) {
		s.damaged(fmt.Sprintf("%s: the file is missing, with its %d bytes", seg.path(), seg.sizeBytes))
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	if _, err := blockBody(seg.path(), segmentMagic, data[:min(len(data), segmentHeaderBytes)]); errors.Is(err, ErrNewerFormat) {
		return nil, err
	}
	for at := segmentHeaderBytes; at < len(data); {
		header, whole := seg.decodeFrameHeader(data[at:], int64(at))
		end := at + frameHeaderBytes + int(header.bodyBytes)
		if !whole || end > len(data) {
			end = len(data)
			for next := range seg.headersIn(data[at+1:], int64(at+1)) {
				end = int(next)
				break
			}
		}
		events = append(events, s.readFrame(seg, data[:end], at, header, whole)...)
		at = end
	}
	if int64(len(data)) < seg.sizeBytes {
		s.damaged(fmt.Sprintf("%s: it ends at byte %d, and the %d bytes after that are lost", seg.path(), len(data), seg.sizeBytes-int64(len(data))))
	}
	return events, nil
}

// readFrame returns the whole records of what lies from a position to the end of
// data, where a frame should be.
func (s *salvage) readFrame(seg *segment, data []byte, at int, header frameHeader, wholeHeader bool) (events []event.Event) {
	body := data[min(at+frameHeaderBytes, len(data)):]
	d := decoder{data: body}
	tenant := string(d.bytes())
	intact := wholeHeader && checksum(body) == header.bodyChecksum
	if !intact && bytes.Count(data[at:], []byte{0}) == len(data)-at && int64(at) >= seg.sizeBytes {
		return nil // These are the zeros that the writer lays ahead.
	}
	events, skippedBytes := wholeRecords(d.data, !wholeHeader)
	cutShort := wholeHeader && int64(len(body)) < header.bodyBytes
	// Only the frame's checksum covers the tenant's name. An event must never be
	// given to another tenant, so the name counts only if the damage is seen to
	// be elsewhere, and a record is seen to begin where the name ends.
	trusted := intact || !d.failed && utf8.ValidString(tenant) && len(events) > 0 &&
		(skippedBytes > 0 || cutShort || !wholeHeader) && beginsWithRecord(d.data)
	if !trusted || len(events) > 0 && events[0].Offset <= s.heads[tenant] {
		events, skippedBytes = nil, len(data)-at
	}
	for i := range events {
		events[i].TenantID, s.heads[tenant] = tenant, events[i].Offset
	}
	if !intact || skippedBytes > 0 {
		s.damaged(fmt.Sprintf("%s: the batch at byte %d is damaged; %d of its events were saved, and %d bytes were not", seg.path(), at, len(events), skippedBytes))
	}
	return events
}

// beginsWithRecord reports whether data begins with a whole record, or with one
// whose size or checksum still fits the distance to the next whole record.
func beginsWithRecord(data []byte) bool {
	var e event.Event
	next := 0
	for next < len(data) && decodeRecord(data[next:], &e) == 0 {
		next++
	}
	if next < recordHeaderBytes {
		return next == 0
	}
	mended := le.AppendUint32(nil, uint32(next-recordHeaderBytes))
	return bytes.Equal(mended, data[checksumBytes:recordHeaderBytes]) ||
		checksum(append(mended, data[recordHeaderBytes:next]...)) == le.Uint32(data)
}

// wholeRecords returns the records that pass their checksums and have rising
// offsets. Where a frame's end is not known, it stops at the first that does not,
// since those beyond may be another frame's.
func wholeRecords(data []byte, endless bool) (events []event.Event, skippedBytes int) {
	for last := uint64(0); len(data) > 0; {
		var e event.Event
		if size := decodeRecord(data, &e); size > 0 && e.Offset > last {
			events, data, last = append(events, e), data[size:], e.Offset
		} else if endless {
			return events, len(data)
		} else {
			data, skippedBytes = data[1:], skippedBytes+1
		}
	}
	return events, skippedBytes
}
