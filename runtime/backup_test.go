package runtime_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"sync"
	"sync/atomic"
	"testing"

	"time"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/featuretest"
)

func (s *store) backup() []byte {
	s.t.Helper()
	var file bytes.Buffer
	must(runtime.Backup(s.t.Context(), s, &file))(s.t)
	return file.Bytes()
}

func restored(t *testing.T, backup []byte, receipts []event.Event, change ...func(*runtime.Options)) *store {
	t.Helper()
	dir := t.TempDir()
	must(runtime.Restore(t.Context(), dir, bytes.NewReader(backup), receipts))(t)
	s := open(t, append(change, func(o *runtime.Options) { o.Dir = dir })...)
	if verified := must(s.Verify(t.Context()))(t); !verified.OK {
		t.Fatal(verified.Problems)
	}
	return s
}

func (s *store) exported(request runtime.ExportRequest) (events []event.Event) {
	s.t.Helper()
	for e, err := range runtime.Exported(s.t.Context(), s.Export, request) {
		events = append(events, must(e, err)(s.t))
	}
	return events
}

func (s *store) wantSameLog(as *store) {
	s.t.Helper()
	got, want := must(json.Marshal(s.exported(runtime.ExportRequest{})))(s.t), must(json.Marshal(as.exported(runtime.ExportRequest{})))(s.t)
	if !bytes.Equal(got, want) {
		s.t.Fatalf("the log is\n%.3000s\nwant\n%.3000s", got, want)
	}
}

func TestABackupUnderWritesHoldsWholeBatches(t *testing.T) {
	s := open(t)
	s.install("plain")
	var acknowledged atomic.Uint64
	var writer sync.WaitGroup
	var model featuretest.Tally
	for range 4 {
		acknowledged.Store(s.AddItems(&model, 3000))
	}
	writing, stop := context.WithCancel(t.Context())
	writer.Go(func() {
		for writing.Err() == nil {
			if appended, err := s.Append(writing, "", featuretest.Item(1, ""), featuretest.Item(1, ""), featuretest.Item(1, "")); err == nil {
				acknowledged.Store(appended.LastOffset)
			}
		}
	})
	before := acknowledged.Load()
	backup := s.backup()
	stop()
	writer.Wait()

	status := restored(t, backup, nil).projection("probe")
	if status.Folded < before || status.Folded != status.Offset || status.Folded%3 != 0 {
		t.Fatalf("got %+v, want whole batches through offset %d", status, before)
	}
}

// forgetful erases an event between the pages of a backup.
type forgetful struct {
	*store
	once func()
}

func (f forgetful) Export(ctx context.Context, request runtime.ExportRequest) (runtime.ExportPage, error) {
	defer f.once()
	return f.store.Export(ctx, request)
}

func TestABackupUnderAnErasureHasItsReceipt(t *testing.T) {
	s := open(t)
	s.Say("first", "xyzzy")
	s.AddItems(new(featuretest.Tally), 10_000)
	s.Say("last", "xyzzy")
	var file bytes.Buffer
	erase := sync.OnceFunc(func() { s.forget(runtime.ForgetRequest{IDs: []string{"first", "last"}}) })
	must(runtime.Backup(t.Context(), forgetful{s, erase}, &file))(t)
	restored(t, file.Bytes(), nil).wantSameLog(s)
}

func TestLaterReceiptsReachAnOldBackup(t *testing.T) {
	s := open(t)
	s.Write("old", "u", event.MemoryObserved{Key: "style", Value: "short"})
	s.Write("new", "u", event.MemoryCorrected{Key: "style", Value: "xyzzy", Supersedes: "old"})
	backup := s.backup()
	s.Say("later", "plugh")
	s.forget(runtime.ForgetRequest{IDs: []string{"new", "later"}})
	receipts := s.exported(runtime.ExportRequest{ReceiptsOnly: true})

	r := restored(t, backup, receipts)
	r.Say("later", "plugh")
	r.wantSameLog(s)
	if held, found := r.filesWith("xyzzy", "plugh"), r.Hits(runtime.RecallRequest{Query: "style"}); held != nil || found != nil {
		t.Fatalf("%v hold it, and recall finds %v", held, found)
	}

	other := open(t)
	other.Say("a", "one")
	other.Say("b", "two")
	if _, err := runtime.Restore(t.Context(), t.TempDir(), bytes.NewReader(other.backup()), receipts); !errors.Is(err, runtime.ErrConflict) {
		t.Fatalf("got %v for another store's receipts", err)
	}
}

func TestExportThenImportCallsNoModel(t *testing.T) {
	s := open(t, embedder(featuretest.NewModel("m", 4)))
	s.Write("old", "u", event.MemoryObserved{Key: "pet", Value: "kitten"})
	s.Write("new", "u", event.MemoryCorrected{Key: "pet", Value: "cat", Supersedes: "old"})
	s.Say("gone", "a ship")
	s.catchUp()
	s.forget(runtime.ForgetRequest{IDs: []string{"gone"}})

	m := featuretest.NewModel("m", 4)
	into := open(t, embedder(m))
	for request, err := range runtime.ImportBatches(runtime.Exported(t.Context(), s.Export, runtime.ExportRequest{})) {
		must(into.Import(t.Context(), must(request, err)(t)))(t)
	}
	into.Say("gone", "a ship")
	into.Means(runtime.RecallRequest{Query: "kitten"}, "new", runtime.OK)
	into.Means(runtime.RecallRequest{Query: "kitten", AsOf: runtime.AsOfOffset(1)}, "old", runtime.OK)
	if into.wantSameLog(s); m.Documents.Load() != 0 {
		t.Fatalf("the model was called %d times", m.Documents.Load())
	}
}

func TestRetentionGoesOnPastAnEventDatedInTheFuture(t *testing.T) {
	ctx, s := t.Context(), open(t)
	note := event.Event{Type: "noted", EntityID: "e"}
	s.Add(note, note, note)
	exported := must(s.Export(ctx, runtime.ExportRequest{}))(t).Events
	exported[0].RecordedAt, exported[1].RecordedAt = time.Now().AddDate(70, 0, 0), time.Now().AddDate(0, 0, -2)
	must(s.Import(ctx, runtime.ImportRequest{Tenant: "copy", Events: exported}))(t)
	must(s.SetRetention(ctx, runtime.RetentionRule{Tenant: "copy", Type: "noted", MaxAgeSeconds: 24 * 60 * 60}))(t)
	must(s.Expire(ctx, runtime.ExpireRequest{Tenant: "copy"}))(t)

	if left := must(s.Events(ctx, runtime.EventsRequest{Tenant: "copy"}))(t).Events; len(left) != 1 || left[0].ID != exported[2].ID {
		t.Errorf("left are %+v", left)
	}
}
