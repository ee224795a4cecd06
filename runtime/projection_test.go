package runtime_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
)

func TestInstallBackfillsAndAnswersForAnyPast(t *testing.T) {
	t.Parallel()
	s := open(t)
	var model state
	history := map[uint64]state{0: {}}
	for range 40 {
		history[s.add(&model, 1000)] = model
		history[s.say(fmt.Sprint(model.Count), "not for this plugin")] = model
		must(s.Append(t.Context(), "other", item(1, ""), item(2, "")))(t)
	}
	if installed := s.install("plain"); installed.Folded != 40_080 {
		t.Errorf("folded %d events", installed.Folded)
	}
	if n := len(s.checkpoints("probe")); n < 3 {
		t.Errorf("the backfill left %d checkpoints", n)
	}
	s.restart()
	s.expect(model, runtime.OK, 0)
	for offset, want := range history {
		got, answer := s.state(runtime.QueryRequest{AsOf: runtime.AsOfOffset(offset)})
		if got.Variant = ""; got != want || answer.Status != runtime.OK || answer.Offset > offset {
			t.Fatalf("as of %d: got %+v in %+v, want %+v", offset, got, answer, want)
		}
	}
}

func TestAsOfATimeMeansRecordedByThen(t *testing.T) {
	t.Parallel()
	s := open(t)
	s.install("plain")
	first, backdated := item(1, ""), item(2, "")
	first.ID, backdated.Timestamp = "first", time.Date(2001, 1, 1, 0, 0, 0, 0, time.UTC)
	s.append(first)
	then := must(s.Event(t.Context(), "", "first"))(t).RecordedAt
	time.Sleep(2 * time.Millisecond)
	s.append(backdated)
	for at, want := range map[time.Time]int{then.Add(-time.Hour): 0, then: 1, then.Add(time.Hour): 2} {
		if got, _ := s.state(runtime.QueryRequest{AsOf: runtime.AsOfTime(at)}); got.Count != want {
			t.Errorf("as of %v: %d events, want %d", at, got.Count, want)
		}
	}
}

func TestConcurrentWritersReadTheirWritesAndTheProjectionEqualsTheLog(t *testing.T) {
	t.Parallel()
	s := open(t, eager)
	s.install("plain")
	var writers sync.WaitGroup
	for w := range 8 {
		writers.Go(func() {
			for i := range 40 {
				if w == 0 {
					time.Sleep(time.Millisecond)
				}
				appended, err := s.Append(t.Context(), "", item(1, ""))
				if err != nil {
					t.Error(err)
					return
				}
				request := runtime.QueryRequest{Plugin: "probe", Query: "state"}
				if i%2 == 0 {
					request.AsOf = runtime.AsOfOffset(appended.LastOffset)
				}
				answer, err := s.Query(t.Context(), request)
				if err != nil || answer.Status != runtime.OK || answer.Offset < appended.LastOffset || i%2 == 0 && answer.Offset != appended.LastOffset {
					t.Errorf("after offset %d: %+v, %v", appended.LastOffset, answer, err)
				}
			}
		})
	}
	writers.Go(func() {
		if _, err := s.Rebuild(t.Context(), "probe"); err != nil {
			t.Error(err)
		}
	})
	writers.Wait()
	var model state
	for _, e := range must(s.Events(t.Context(), runtime.EventsRequest{Limit: 1000}))(t).Events {
		model.fold(e.Offset, 1)
	}
	if s.expect(model, runtime.OK, 0); model.Count != 320 {
		t.Errorf("the log has %d events", model.Count)
	}
}

func TestALargeEventAndTheSmallOneAfterItAreProjected(t *testing.T) {
	t.Parallel()
	s := open(t)
	var text []byte
	for i := 0; len(text) < 4<<20; i++ {
		text = fmt.Appendf(text, "word%d ", i%5000)
	}
	s.say("large", string(text)+"needle")
	s.say("small", "a haystack")
	for query, want := range map[string]string{"needle": "large", "haystack": "small"} {
		hits := must(s.Recall(t.Context(), runtime.RecallRequest{Query: query}))(t).Hits
		if len(hits) != 1 || hits[0].ID != want || len(hits[0].Text) > 2000 {
			t.Fatalf("%s: got %d hits", query, len(hits))
		}
		mentions(t, hits[0].Text, query)
	}
}

func TestAnOlderCheckpointCatchesUp(t *testing.T) {
	t.Parallel()
	s := open(t)
	s.install("plain")
	var model state
	saved := s.add(&model, 500)
	s.expect(model, runtime.OK, 0)
	s.restart()
	s.add(&model, 10)
	s.restart()
	s.expect(model, runtime.OK, 0)
	if p := s.projection("probe"); p.Checkpoint != saved || len(p.Warnings) != 0 {
		t.Errorf("got %+v", p)
	}
}

func TestABadCheckpointIsDroppedVisibly(t *testing.T) {
	t.Parallel()
	s := open(t)
	s.install("plain")
	var model state
	s.add(&model, 500)
	s.expect(model, runtime.OK, 0)
	s.close()
	path := s.checkpoints("probe")[0]
	good := must(os.ReadFile(path))(t)
	random := rand.New(rand.NewPCG(1, 2))
	for _, at := range []int{0, 9, 13, 40, random.IntN(len(good)), random.IntN(len(good)), len(good) - 1, -1} {
		bad := append([]byte{}, good...)
		if at < 0 {
			bad = bad[:len(bad)/2]
		} else {
			bad[at] ^= 0x10
		}
		s.close()
		if err := os.WriteFile(path, bad, 0o600); err != nil {
			t.Fatal(err)
		}
		s.restart()
		if verified := must(s.Verify(t.Context()))(t); verified.OK {
			t.Errorf("byte %d: verify found nothing", at)
		}
		s.expect(model, runtime.OK, 0)
		mentions(t, fmt.Sprint(s.projection("probe").Warnings), "dropped", path)
	}
}

func TestACheckpointOfAnotherHistoryIsNotUsed(t *testing.T) {
	t.Parallel()
	s := open(t)
	s.install("plain")
	s.close()
	logDir, backup := filepath.Join(s.options.Dir, "log"), filepath.Join(t.TempDir(), "log")
	if err := os.CopyFS(backup, os.DirFS(logDir)); err != nil {
		t.Fatal(err)
	}
	s.restart()
	lost := state{Count: 1000}
	s.add(&lost, 500)
	s.state(runtime.QueryRequest{})
	s.close()

	if err := os.RemoveAll(logDir); err != nil {
		t.Fatal(err)
	}
	if err := os.Rename(backup, logDir); err != nil {
		t.Fatal(err)
	}
	s.restart()
	var model state
	s.add(&model, 600)
	s.expect(model, runtime.OK, 0)
	mentions(t, fmt.Sprint(s.projection("probe").Warnings), "another history")
}

func TestTheLogAloneBringsEverythingBack(t *testing.T) {
	t.Parallel()
	s := open(t)
	var model state
	s.add(&model, 300)
	s.install("plain")
	s.close()
	if err := os.RemoveAll(filepath.Join(s.options.Dir, "projections")); err != nil {
		t.Fatal(err)
	}
	s.restart()
	s.expect(model, runtime.OK, 0)
}

func TestIdleTenantsAreEvictedAndComeBack(t *testing.T) {
	t.Parallel()
	s := open(t, func(o *runtime.Options) { o.IdleAfter = 50 * time.Millisecond })
	s.install("plain")
	var model state
	s.add(&model, 500)
	s.expect(model, runtime.OK, 0)
	awaitResident(t, s, 0)
	if len(s.checkpoints("probe")) != 1 {
		t.Error("the eviction left no checkpoint")
	}
	s.add(&model, 1)
	s.expect(model, runtime.OK, 0)
}

func TestTheMemoryBudgetEvictsAllButTheTenantInUse(t *testing.T) {
	t.Parallel()
	s := open(t, func(o *runtime.Options) { o.ResidentBytes = 1 })
	s.install("plain")
	for round := 1; round <= 2; round++ {
		for i := range 10 {
			tenant := fmt.Sprint("tenant ", i)
			must(s.Append(t.Context(), tenant, item(i, "")))(t)
			if got, _ := s.state(runtime.QueryRequest{Tenant: tenant}); got.Count != round || got.Sum != int64(round*i) {
				t.Fatalf("%s: got %+v", tenant, got)
			}
		}
		awaitResident(t, s, 1)
	}
}

func awaitResident(t *testing.T, s *store, want int) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	for resident := -1; resident != want; time.Sleep(20 * time.Millisecond) {
		if ctx.Err() != nil {
			t.Fatalf("%d projections are resident, want %d", resident, want)
		}
		resident = 0
		for _, p := range must(s.Metrics(t.Context()))(t).Plugins {
			resident += p.Resident
		}
	}
}

func TestAnAnswerThatCannotWaitSaysSo(t *testing.T) {
	t.Parallel()
	s := open(t)
	s.install("plain")
	s.append(item(1, ""))
	s.state(runtime.QueryRequest{})
	s.append(item(2, "spin"), item(3, ""))
	_, answer := s.state(runtime.QueryRequest{Wait: time.Millisecond})
	if answer.Status == runtime.OK || answer.Lag != 2 {
		t.Errorf("got %+v", answer)
	}
	mentions(t, answer.Reason, "probe", "2 events behind")
}

func TestBadQuestionsAreNamed(t *testing.T) {
	t.Parallel()
	s := open(t)
	ask := func(plugin, query, arguments string) error {
		_, err := s.Query(t.Context(), runtime.QueryRequest{Plugin: plugin, Query: query, Arguments: []byte(arguments)})
		return err
	}
	failsWith(t, ask("graf", "stats", ""), runtime.ErrNotFound, "graph")
	failsWith(t, ask("graph", "stat", ""), runtime.ErrNotFound, "stats")
	failsWith(t, ask("graph", "neighbors", `{}`), runtime.ErrInvalid, "id is missing")
	failsWith(t, ask("graph", "neighbors", `{"id":"a","dept":2}`), runtime.ErrInvalid, "dept", "depth")
	failsWith(t, ask("graph", "neighbors", `{"id":`), runtime.ErrInvalid, "not JSON")
	failsWith(t, ask("graph", "neighbors", `{"id":"nobody"}`), runtime.ErrInvalid, "nobody")
}

func TestAPluginServesOnlyItsTenants(t *testing.T) {
	t.Parallel()
	s := open(t)
	for _, tenant := range []string{"a", "b"} {
		must(s.Append(t.Context(), "", event.Event{TenantID: tenant, Type: "test.item", EntityID: "e", Payload: []byte(`{"n":1}`)}))(t)
	}
	must(s.Install(t.Context(), runtime.InstallRequest{Module: probe(t, "plain"), Tenants: []string{"a"}}))(t)
	if upgraded := s.install("fixed"); upgraded.Folded != 1 {
		t.Errorf("the upgrade folded %d events", upgraded.Folded)
	}
	_, err := s.Query(t.Context(), runtime.QueryRequest{Tenant: "b", Plugin: "probe", Query: "state"})
	failsWith(t, err, runtime.ErrNotFound, `"b"`)
}
