package runtime_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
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
	var model state
	for range 4 {
		acknowledged.Store(s.add(&model, 3000))
	}
	writing, stop := context.WithCancel(t.Context())
	writer.Go(func() {
		for writing.Err() == nil {
			if appended, err := s.Append(writing, "", item(1, ""), item(1, ""), item(1, "")); err == nil {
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
	s.say("first", "xyzzy")
	s.add(new(state), 10_000)
	s.say("last", "xyzzy")
	var file bytes.Buffer
	erase := sync.OnceFunc(func() { s.forget(runtime.ForgetRequest{IDs: []string{"first", "last"}}) })
	must(runtime.Backup(t.Context(), forgetful{s, erase}, &file))(t)
	restored(t, file.Bytes(), nil).wantSameLog(s)
}

func TestABadBackupChangesNothing(t *testing.T) {
	s := open(t)
	s.chatter()
	backup, dir := s.backup(), t.TempDir()
	refuse := func(file []byte, want string) {
		t.Helper()
		_, err := runtime.Restore(t.Context(), dir, bytes.NewReader(file), nil)
		if left := must(os.ReadDir(dir))(t); !errors.Is(err, runtime.ErrInvalid) || !strings.Contains(err.Error(), want) || len(left) != 1 {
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

func TestLaterReceiptsReachAnOldBackup(t *testing.T) {
	s := open(t)
	s.write("old", "u", event.MemoryObserved{Key: "style", Value: "short"})
	s.write("new", "u", event.MemoryCorrected{Key: "style", Value: "xyzzy", Supersedes: "old"})
	backup := s.backup()
	s.say("later", "plugh")
	s.forget(runtime.ForgetRequest{IDs: []string{"new", "later"}})
	receipts := s.exported(runtime.ExportRequest{ReceiptsOnly: true})

	r := restored(t, backup, receipts)
	r.say("later", "plugh")
	r.wantSameLog(s)
	if held, found := r.filesWith("xyzzy", "plugh"), r.recall(runtime.RecallRequest{Query: "style"}); held != nil || found != nil {
		t.Fatalf("%v hold it, and recall finds %v", held, found)
	}

	other := open(t)
	other.say("a", "one")
	other.say("b", "two")
	if _, err := runtime.Restore(t.Context(), t.TempDir(), bytes.NewReader(other.backup()), receipts); !errors.Is(err, runtime.ErrConflict) {
		t.Fatalf("got %v for another store's receipts", err)
	}
}

func TestExportThenImportCallsNoModel(t *testing.T) {
	s := open(t, embedder(newModel("m", 4)))
	s.write("old", "u", event.MemoryObserved{Key: "pet", Value: "kitten"})
	s.write("new", "u", event.MemoryCorrected{Key: "pet", Value: "cat", Supersedes: "old"})
	s.say("gone", "a ship")
	s.catchUp()
	s.forget(runtime.ForgetRequest{IDs: []string{"gone"}})

	m := newModel("m", 4)
	into := open(t, embedder(m))
	for request, err := range runtime.ImportBatches(runtime.Exported(t.Context(), s.Export, runtime.ExportRequest{})) {
		must(into.Import(t.Context(), must(request, err)(t)))(t)
	}
	into.say("gone", "a ship")
	into.means(runtime.RecallRequest{Query: "kitten"}, "new", runtime.OK)
	into.means(runtime.RecallRequest{Query: "kitten", AsOf: runtime.AsOfOffset(1)}, "old", runtime.OK)
	if into.wantSameLog(s); m.documents.Load() != 0 {
		t.Fatalf("the model was called %d times", m.documents.Load())
	}
}

// TestRepairSavesAllButTheDamagedEvent flips each byte of a small log in turn.
func TestRepairSavesAllButTheDamagedEvent(t *testing.T) {
	s := open(t)
	want := map[string]string{}
	for i, tenant := range []string{"a", "b", "a"} {
		batch := []event.Event{withMetadata(fmt.Sprint(i, "x"), `{}`), withMetadata(fmt.Sprint(i, "y"), `{}`), withMetadata(fmt.Sprint(i, "z"), `{}`)}
		for _, ack := range must(s.Append(t.Context(), tenant, batch...))(t).Events {
			want[ack.ID] = fmt.Sprint(tenant, ack.Offset)
		}
	}
	s.close()
	name := filepath.Base(must(filepath.Glob(filepath.Join(s.options.Dir, "log", "*.seg")))(t)[0])
	whole, wholeBatches := must(os.ReadFile(filepath.Join(s.options.Dir, "log", name)))(t), 0
	for at := 44; at < len(whole); at += 3 {
		r := &store{t: t, options: runtime.Options{Dir: t.TempDir(), Lazy: true}}
		copyFiles(t, r.options.Dir, s.options.Dir, "log")
		flipped := bytes.Clone(whole)
		flipped[at] ^= byte(1 + at%2*2) // It can turn "a" into "b", or a name into none.
		must(0, os.WriteFile(filepath.Join(r.options.Dir, "log", name), flipped, 0o600))(t)
		repaired := must(runtime.Repair(t.Context(), r.options.Dir, false))(t)

		r.Store = must(runtime.Open(t.Context(), r.options))(t)
		saved := append(r.exported(runtime.ExportRequest{Tenant: "a"}), r.exported(runtime.ExportRequest{Tenant: "b"})...)
		r.close()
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
