package segment

import (
	"errors"
	"os"
	"reflect"
	"testing"
	"time"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/vfs"
)

func fullEvent() event.Event {
	e := note("a")
	e.Offset, e.Metadata = 7, []byte(`{"source":"test"}`)
	e.Timestamp, e.RecordedAt = time.Unix(-5, 6).UTC(), time.Unix(1_700_000_000, 8).UTC()
	return e
}

func TestUnknownFieldsAreSkipped(t *testing.T) {
	want, s := fullEvent(), new(Log).newSegment(1, 2)
	record := appendBytes(append(s.appendRecord(nil, &want), 99), "a later field")
	record = withRecordHeader(s, record[recordHeaderBytes:])
	var got event.Event
	if size := s.decodeRecord(record, &got); size != len(record) || !reflect.DeepEqual(got, want) {
		t.Fatalf("got %+v in %d bytes", got, size)
	}
}

func withRecordHeader(s *segment, fields []byte) []byte {
	rest := append(le.AppendUint32(nil, uint32(len(fields))), fields...)
	return append(le.AppendUint32(nil, s.recordChecksum(rest)), rest...)
}

func withFrameHeader(s *segment, body []byte) []byte {
	header := le.AppendUint32(le.AppendUint32([]byte(frameMagic), uint32(len(body))), checksum(body))
	header = le.AppendUint32(header, 0)
	return append(le.AppendUint32(header, s.headerChecksum(header, s.sizeBytes)), body...)
}

// FuzzSegment puts bytes at the end of a segment: raw, as a frame's body, or as
// a record's fields. The last two get right checksums, to reach what lies behind.
func FuzzSegment(f *testing.F) {
	original := vfs.NewMem()
	l := openTest(f, Options{FS: original})
	appendEach(f, l, "first")
	check(f, l.Close())
	s, e := l.lastSegment(), fullEvent()
	stored := readFile(f, original, s.path())
	frame, _ := s.appendFrame(nil, batch{testTenant, []event.Event{e}}, s.sizeBytes, &l.identity)
	f.Add(uint8(0), frame)
	f.Add(uint8(1), frame[frameHeaderBytes:])
	for _, e := range []event.Event{e, embedding(f, 9, 48)} {
		e.Offset = 7
		f.Add(uint8(2), s.appendRecord(nil, &e)[recordHeaderBytes:])
	}

	f.Fuzz(func(t *testing.T, depth uint8, data []byte) {
		if depth%3 == 2 {
			data = append(appendBytes(nil, testTenant), withRecordHeader(s, data)...)
		}
		if depth%3 >= 1 {
			data = withFrameHeader(s, data)
		}
		options := Options{FS: copyLog(t, original), SegmentBytes: 64}
		check(t, vfs.Replace(options.FS, s.path(), append(stored[:len(stored):len(stored)], data...)))
		var answers [2][]event.Event
		for i := range answers { // From a scan, and then from the index.
			l, err := Open(testDir, options)
			if i == 0 && errors.Is(err, log.ErrDamaged) {
				return
			}
			check(t, err)
			answers[i], err = readAll(t, l, testTenant, log.Filter{})
			wantSound(t, l)
			check(t, err, l.Close())
		}
		if answers[0][0].ID != "first" || !reflect.DeepEqual(answers[0], answers[1]) {
			t.Fatalf("read %v, then %v", answers[0], answers[1])
		}
	})
}

// Every later build must read testdata/v1, which version 1 wrote.
func TestVersion1(t *testing.T) {
	dir := t.TempDir()
	check(t, os.CopyFS(dir, os.DirFS("testdata/v1")))
	l, err := Open(dir, Options{})
	check(t, err)
	defer l.Close()
	want := fullEvent()
	want.TenantID, want.Offset = testTenant, 1
	if got, err := l.ByID(t.Context(), testTenant, "a"); err != nil || !reflect.DeepEqual(got, want) {
		t.Fatalf("got %+v, %v", got, err)
	}
	appendEach(t, l, "d", "e")
	wantIDs(t, l, "a b c d e")
	wantSound(t, l)
}
