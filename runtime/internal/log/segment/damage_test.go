package segment

import (
	"bytes"
	"errors"
	"fmt"
	"log/slog"
	"reflect"
	"strings"
	"testing"

	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/vfs"
)

const (
	smallSegmentBytes = 250
	eightIDs          = "a b c d e f g h"
)

// closedLog has three segments, each with an index.
func closedLog(t *testing.T) *vfs.Mem {
	mem := vfs.NewMem()
	l := openTest(t, Options{FS: mem, SegmentBytes: smallSegmentBytes})
	appendEach(t, l, strings.Fields(eightIDs)...)
	check(t, l.Close())
	if len(paths(t, mem, segmentSuffix)) != 3 || len(paths(t, mem, indexSuffix)) != 3 {
		t.Fatalf("got the files %v", paths(t, mem, ""))
	}
	return mem
}

func removeIndexes(t *testing.T, mem *vfs.Mem) {
	for _, path := range paths(t, mem, indexSuffix) {
		check(t, mem.Remove(path))
	}
}

func wantDamage(t *testing.T, err error, path string) {
	t.Helper()
	if !errors.Is(err, log.ErrDamaged) || !strings.Contains(err.Error(), path+" is damaged at byte offset ") {
		t.Fatalf("got %v, want damage in %s", err, path)
	}
}

func wantOpenDamage(t *testing.T, mem *vfs.Mem, path string) {
	t.Helper()
	mem.Intercept(func(call vfs.Call) error {
		if call.Op.Changes() && !strings.Contains(call.Path, indexSuffix) && call.Op != vfs.OpMkdir && call.Op != vfs.OpSyncDir {
			t.Errorf("a damaged log was changed: %v", call)
		}
		return nil
	})
	_, err := Open(testDir, Options{FS: mem})
	wantDamage(t, err, path)
}

func TestFlipEveryByte(t *testing.T) {
	original := closedLog(t)
	want, err := readAll(t, openTest(t, Options{FS: original}), testTenant, log.Filter{})
	check(t, err)
	for _, path := range paths(t, original, "") {
		for at := range int64(len(readFile(t, original, path))) {
			mem := copyLog(t, original)
			flip(t, mem, path, at)
			l, err := Open(testDir, Options{FS: mem})
			if strings.HasSuffix(path, indexSuffix) {
				check(t, err)
				wantIDs(t, l, eightIDs)
				wantSound(t, l)
				continue
			}
			if err != nil {
				wantDamage(t, err, path)
				continue
			}
			got, err := readAll(t, l, testTenant, log.Filter{})
			if err != nil {
				wantDamage(t, err, path)
			}
			if err == nil && len(got) != len(want) || len(got) > 0 && !reflect.DeepEqual(got, want[:len(got)]) {
				t.Fatalf("byte %d of %s: read %v", at, path, got)
			}
			for _, e := range want {
				if got, err := l.ByID(t.Context(), testTenant, e.ID); !reflect.DeepEqual(got, e) {
					wantDamage(t, err, path)
				}
			}
			report, err := l.Verify(t.Context(), nil)
			if err != nil || len(report.Problems) != 1 || !strings.Contains(report.Problems[0], path) {
				t.Fatalf("byte %d of %s: Verify gave %v, %v", at, path, report.Problems, err)
			}
			if !strings.HasSuffix(path, headsName) {
				removeIndexes(t, mem)
				wantOpenDamage(t, mem, path)
			}
		}
	}
}

func TestVerifySeesEveryFileChangeUnderIt(t *testing.T) {
	original := closedLog(t)
	for _, path := range paths(t, original, "") {
		mem := copyLog(t, original)
		l := openTest(t, Options{FS: mem})
		flip(t, mem, path, 30)
		report, err := l.Verify(t.Context(), nil)
		if err != nil || len(report.Problems) != 1 || !strings.Contains(report.Problems[0], path) {
			t.Errorf("%s: got %v, %v", path, report.Problems, err)
		}
	}
}

func TestMissingOrShortFile(t *testing.T) {
	original := closedLog(t)
	for _, path := range append(paths(t, original, segmentSuffix), paths(t, original, manifestName)...) {
		data := readFile(t, original, path)
		for size := -1; size < len(data); size++ {
			mem := copyLog(t, original)
			if check(t, mem.Remove(path)); size >= 0 {
				check(t, vfs.Replace(mem, path, data[:size]))
			}
			wantOpenDamage(t, mem, path)
		}
	}
}

func TestMisplacedFiles(t *testing.T) {
	mem := closedLog(t)
	segments, manifest := paths(t, mem, segmentSuffix), paths(t, mem, manifestName)[0]
	swapped := copyLog(t, mem)
	check(t, vfs.Replace(swapped, segments[1], readFile(t, mem, segments[0])))
	wantOpenDamage(t, swapped, segments[1])

	old := readFile(t, mem, manifest)
	l := openTest(t, Options{FS: mem, SegmentBytes: smallSegmentBytes})
	appendEach(t, l, "i", "j", "k")
	check(t, l.Close(), vfs.Replace(mem, manifest, old))
	wantOpenDamage(t, mem, manifest)
}

func TestIndexOfADivergedCopyIsRebuilt(t *testing.T) {
	ours := closedLog(t)
	theirs := copyLog(t, ours)
	for id, mem := range map[string]*vfs.Mem{"i": ours, "j": theirs} {
		l := openTest(t, Options{FS: mem, SegmentBytes: smallSegmentBytes})
		appendEach(t, l, id)
		check(t, l.Close())
	}
	path := paths(t, ours, indexSuffix)[2]
	check(t, vfs.Replace(ours, path, readFile(t, theirs, path)))
	var messages bytes.Buffer
	l := openTest(t, Options{FS: ours, Logger: slog.New(slog.NewTextHandler(&messages, nil))})
	if _, err := l.ByID(t.Context(), testTenant, "i"); err != nil || !strings.Contains(messages.String(), path) {
		t.Fatalf("got %v and the messages %q", err, &messages)
	}
}

func TestTornTailAgainstDamageAfterAKill(t *testing.T) {
	killed := vfs.NewMem()
	l := openTest(t, Options{FS: killed})
	appendEach(t, l, "a", "b", "c")
	s := l.lastSegment()
	for at := range s.sizeBytes {
		mem := copyLog(t, killed)
		if flip(t, mem, s.path(), at); at < s.lastFrameAt {
			wantOpenDamage(t, mem, s.path()) // The last frame says that these bytes were synced.
			continue
		}
		var messages bytes.Buffer
		l := openTest(t, Options{FS: mem, Logger: slog.New(slog.NewTextHandler(&messages, nil))})
		appendEach(t, l, "d")
		if wantIDs(t, l, "a b d"); !strings.Contains(messages.String(), fmt.Sprint("byte_offset=", s.lastFrameAt)) {
			t.Fatalf("got the messages %q", &messages)
		}
	}
}

func TestNewerVersion(t *testing.T) {
	original := closedLog(t)
	for _, path := range paths(t, original, "") {
		mem, data := copyLog(t, original), readFile(t, original, path)
		le.PutUint32(data[magicBytes:], formatVersion+1)
		le.PutUint32(data[magicBytes+4:], checksum(data[:magicBytes+4]))
		check(t, vfs.Replace(mem, path, data))
		l, err := Open(testDir, Options{FS: mem})
		if strings.HasSuffix(path, indexSuffix) || strings.HasSuffix(path, headsName) {
			check(t, err)
			wantIDs(t, l, eightIDs)
		} else if !errors.Is(err, ErrNewerFormat) || !strings.Contains(err.Error(), fmt.Sprint(path, " has a newer format: version ", formatVersion+1)) {
			t.Errorf("%s: got %v", path, err)
		}
	}
}
