package runtime_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"sync"
	"testing"
	"time"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/featuretest"
)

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
				appended, err := s.Append(t.Context(), "", featuretest.Item(1, ""))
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
	var model featuretest.Tally
	for _, e := range must(s.Events(t.Context(), runtime.EventsRequest{Limit: 1000}))(t).Events {
		model.Fold(e.Offset, 1)
	}
	if s.Expect(model, runtime.OK, 0); model.Count != 320 {
		t.Errorf("the log has %d events", model.Count)
	}
}

func TestABadCheckpointIsDroppedVisibly(t *testing.T) {
	t.Parallel()
	s := open(t)
	s.install("plain")
	var model featuretest.Tally
	s.AddItems(&model, 500)
	s.Expect(model, runtime.OK, 0)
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
		s.Expect(model, runtime.OK, 0)
		featuretest.Mentions(t, fmt.Sprint(s.projection("probe").Warnings), "dropped", path)
	}
}

func TestIdleTenantsAreEvictedAndComeBack(t *testing.T) {
	t.Parallel()
	s := open(t, func(o *runtime.Options) { o.IdleAfter = 50 * time.Millisecond })
	s.install("plain")
	var model featuretest.Tally
	s.AddItems(&model, 500)
	s.Expect(model, runtime.OK, 0)
	awaitResident(t, s, 0)
	if len(s.checkpoints("probe")) != 1 {
		t.Error("the eviction left no checkpoint")
	}
	s.AddItems(&model, 1)
	s.Expect(model, runtime.OK, 0)
}

func TestMetricsKeepAnIdleTenantsTroubleUntilItIsMended(t *testing.T) {
	t.Parallel()
	s := open(t, func(o *runtime.Options) { o.IdleAfter, o.PluginMemoryBytes = 50*time.Millisecond, 64<<20 })
	s.install("plain")
	onceIdle := func(want string) {
		t.Helper()
		var got string
		defer func() { t.Logf("the metrics have %s, want %s", got, want) }()
		eventually(t, want, func() bool {
			var sum runtime.PluginMetrics
			for _, p := range must(s.Metrics(t.Context()))(t).Plugins {
				sum.Resident, sum.Halted, sum.DeadLetters, sum.Drift = sum.Resident+p.Resident, sum.Halted+p.Halted, sum.DeadLetters+p.DeadLetters, sum.Drift+p.Drift
			}
			got = fmt.Sprintf("%d halted, %d dead, %d drift", sum.Halted, sum.DeadLetters, sum.Drift)
			return sum.Resident == 0 && got == want
		})
	}
	renamed := event.Event{Type: "test.items", EntityID: "items", Payload: []byte(`{"n":1}`)}
	must(s.Append(t.Context(), "drifting", renamed))(t)
	must(s.Append(t.Context(), "halting", misfit, featuretest.Item(1, "large")))(t)
	for _, tenant := range []string{"drifting", "halting"} {
		s.Tally(runtime.QueryRequest{Tenant: tenant})
	}
	onceIdle("1 halted, 2 dead, 1 drift")

	must(s.SetLimits(t.Context(), runtime.TenantLimits{Tenant: "halting", Limits: runtime.Limits{PluginMemoryBytes: 512 << 20}}))(t)
	onceIdle("0 halted, 1 dead, 1 drift")
	must(s.Dismiss(t.Context(), runtime.DeadLetterRequest{Tenant: "drifting", Plugin: "probe"}))(t)
	onceIdle("0 halted, 1 dead, 0 drift")
	must(s.Forget(t.Context(), runtime.ForgetRequest{Tenant: "halting", EntityID: "items"}))(t)
	onceIdle("0 halted, 0 dead, 0 drift")
}

func TestTheMemoryBudgetEvictsAllButTheTenantInUse(t *testing.T) {
	t.Parallel()
	s := open(t, func(o *runtime.Options) { o.ResidentBytes = 1 })
	s.install("plain")
	for round := 1; round <= 2; round++ {
		for i := range 10 {
			tenant := fmt.Sprint("tenant ", i)
			must(s.Append(t.Context(), tenant, featuretest.Item(i, "")))(t)
			if got, _ := s.Tally(runtime.QueryRequest{Tenant: tenant}); got.Count != round || got.Sum != int64(round*i) {
				t.Fatalf("%s: got %+v", tenant, got)
			}
		}
		awaitResident(t, s, 1)
	}
}

func resident(s *store) (count int, bytes uint64) {
	for _, p := range must(s.Metrics(s.t.Context()))(s.t).Plugins {
		count, bytes = count+p.Resident, bytes+p.MemoryBytes
	}
	return count, bytes
}

func TestSmallTenantsStayWithinTheMemoryBudget(t *testing.T) {
	t.Parallel()
	const budget, tenants = 9 << 20, 400
	s := open(t, func(o *runtime.Options) { o.ResidentBytes, o.SyncInterval = budget, time.Second })
	s.install("plain")
	for i := range tenants {
		tenant := fmt.Sprint("tenant ", i)
		must(s.Append(t.Context(), tenant, featuretest.Item(i, "")))(t)
		if got, _ := s.Tally(runtime.QueryRequest{Tenant: tenant}); got.Count != 1 || got.Sum != int64(i) {
			t.Fatalf("%s: got %+v", tenant, got)
		}
	}
	if count, bytes := resident(s); bytes > budget || count < 50 || count == tenants {
		t.Errorf("%d projections hold %d bytes", count, bytes)
	}
}

func TestFewProjectionsWithNoEventsAreKept(t *testing.T) {
	t.Parallel()
	s := open(t)
	s.install("plain")
	for i := range 700 {
		if got, _ := s.Tally(runtime.QueryRequest{Tenant: fmt.Sprint("tenant ", i)}); got.Count != 0 {
			t.Fatalf("got %+v", got)
		}
	}
	if count, _ := resident(s); count > 550 {
		t.Errorf("%d projections are resident", count)
	}
}

func awaitResident(t *testing.T, s *store, want int) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	for count := -1; count != want; time.Sleep(20 * time.Millisecond) {
		if ctx.Err() != nil {
			t.Fatalf("%d projections are resident, want %d", count, want)
		}
		count, _ = resident(s)
	}
}

var misfit = event.Event{Type: "test.item", EntityID: "items", Payload: []byte(`{"n":"one"}`)}

func (s *store) letters() runtime.DeadLetters {
	s.t.Helper()
	return must(s.DeadLetters(s.t.Context(), runtime.ProjectionRequest{Plugin: "probe"}))(s.t)
}

func TestEachFaultIsNamedAndOthersGoOnAnswering(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		event        event.Event
		kind, reason string
		halts        bool
	}{
		{misfit, "mismatch", "payload.n is a string, not an integer", false},
		{featuretest.Item(1, "reject"), "rejected", "told to reject", false},
		{featuretest.Item(1, "panic"), "trapped", "told to panic", false},
		{featuretest.Item(1, "open"), "trapped", "file", false},
		{featuretest.Item(1, "recurse"), "", "recursion", true}, // Fuel or memory runs out first.
		{featuretest.Item(1, "spin"), "out_of_fuel", "fuel", true},
		{featuretest.Item(1, "hoard"), "out_of_memory", "64 MiB", true},
	} {
		t.Run(c.reason, func(t *testing.T) {
			t.Parallel()
			s := open(t, func(o *runtime.Options) { o.PluginMemoryBytes = 64 << 20 })
			s.install("plain")
			var model featuretest.Tally
			s.AddItems(&model, 3)
			s.Expect(model, runtime.OK, 0)
			offset := s.Add(c.event)
			letter := s.letters().Letters[0]
			if c.kind != "" && (letter.Kind != c.kind || letter.Halts != c.halts) || letter.Offset != offset {
				t.Fatalf("got %+v", letter)
			}
			s.Say("after", "the log goes on")
			featuretest.Mentions(t, s.Expect(model, runtime.Partial, 1).Reason, "probe", fmt.Sprint("offset ", offset), c.reason)
			if ids := s.Hits(runtime.RecallRequest{Query: "log"}); len(ids) != 1 {
				t.Errorf("recall found %v", ids)
			}
			if status := must(s.Sync(t.Context(), runtime.StatusRequest{}))(t); status.Status != runtime.Partial {
				t.Errorf("got %+v", status)
			}
		})
	}
}
