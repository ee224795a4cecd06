package segment

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/vfs"
)

// A counter counts the bytes read from segments.
type counter struct {
	vfs.FS
	readBytes int
}

type countedFile struct {
	vfs.File
	counter *counter
}

func (m *counter) Open(path string) (vfs.File, error) {
	file, err := m.FS.Open(path)
	if err != nil || !strings.HasSuffix(path, segmentSuffix) {
		return file, err
	}
	return countedFile{file, m}, nil
}

func (f countedFile) ReadAt(p []byte, at int64) (int, error) {
	f.counter.readBytes += len(p)
	return f.File.ReadAt(p, at)
}

func notes(from, count int) []event.Event {
	batch := make([]event.Event, count)
	for i := range batch {
		batch[i] = note(fmt.Sprint("id-", from+i))
	}
	return batch
}

func TestReadsTouchOnlyWhatTheyReturn(t *testing.T) {
	m := &counter{FS: vfs.NewMem()}
	l := openTest(t, Options{FS: m})
	batch := notes(0, event.MaxBatchEvents)
	batch[70].Type = "rare"
	_, err := l.Append(t.Context(), testTenant, batch)
	check(t, err)
	_, err = l.Append(t.Context(), "small", notes(0, 1))
	check(t, err, l.Close())

	cheap := func(what string, err error) {
		t.Helper()
		if err != nil || m.readBytes > 200 {
			t.Errorf("%s read %d bytes: %v", what, m.readBytes, err)
		}
		m.readBytes = 0
	}
	m.readBytes = 0
	l, err = Open(testDir, Options{FS: m})
	cheap("Open", err)
	_, err = l.ByID(t.Context(), testTenant, "id-5000")
	cheap("ByID", err)
	_, err = l.ByOffset(t.Context(), testTenant, 5000)
	cheap("ByOffset", err)
	for _, filter := range []log.Filter{{EntityID: "entity-id-9"}, {Types: []string{"ra*"}}, {After: 9999}} {
		events, err := readAll(t, l, testTenant, filter)
		if cheap(fmt.Sprintf("%+v", filter), err); len(events) != 1 {
			t.Errorf("%+v gave %d events", filter, len(events))
		}
	}
	_, err = readAll(t, l, "small", log.Filter{})
	cheap("a small tenant", err)

	index := readFile(t, m, paths(t, m, indexSuffix)[0])
	if bytes.Contains(index, []byte("id-")) || len(index) > 33*event.MaxBatchEvents {
		t.Errorf("the index has names, or is too large at %d bytes", len(index))
	}
}

func TestReadingWritesNothing(t *testing.T) {
	for _, segmentBytes := range []int64{0, smallSegmentBytes} {
		options := Options{FS: vfs.NewMem(), SegmentBytes: segmentBytes}
		l := openTest(t, options)
		appendEach(t, l, "a", "b", "c", "d")
		check(t, l.Close())
		options.FS.(*vfs.Mem).Intercept(func(call vfs.Call) error {
			if call.Op.Changes() {
				t.Errorf("unexpected %v", call)
			}
			return nil
		})
		l = openTest(t, options)
		wantIDs(t, l, "a b c d")
		appendEach(t, l, "a")
		wantSound(t, l)
		check(t, l.Sync(t.Context()), l.Close())
	}
}

func TestMissingIndexesComeBack(t *testing.T) {
	mem := closedLog(t)
	removeIndexes(t, mem)
	wantIDs(t, openTest(t, Options{FS: mem, SegmentBytes: smallSegmentBytes}), eightIDs)
	if got := paths(t, mem, indexSuffix); len(got) != 3 {
		t.Fatalf("got %v", got)
	}
}

func TestASmallLogIsSmall(t *testing.T) {
	mem := vfs.NewMem()
	l := openTest(t, Options{FS: mem})
	appendEach(t, l, "a", "b", "c", "d", "e")
	s := l.lastSegment()
	if size := int64(len(readFile(t, mem, s.path()))); size > 2*s.sizeBytes {
		t.Errorf("%d bytes of frames take %d", s.sizeBytes, size)
	}
	check(t, l.Close())
	if size := int64(len(readFile(t, mem, s.path()))); size != s.sizeBytes {
		t.Errorf("%d bytes of frames take %d after Close", s.sizeBytes, size)
	}
}

func TestCollidingHashes(t *testing.T) {
	l := InMemory()
	var a, b string
	for seen := map[uint32]string{}; a == ""; {
		b = fmt.Sprint(len(seen))
		hash := l.identity.hash(b)
		a, seen[hash] = seen[hash], b
	}
	_, err := l.Append(t.Context(), testTenant, append(notes(0, fewRows), event.Event{ID: a, EntityID: a}))
	check(t, err)
	if _, err := l.ByID(t.Context(), testTenant, b); !errors.Is(err, log.ErrNotFound) {
		t.Fatalf("got %v", err)
	}
	_, err = l.Append(t.Context(), testTenant, []event.Event{{ID: b, EntityID: b, ExpectedOffset: new(uint64(0))}})
	check(t, err)
	for _, name := range []string{a, b} {
		e, idErr := l.ByID(t.Context(), testTenant, name)
		events, err := readAll(t, l, testTenant, log.Filter{EntityID: name})
		if check(t, idErr, err); e.ID != name || len(events) != 1 || events[0].ID != name {
			t.Errorf("%s gave %v and %v", name, e, events)
		}
	}
}
