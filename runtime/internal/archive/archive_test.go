package archive_test

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/archive"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/featuretest"
	"github.com/memrt/memrt/runtime/internal/reads"
	"github.com/memrt/memrt/runtime/internal/spooler"
	"github.com/memrt/memrt/runtime/internal/storage"
	"github.com/memrt/memrt/runtime/internal/timeline"
)

type fixture struct {
	*featuretest.Base
	archive *archive.Service
}

func open(t *testing.T, dir string) *fixture {
	b := featuretest.New(t, storage.Config{Dir: dir})
	hooks := &spooler.Service{Directory: b.Log.Directory, Log: b.Log, Agent: b.Agent, Eraser: b.Eraser, Background: b.Background}
	return &fixture{b, &archive.Service{Log: b.Log, Eraser: b.Eraser, Ingest: b.Ingest, Spool: hooks}}
}

func (s *fixture) exported(request archive.ExportRequest) (events []event.Event) {
	s.T.Helper()
	for e, err := range archive.Exported(s.T.Context(), s.archive.Export, request) {
		events = append(events, featuretest.Must(e, err)(s.T))
	}
	return events
}

func TestAnImportDatedInTheFutureStopsNoClock(t *testing.T) {
	t.Parallel()
	ctx, s := t.Context(), open(t, t.TempDir())
	note := event.Event{Type: "noted", EntityID: "e"}
	s.Add(note, note)
	exported := featuretest.Must(s.archive.Export(ctx, archive.ExportRequest{}))(t).Events
	future := time.Date(2099, 1, 1, 0, 0, 0, 0, time.UTC)
	for i := range exported {
		exported[i].RecordedAt = future
	}
	before := time.Now()
	featuretest.Must(s.archive.Import(ctx, archive.ImportRequest{Tenant: "copy", Events: exported[:1]}))(t)
	featuretest.Must(s.archive.Import(ctx, archive.ImportRequest{Tenant: "copy", After: exported[0].ID, Events: exported[1:]}))(t)
	imported := time.Now()
	featuretest.Must(s.Append(ctx, "copy", note))(t)
	appended := time.Now()
	featuretest.Must(s.Append(ctx, "copy", note))(t)

	for at, want := range map[time.Time]int{before: 0, imported: 2, appended: 3} {
		if page := featuretest.Must(s.Events(ctx, reads.EventsRequest{Tenant: "copy", AsOf: timeline.AsOfTime(at)}))(t); page.Count != want {
			t.Errorf("as of %s there are %d events, want %d", at, page.Count, want)
		}
	}
	events := featuretest.Must(s.Events(ctx, reads.EventsRequest{Tenant: "copy"}))(t).Events
	if !events[1].RecordedAt.Equal(future) || events[2].RecordedAt.After(appended) || events[2].Timestamp.Before(imported) {
		t.Errorf("got %+v", events)
	}
}

func TestABadBackupChangesNothing(t *testing.T) {
	t.Parallel()
	s := open(t, t.TempDir())
	s.Chatter()
	var whole bytes.Buffer
	featuretest.Must(archive.Backup(t.Context(), s.archive, &whole))(t)
	backup, dir := whole.Bytes(), t.TempDir()
	refuse := func(file []byte, want string) {
		t.Helper()
		_, err := archive.Restore(t.Context(), dir, bytes.NewReader(file), nil)
		if left := featuretest.Must(os.ReadDir(dir))(t); !errors.Is(err, fault.ErrInvalid) || !strings.Contains(err.Error(), want) || len(left) != 1 {
			t.Fatalf("got %v and the files %v, want %q and only the lock", err, left, want)
		}
	}
	refuse(nil, "not a backup")
	for _, length := range []int{5, len(backup) / 2, len(backup) - 5, len(backup) - 1} {
		refuse(backup[:length], "truncated")
	}
	for at := 20; at < len(backup); at += len(backup) / 12 {
		flipped := bytes.Clone(backup)
		flipped[at] ^= 0xff
		refuse(flipped, "backup")
	}
}

// TestRepairSavesAllButTheDamagedEvent flips each byte of a small log in turn.
func TestRepairSavesAllButTheDamagedEvent(t *testing.T) {
	t.Parallel()
	s := open(t, t.TempDir())
	want := map[string]string{}
	for i, tenant := range []string{"a", "b", "a"} {
		batch := []event.Event{featuretest.Note(fmt.Sprint(i, "x"), `{}`), featuretest.Note(fmt.Sprint(i, "y"), `{}`), featuretest.Note(fmt.Sprint(i, "z"), `{}`)}
		for _, ack := range featuretest.Must(s.Append(t.Context(), tenant, batch...))(t).Events {
			want[ack.ID] = fmt.Sprint(tenant, ack.Offset)
		}
	}
	s.Close()
	name := filepath.Base(featuretest.Must(filepath.Glob(filepath.Join(s.Storage.Dir, "log", "*.seg")))(t)[0])
	whole, wholeBatches := featuretest.Must(os.ReadFile(filepath.Join(s.Storage.Dir, "log", name)))(t), 0
	for at := 44; at < len(whole); at += 3 {
		dir := t.TempDir()
		featuretest.Check(t, os.CopyFS(filepath.Join(dir, "log"), os.DirFS(filepath.Join(s.Storage.Dir, "log"))))
		flipped := bytes.Clone(whole)
		flipped[at] ^= byte(1 + at%2*2) // It can turn "a" into "b", or a name into none.
		featuretest.Check(t, os.WriteFile(filepath.Join(dir, "log", name), flipped, 0o600))
		repaired := featuretest.Must(archive.Repair(t.Context(), dir, false))(t)

		r := open(t, dir)
		saved := append(r.exported(archive.ExportRequest{Tenant: "a"}), r.exported(archive.ExportRequest{Tenant: "b"})...)
		r.Close()
		saved = slices.DeleteFunc(saved, func(e event.Event) bool { return e.Type == "memrt.repair.lost" })
		for _, e := range saved {
			if want[e.ID] != fmt.Sprint(e.TenantID, e.Offset) || string(e.Payload) != `{"text":"word"}` {
				t.Fatalf("byte %d: saved %+v", at, e)
			}
		}
		if len(saved) != repaired.Events || len(repaired.Damage) != 1 || len(saved) < len(want)-3 {
			t.Fatalf("byte %d: %d events are left, and the repair says %+v", at, len(saved), repaired)
		}
		if len(saved) < len(want)-1 {
			wholeBatches++
		}
		if len(saved) == len(want)-1 && saved[0].ID == "0y" && fmt.Sprint(repaired.Lost) != "[{a 1 1}]" {
			t.Fatalf("byte %d: the repair says that %v were lost", at, repaired.Lost)
		}
	}
	if wholeBatches > 3 {
		t.Fatalf("%d flips lost a whole batch, which only those in a tenant's name should", wholeBatches)
	}
}
