package segment

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/vfs"
)

// fixtureLog copies a log of testdata, and returns it with the export that its own writer made.
func fixtureLog(t *testing.T, name string) (dir string, events []event.Event) {
	dir = t.TempDir()
	check(t, os.CopyFS(dir, os.DirFS(filepath.Join("testdata", name, "log"))))
	for line := range bytes.Lines(readFile(t, vfs.OS(), filepath.Join("testdata", name, "export.jsonl"))) {
		var e event.Event
		check(t, json.Unmarshal(line, &e))
		events = append(events, e)
	}
	return dir, events
}

// wantStored reads a log that is closed, in each way that there is.
func wantStored(t *testing.T, dir string, want []event.Event) {
	t.Helper()
	l, err := Open(dir, Options{})
	check(t, err)
	got, err := readAll(t, l, event.DefaultTenant, log.Filter{})
	wantSound(t, l)
	check(t, err, l.Close())
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("read\n%+v, want\n%+v", got, want)
	}
	wantSalvaged(t, dir, want)
}

func wantSalvaged(t *testing.T, dir string, want []event.Event) {
	t.Helper()
	var got []event.Event
	for e, err := range Salvage(dir, new(Losses)) {
		check(t, err)
		got = append(got, e)
	}
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("salvaged\n%+v, want\n%+v", got, want)
	}
}

func manifestVersion(t *testing.T, dir string) uint32 {
	return versionOf(readFile(t, vfs.OS(), filepath.Join(dir, manifestName)))
}

// The first release wrote testdata/release. If this fails, mend the code.
func TestALogOfTheReleaseGoesOn(t *testing.T) {
	dir, want := fixtureLog(t, "release")
	wantStored(t, dir, want)
	if version := manifestVersion(t, dir); version != 1 {
		t.Fatalf("reading made it version %d", version)
	}

	l, err := Open(dir, Options{})
	check(t, err)
	amend := func() {
		check(t, l.Amend(t.Context(), event.DefaultTenant, map[uint64]*event.Event{want[0].Offset: nil}))
		want = want[1:]
	}
	amend()
	added := embedding(t, 1, 384)
	_, err = l.Append(t.Context(), event.DefaultTenant, []event.Event{added})
	check(t, err)
	if version := manifestVersion(t, dir); version != formatVersion {
		t.Fatalf("the manifest has version %d, so the release would not refuse the new record", version)
	}
	amend()
	stored, err := l.ByID(t.Context(), event.DefaultTenant, added.ID)
	check(t, err, l.Close())
	if !bytes.Equal(stored.Payload, added.Payload) {
		t.Fatalf("got %s", stored.Payload)
	}
	want = append(want, stored)
	wantStored(t, dir, want)

	for _, s := range l.segments {
		flip(t, vfs.OS(), s.path(), magicBytes)
	}
	wantSalvaged(t, dir, want)
}

// Every later build must read testdata/v2, which version 2 wrote. It has each phrase.
func TestVersion2(t *testing.T) {
	dir, want := fixtureLog(t, "v2")
	wantStored(t, dir, want)
}
