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
	"strings"
	"unicode/utf8"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/vfs"
)

// Salvage yields every event that is still whole in a log's directory, with its
// TenantID, and fills in the losses as it goes. It changes nothing, and needs no
// manifest or index. Each tenant's offsets rise.
func Salvage(dir string, losses *Losses) iter.Seq2[event.Event, error] {
	return func(yield func(event.Event, error) bool) {
		s := &salvage{losses: losses, heads: map[string]uint64{}}
		l := &Log{dir: dir, options: Options{FS: vfs.OS()}}
		segments, err := s.list(l)
		losses.consult(l, segments)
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
			return
		}
		for tenant, head := range losses.Heads {
			if head > s.heads[tenant] && len(losses.Damage) == 0 {
				s.damaged(dir + ": the segments end before events that were stored, as if older files had been put back")
			}
		}
	}
}

// SalvageFile returns every whole event in the content of a segment's file, whether
// or not a manifest lists it, and even if it is temporary. Records are packed, so
// this is how to see what a file holds: a search of its bytes can miss.
func SalvageFile(path string, content []byte) ([]event.Event, error) {
	number, salt, suffix, ok := parseName(filepath.Base(path))
	if !ok || !strings.HasPrefix(suffix, segmentSuffix) {
		return nil, fmt.Errorf("%s is not named like a segment", path)
	}
	losses := &Losses{Heads: map[string]uint64{}, ruledOutBytes: map[string]int64{}, ownBytes: map[string]int64{}}
	s, l := &salvage{losses: losses, heads: map[string]uint64{}}, &Log{dir: filepath.Dir(path)}
	return s.readFrames(l.newSegment(number, salt), content)
}

type salvage struct {
	losses *Losses
	// heads has the offset of each tenant's last saved event.
	heads map[string]uint64
}

func (s *salvage) damaged(description string) { s.losses.Damage = append(s.losses.Damage, description) }

// list returns the segments in order, each with the size that it was sealed at.
// With no manifest, of two versions of one it takes the smaller: an erasure made it.
func (s *salvage) list(l *Log) ([]*segment, error) {
	m, err := l.readManifest()
	switch {
	case errors.Is(err, ErrNewerFormat):
		return nil, err
	case err != nil:
		s.damaged(fmt.Sprintf("%s: it cannot be read, so the log's end may be missing unseen", l.manifestPath()))
	default:
		l.identity = m.identity
		s.losses.LogID = l.ID()
	}
	found, sizes := map[uint32]*segment{}, map[uint32]int64{}
	for i, sealed := range m.seals {
		listed := l.newSegment(uint32(i)+1, sealed.salt)
		found[listed.number], listed.sizeBytes = listed, sealed.sizeBytes
	}
	names, err := l.options.FS.List(l.dir)
	for _, name := range names {
		if number, salt, suffix, ok := parseName(name); ok && suffix == segmentSuffix && int(number) > len(m.seals) {
			size, _ := l.fileSize(filepath.Join(l.dir, name)) // Reading it tells of any failure.
			if found[number] == nil || size < sizes[number] {
				found[number], sizes[number] = l.newSegment(number, salt), size
			}
		}
	}
	return slices.SortedFunc(maps.Values(found), func(a, b *segment) int { return int(a.number) - int(b.number) }), err
}

func (s *salvage) read(seg *segment) ([]event.Event, error) {
	data, err := os.ReadFile(seg.path())
	if os.IsNotExist(err) {
		s.damaged(fmt.Sprintf("%s: the file is missing, with its %d bytes", seg.path(), seg.sizeBytes))
		s.losses.lose(seg, 0, seg.sizeBytes)
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return s.readFrames(seg, data)
}

func (s *salvage) readFrames(seg *segment, data []byte) (events []event.Event, err error) {
	if err := seg.learnVersion(data); err != nil {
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
		s.losses.lose(seg, int64(len(data)), seg.sizeBytes)
	}
	return events, nil
}

// learnVersion reads a segment's header. If that is damaged, the version is the one
// in which some frame's first record is whole: no writer chooses the bytes there.
func (s *segment) learnVersion(data []byte) error {
	_, err := blockBody(s.path(), segmentMagic, data[:min(len(data), segmentHeaderBytes)])
	if errors.Is(err, ErrNewerFormat) {
		return err
	}
	if err == nil {
		s.version = versionOf(data)
		return nil
	}
	for at := range s.headersIn(data, 0) {
		d := decoder{data: data[at+frameHeaderBytes:]}
		d.bytes() // the tenant
		for s.version = formatVersion; s.version > 0; s.version-- {
			if s.decodeRecord(d.data, new(event.Event)) > 0 {
				return nil
			}
		}
	}
	s.version = formatVersion
	return nil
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
	events, skippedBytes, tailBytes := seg.wholeRecords(d.data, !wholeHeader)
	cutShort := wholeHeader && int64(len(body)) < header.bodyBytes
	// Only the frame's checksum covers the tenant's name. An event must never be
	// given to another tenant, so the name counts only if the damage is seen to
	// be elsewhere, and a record is seen to begin where the name ends.
	trusted := intact || !d.failed && utf8.ValidString(tenant) && len(events) > 0 &&
		(skippedBytes > 0 || cutShort || !wholeHeader) && seg.beginsWithRecord(d.data)
	if !trusted || len(events) > 0 && events[0].Offset <= s.heads[tenant] {
		events, skippedBytes, tailBytes = nil, len(data)-at, len(data)-at
	}
	for i := range events {
		events[i].TenantID, s.heads[tenant] = tenant, events[i].Offset
		s.losses.saved(tenant, events[i].Offset)
	}
	lostAt, lostEnd := int64(len(data)-tailBytes), int64(len(data))
	if wholeHeader {
		lostEnd = int64(at) + frameHeaderBytes + header.bodyBytes
	}
	if wholeHeader && len(events) > 0 {
		s.losses.loseOwn(tenant, seg, lostAt, lostEnd)
	} else {
		s.losses.lose(seg, lostAt, lostEnd)
	}
	if !intact || skippedBytes > 0 {
		s.damaged(fmt.Sprintf("%s: the batch at byte %d is damaged; %d of its events were saved, and %d bytes were not", seg.path(), at, len(events), skippedBytes))
	}
	return events
}

// beginsWithRecord reports whether data begins with a whole record, or with one
// whose size or checksum still fits the distance to the next whole record.
func (s *segment) beginsWithRecord(data []byte) bool {
	var e event.Event
	next := 0
	for next < len(data) && s.decodeRecord(data[next:], &e) == 0 {
		next++
	}
	if next < recordHeaderBytes {
		return next == 0
	}
	mended := le.AppendUint32(nil, uint32(next-recordHeaderBytes))
	return bytes.Equal(mended, data[checksumBytes:recordHeaderBytes]) ||
		s.recordChecksum(append(mended, data[recordHeaderBytes:next]...)) == le.Uint32(data)
}

// wholeRecords returns the records that pass their checksums and have rising
// offsets. Where a frame's end is not known, it stops at the first that does not,
// since those beyond may be another frame's. Of the skipped bytes, tailBytes come
// after the last record.
func (s *segment) wholeRecords(data []byte, endless bool) (events []event.Event, skippedBytes, tailBytes int) {
	for last := uint64(0); len(data) > 0; {
		var e event.Event
		if size := s.decodeRecord(data, &e); size > 0 && e.Offset > last {
			events, data, last, tailBytes = append(events, e), data[size:], e.Offset, 0
		} else if endless {
			return events, len(data), len(data)
		} else {
			data, skippedBytes, tailBytes = data[1:], skippedBytes+1, tailBytes+1
		}
	}
	return events, skippedBytes, tailBytes
}
