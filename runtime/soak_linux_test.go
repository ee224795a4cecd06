package runtime_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	goruntime "runtime"
	"runtime/pprof"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/memrt/memrt/internal/spool"
	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/capture"
	"github.com/memrt/memrt/runtime/client"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/featuretest"
	"github.com/memrt/memrt/runtime/server"
)

const (
	soakRounds  = 4
	soakTenants = 3
)

// soak is a mixed load on a daemon.
type soak struct {
	*client.Client
	dir     string
	modules [3][]byte
	serial  atomic.Int64
}

type soakTask func(ctx context.Context, tenant string) error

func (k *soak) tasks() map[string]soakTask {
	return map[string]soakTask{
		"append": k.write, "query": k.query, "recall": k.recall, "forget": k.forget, "install": k.install, "hook": k.hook,
	}
}

func (k *soak) write(ctx context.Context, tenant string) error {
	n := k.serial.Add(1)
	entity := fmt.Sprint("chat:", n%20)
	message, err := event.New(entity, event.MessageRecorded{Speaker: "Ada", Text: fmt.Sprint("the kitten sat in boat ", n)})
	if err != nil {
		return err
	}
	events := []event.Event{message}
	for i := range 16 {
		events = append(events, trailEvent(fmt.Sprint(n, ".", i), entity, "note"))
	}
	_, err = k.Append(ctx, tenant, events...)
	return err
}

func (k *soak) query(ctx context.Context, tenant string) error {
	request := runtime.QueryRequest{Tenant: tenant, Plugin: "trail", Query: "state"}
	for range 2 {
		answer, err := k.Query(ctx, request)
		if err != nil {
			return err
		}
		if answer.Status != runtime.OK {
			return fmt.Errorf("as of %q the answer is %s: %s", request.AsOf, answer.Status, answer.Reason)
		}
		request.AsOf = runtime.AsOfOffset(rand.Uint64N(answer.Offset + 1))
	}
	return nil
}

func (k *soak) recall(ctx context.Context, tenant string) error {
	recalled, err := k.Recall(ctx, runtime.RecallRequest{Tenant: tenant, Query: "kitten"})
	if err == nil && rand.IntN(4) == 0 {
		_, err = k.Recall(ctx, runtime.RecallRequest{Tenant: tenant, Query: "boat", AsOf: runtime.AsOfOffset(rand.Uint64N(recalled.Offset + 1))})
	}
	return err
}

func (k *soak) forget(ctx context.Context, tenant string) error {
	time.Sleep(time.Second) // Each erasure makes the tenant's projections fold again.
	_, err := k.Forget(ctx, runtime.ForgetRequest{Tenant: tenant, EntityID: fmt.Sprint("chat:", rand.IntN(20))})
	return err
}

func (k *soak) install(ctx context.Context, _ string) error {
	time.Sleep(200 * time.Millisecond)
	_, err := k.Install(ctx, runtime.InstallRequest{Module: k.modules[rand.IntN(len(k.modules))]})
	return err
}

// hook leaves a prompt in the spool, as `memrt hook` does, and sends a tool call.
func (k *soak) hook(ctx context.Context, tenant string) error {
	n := k.serial.Add(1)
	o := capture.Observation{ID: fmt.Sprint("prompt", n), Kind: capture.Prompt, Project: "shop", Session: fmt.Sprint("s", n/50), Text: "bake the loaf"}
	if err := spool.In(k.dir).Add(tenant, &o); err != nil {
		return err
	}
	o.ID, o.Kind, o.Text, o.Tool, o.Input = fmt.Sprint("call", n), capture.ToolCall, "", "Bash", []byte(`{"command":"make bread"}`)
	_, err := k.Capture(ctx, runtime.CaptureRequest{Tenant: tenant, Observations: []capture.Observation{o}})
	if err == nil && n%4 == 0 {
		_, err = k.Deliver(ctx, runtime.DeliverRequest{Tenant: tenant, Project: o.Project, Session: o.Session, Prompt: "where is the kitten"})
	}
	return err
}

// run does every task at least once, and over and over for so long.
func (k *soak) run(t *testing.T, length time.Duration) {
	var workers sync.WaitGroup
	end := time.Now().Add(length)
	for name, task := range k.tasks() {
		workers.Go(func() {
			count := 0
			for ; count == 0 || time.Now().Before(end) && !t.Failed(); count++ {
				if err := task(t.Context(), fmt.Sprint("tenant", rand.IntN(soakTenants))); err != nil {
					t.Errorf("%s: %v", name, err)
				}
				time.Sleep(20 * time.Millisecond)
			}
			t.Logf("%s: %d times", name, count)
		})
	}
	workers.Wait()
}

// holdings are what a process can leak. Of its mappings, guests are the memory
// of instances and views, and code is compiled plugins.
type holdings struct{ goroutines, descriptors, threads, mappings, guests, code int }

var codeMapping = regexp.MustCompile(`(?m) r-xp 00000000 00:00 0 *$`)

func holdingsNow(t *testing.T) holdings {
	maps := must(os.ReadFile("/proc/self/maps"))(t)
	return holdings{
		goroutines:  goruntime.NumGoroutine(),
		descriptors: len(must(os.ReadDir("/proc/self/fd"))(t)),
		threads:     len(must(os.ReadDir("/proc/self/task"))(t)),
		mappings:    bytes.Count(maps, []byte("\n")),
		guests:      bytes.Count(maps, []byte("memfd:")),
		code:        len(codeMapping.FindAll(maps, -1)),
	}
}

// within allows for the Go runtime's own mappings, which grow with threads and heap.
func (h holdings) within(first holdings) bool {
	return h.guests == 0 && h.code <= first.code &&
		h.goroutines <= first.goroutines+2 && h.mappings <= first.mappings+64 && h.descriptors <= first.descriptors+4
}

// atRest waits until every projection is evicted, and then counts.
func (s *store) atRest() holdings {
	for tenant := range soakTenants {
		must(s.Sync(s.t.Context(), runtime.StatusRequest{Tenant: fmt.Sprint("tenant", tenant)}))(s.t)
	}
	eventually(s.t, "every projection is evicted", func() bool {
		resident := 0
		for _, p := range must(s.Metrics(s.t.Context()))(s.t).Plugins {
			resident += p.Resident
		}
		return resident == 0
	})
	for range 8 { // Compiled code is unloaded next, and unmapped by finalisers.
		time.Sleep(250 * time.Millisecond)
		goruntime.GC()
	}
	return holdingsNow(s.t)
}

// It is not parallel, since it counts for the whole process.
func TestSoak(t *testing.T) {
	setting := os.Getenv("MEMRT_TEST_SOAK")
	if setting == "" {
		t.Skip("set MEMRT_TEST_SOAK to a duration, such as 10m")
	}
	length := must(time.ParseDuration(setting))(t)
	s := open(t, eager, embedder(featuretest.NewModel("soak", 16)), func(o *runtime.Options) { o.IdleAfter, o.ResidentBytes = 500*time.Millisecond, 32<<20 })
	daemon := must(server.Start(s.Store, server.Config{Listen: "127.0.0.1:0"}))(t)
	defer func() { must(0, daemon.Shutdown(t.Context()))(t) }()
	k := &soak{dir: s.options.Dir, modules: [3][]byte{trail(t, 0), trail(t, 1), trail(t, 2)}}
	must(s.Install(t.Context(), runtime.InstallRequest{Module: k.modules[0]}))(t)
	s.atRest() // The built-in plugins are compiled by now.

	var first holdings
	for round := 0; round < soakRounds && !t.Failed(); round++ {
		k.Client = must(client.New(daemon.Address(), ""))(t)
		k.run(t, length/soakRounds)
		must(0, k.Close())(t)
		now := s.atRest()
		if t.Logf("after round %d: %+v", round, now); round == 0 {
			first = now
		} else if !now.within(first) {
			t.Error(errors.Join(fmt.Errorf("%+v has grown to %+v", first, now), pprof.Lookup("goroutine").WriteTo(t.Output(), 1)))
		}
	}
	if verified := must(s.Verify(t.Context()))(t); !verified.OK {
		t.Error(verified.Problems)
	}
}
