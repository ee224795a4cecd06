package runtime_test

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/memrt/memrt/internal/plugintest"
	"github.com/memrt/memrt/internal/spool"
	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/capture"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/broker/brokertest"
	"github.com/memrt/memrt/runtime/internal/datatest"
	"github.com/memrt/memrt/runtime/internal/vfs"
)

// wantHeldIn fails unless a text is in whole files of just these kinds.
func wantHeldIn(t *testing.T, dir, text string, want ...datatest.Kind) {
	t.Helper()
	files := must(datatest.Find(vfs.OS(), dir, text))(t)
	var got []datatest.Kind
	for _, file := range files {
		must(0, file.Damage)(t)
		got = append(got, file.Kind)
	}
	slices.Sort(got)
	slices.Sort(want)
	if !slices.Equal(slices.Compact(got), want) {
		t.Fatalf("%q is in %q, want files of the kinds %q", text, datatest.Paths(files), want)
	}
}

// notes returns events whose texts are packed in the log and compress well, so that few are stored as they are.
func notes(count int) []event.Event {
	events := make([]event.Event, count)
	for i := range events {
		events[i] = trailEvent(fmt.Sprint("note", i), fmt.Sprint("entity", i%7), fmt.Sprintf("%x, number %d of all", sha256.Sum256(nil), i))
	}
	return events
}

func textOf(note event.Event) string {
	return strings.TrimSuffix(strings.TrimPrefix(string(note.Payload), `{"text":"`), `"}`)
}

// If any kind of file could not be read, every test that finds nothing would pass for that reason.
func TestWhatIsForgottenWasSeenInEachKindOfFile(t *testing.T) {
	t.Parallel()
	for keeping, kinds := range map[string][]datatest.Kind{
		"images": {datatest.Image}, "segments": {datatest.Segment},
		"tables": {datatest.Table, datatest.TableManifest}, "entities": {datatest.Table, datatest.TableManifest},
	} {
		t.Run(keeping, func(t *testing.T) {
			t.Parallel()
			s, events := openBare(t, nil), notes(checkpointEvents)
			s.Add(events...)
			must(s.Install(t.Context(), runtime.InstallRequest{Module: trailIn(t, keeping, 0)}))(t)
			s.restart()
			last, middle := events[len(events)-1], events[len(events)-9]
			// A manifest names the last key of each table.
			wantHeldIn(t, s.options.Dir, textOf(last), append(slices.Clone(kinds), datatest.Log)...)
			wantHeldIn(t, s.options.Dir, textOf(middle), kinds[0], datatest.Log)
			for _, file := range must(datatest.Find(vfs.OS(), s.options.Dir, textOf(middle)))(t) {
				stored := must(os.ReadFile(filepath.Join(s.options.Dir, file.Path)))(t)
				if !slices.ContainsFunc(events, func(e event.Event) bool { return file.Holds(textOf(e)) && !bytes.Contains(stored, []byte(textOf(e))) }) {
					t.Errorf("%s has every text as it is, so this does not test its decoder", file.Path)
				}
			}
			s.forget(runtime.ForgetRequest{IDs: []string{last.ID, middle.ID}})
			wantHeldIn(t, s.options.Dir, textOf(last))
			wantHeldIn(t, s.options.Dir, textOf(middle))
		})
	}
}

// The process dies between writing a table's file and listing it, so no row is there to be dropped.
func TestAForgetReachesRowsThatACrashLost(t *testing.T) {
	t.Parallel()
	for _, writesFirst := range []bool{false, true} {
		s := newSimulation(t, bareDisk(t), t.TempDir(), 2)
		s.keeping = "tables"
		m := s.tenants[0]
		s.live(func() {
			s.install(0)
			s.append(m, 3)
			s.query(m)
			written := false
			s.failWhen(func(_ int, call vfs.Call) error {
				written = written || call.Op == vfs.OpSync && strings.HasSuffix(call.Path, ".sst")
				return errIf(written && strings.Contains(call.Path, "MANIFEST"), vfs.ErrInjected)
			})
		}, true)
		s.disk.Intercept(nil)
		if held := memFilesWith(t, s.disk, "secret1."); !slices.ContainsFunc(held, func(path string) bool { return strings.HasSuffix(path, ".sst") }) {
			t.Fatalf("only %q hold it", held)
		}
		s.live(func() {
			if writesFirst {
				s.append(s.tenants[1], 1)
				s.query(s.tenants[1])
			}
			must(s.store.Forget(t.Context(), runtime.ForgetRequest{IDs: []string{"secret1."}}))(t)
			if held := memFilesWith(t, s.disk.IfCrashed(0), "secret1."); held != nil {
				t.Errorf("%q still hold it", held)
			}
		}, true)
	}
}

func TestAFileThatIsCutShortIsStillSearched(t *testing.T) {
	t.Parallel()
	for keeping, kind := range map[string]datatest.Kind{"segments": datatest.Segment, "tables": datatest.Table} {
		s, events := openBare(t, nil), notes(2000)
		s.Add(events...)
		must(s.Install(t.Context(), runtime.InstallRequest{Module: trailIn(t, keeping, 0)}))(t)
		s.close()
		find := func() datatest.File {
			files := must(datatest.Find(vfs.OS(), s.options.Dir, textOf(events[9])))(t)
			if len(files) != 2 || files[1].Kind != kind {
				t.Fatalf("%q hold it", datatest.Paths(files))
			}
			return files[1]
		}
		path := filepath.Join(s.options.Dir, find().Path)
		must(0, os.Truncate(path, must(os.Stat(path))(t).Size()-20))(t)
		if find().Damage == nil {
			t.Errorf("%s passes for whole", path)
		}
	}
}

func TestAFileOfAnUnknownKindFailsASearch(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	must(0, os.WriteFile(filepath.Join(dir, "new.bin"), nil, 0o600))(t)
	if _, err := datatest.Find(vfs.OS(), dir, "anything"); err == nil || !strings.Contains(err.Error(), "new.bin is of no known kind") {
		t.Errorf("got %v", err)
	}
}

func TestAWordIsSeenByItsStemInTheIndex(t *testing.T) {
	t.Parallel()
	s := open(t)
	s.Say("secret", "Zanzibarians")
	s.Chatter()
	s.Hits(runtime.RecallRequest{Query: "zanzibarian", Arms: []string{"bm25"}})
	s.restart()
	if held := s.filesWith("Zanzibarians"); !slices.ContainsFunc(held, func(path string) bool { return strings.Contains(path, "/bm25.") }) {
		t.Fatalf("only %q hold it", held)
	}
	s.forget(runtime.ForgetRequest{IDs: []string{"secret"}})
	wantHeldIn(t, s.options.Dir, "Zanzibarians")
}

func TestWhatIsForgottenWasSeenInTheSpoolAndABackup(t *testing.T) {
	t.Parallel()
	s, note, backups := openBare(t, nil), notes(9)[8], t.TempDir()
	backUp := func() { must(0, os.WriteFile(filepath.Join(backups, "backup.zst"), s.backup(), 0o600))(t) }
	s.Add(notes(9)...)
	backUp()
	wantHeldIn(t, backups, textOf(note), datatest.Backup)
	s.forget(runtime.ForgetRequest{IDs: []string{note.ID}})
	backUp()
	wantHeldIn(t, backups, textOf(note))

	s.close()
	const said = "Keep the <zanzibar> files & nothing else."
	must(0, spool.In(s.options.Dir).Add("", &capture.Observation{ID: "prompt", Kind: capture.Prompt, Project: "shop", Session: "s", Text: said}))(t)
	wantHeldIn(t, s.options.Dir, said, datatest.Spool)
	s.restart()
	s.forget(runtime.ForgetRequest{SessionID: "s"})
	wantHeldIn(t, s.options.Dir, said)
}

func TestWhatIsForgottenWasSeenInTheMirrorOfKafka(t *testing.T) {
	t.Parallel()
	s, events := open(t, daemonOf(brokertest.Start(t).Topic(t), "a"), alone), notes(2)
	s.Add(events...)
	wantHeldIn(t, s.options.Dir, textOf(events[0]), datatest.Mirror)
	s.forget(runtime.ForgetRequest{IDs: []string{events[0].ID}})
	wantHeldIn(t, s.options.Dir, textOf(events[0]))
}

func (s *store) wantTotal(customer string, asOf runtime.AsOf, cents int, note string) {
	s.t.Helper()
	request := runtime.QueryRequest{Plugin: "totals", Query: "total", Arguments: json.RawMessage(`{"id":"` + customer + `"}`), AsOf: asOf}
	answer := must(s.Query(s.t.Context(), request))(s.t)
	if want := fmt.Sprintf(`{"cents":%d,"note":%q}`, cents, note); string(answer.Result) != want || answer.Status != runtime.OK {
		s.t.Fatalf("%s has %s as of %q (%s), want %s", customer, answer.Result, asOf, answer.Reason, want)
	}
}

func TestForgottenIsGoneFromTablesAndFromAVersionKeptForARollback(t *testing.T) {
	t.Parallel()
	for _, variants := range [][2]string{{"tables", "entities"}, {"entities", "tables"}} {
		s := openBare(t, nil)
		order := func(id, customer string, cents int) uint64 {
			return s.Add(event.Event{ID: id, Type: "order.placed", EntityID: customer, Payload: fmt.Appendf(nil, `{"cents":%d,"note":"for %s"}`, cents, id)})
		}
		order("bread", "customer:ann", 1)
		then := runtime.AsOfOffset(order("xyzzy", "customer:ann", 10))
		order("plugh", "customer:quokka", 100)
		order("jam", "customer:ann", 1000) // Its row takes the place of the secret's, which the past still has.
		for _, variant := range variants {
			must(s.Install(t.Context(), runtime.InstallRequest{Module: plugintest.Build(t, "testdata/totals", variant)}))(t)
		}
		s.restart()
		s.wantTotal("customer:ann", then, 11, "for xyzzy")

		wantHeldIn(t, s.options.Dir, "for xyzzy", datatest.Log, datatest.Table)
		s.forget(runtime.ForgetRequest{IDs: []string{"xyzzy"}})
		wantHeldIn(t, s.options.Dir, "xyzzy")
		s.wantTotal("customer:quokka", runtime.AsOf{}, 100, "for plugh")
		s.restart()
		wantHeldIn(t, s.options.Dir, "for plugh", datatest.Log, datatest.Table)
		s.forget(runtime.ForgetRequest{EntityID: "customer:quokka"})
		for _, step := range []func(){func() {}, s.restart, func() { must(s.Rollback(t.Context(), "totals"))(t) }, s.restart} {
			step()
			if held := s.filesWith("xyzzy", "plugh", "quokka"); held != nil {
				t.Fatalf("with %v, %q still hold it", variants, held)
			}
			s.wantTotal("customer:ann", runtime.AsOf{}, 1001, "for jam")
			s.wantTotal("customer:ann", then, 1, "for bread")
			s.wantTotal("customer:quokka", runtime.AsOf{}, 0, "")
		}
	}
}

func TestAKillAtAnyStepOfAnErasureLeavesTablesAndSegmentsRight(t *testing.T) {
	t.Parallel()
	for keeping, count := range map[string]int{"tables": 300, "entities": 300, "segments": 9000} {
		t.Run(keeping, func(t *testing.T) {
			t.Parallel()
			files, events := &watchedFiles{FS: vfs.OS()}, make([]event.Event, count)
			s := openBare(t, nil)
			for i := range events {
				events[i] = trailEvent(fmt.Sprint("note", i), fmt.Sprint("entity", i%7), fmt.Sprintf("<%d>", i))
			}
			first := s.Add(events...) - uint64(count-1)
			for i := range events {
				events[i].Offset = first + uint64(i)
			}
			for version := range 2 {
				must(s.Install(t.Context(), runtime.InstallRequest{Module: trailIn(t, keeping, version)}))(t)
			}
			s.options.SetFiles(files)
			s.restart()

			var mu sync.Mutex
			var killed []string
			watcher := func() {
				mu.Lock()
				defer mu.Unlock()
				killed = append(killed, asIfKilled(t, s.options.Dir))
			}
			files.watcher.Store(&watcher)
			s.forget(runtime.ForgetRequest{IDs: []string{"note99"}})
			files.watcher.Store(nil)
			s.close()

			finished := 0
			for step, dir := range killed {
				left, want := open(t, func(o *runtime.Options) { o.Dir = dir }), events
				held := left.filesWith("<99>") // Before any read, which would finish it too.
				if _, err := left.Event(t.Context(), "", "note99"); err != nil {
					finished, want = finished+1, slices.Concat(events[:99], events[100:])
				}
				answer := must(left.Query(t.Context(), runtime.QueryRequest{Plugin: "trail", Query: "state"}))(t)
				if state, _ := trailOf(want); string(answer.Result) != state || (held == nil) != (len(want) < count) {
					t.Fatalf("after a kill at step %d, %d events are left, %q hold the text, and the answer is %+v", step, len(want), held, answer)
				}
				left.close()
			}
			if finished < 5 || finished == len(killed) {
				t.Fatalf("%d of %d kills came in mid-erasure", finished, len(killed))
			}
		})
	}
}
