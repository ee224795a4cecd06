package e2e_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/anishathalye/porcupine"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/client"
	"github.com/memrt/memrt/runtime/event"
)

// fleet is three daemons on one topic.
type fleet struct {
	*clients
	broker  *faultyBroker
	random  *rand.Rand
	running [3]*daemon
	dirs    [3]string
}

// TestKafkaDaemonsLoseNothing runs on a real broker of its own.
// MEMRT_TEST_CLUSTER_KILLS sets the number of kills, and MEMRT_TEST_SEED varies the rest.
func TestKafkaDaemonsLoseNothing(t *testing.T) {
	withstand(t, realBroker(t), setting(t, "MEMRT_TEST_CLUSTER_KILLS", 3))
}

func TestDaemonsLoseNothingOnTheFakeBroker(t *testing.T) { withstand(t, fakeBroker(t), 1) }

// withstand has clients write through kills, an outage, lost acknowledgements and
// a clean stop, and then holds every daemon to what the clients were told.
func withstand(t *testing.T, broker *faultyBroker, kills int) {
	seed := uint64(setting(t, "MEMRT_TEST_SEED", 1))
	f := &fleet{clients: &clients{t: t}, broker: broker, random: rand.New(rand.NewPCG(seed, 0))}
	module := filepath.Join(t.TempDir(), "tally.wasm")
	source, err := filepath.Abs("testdata/tally")
	must(t, err)
	memrt[any](t, "plugin", "build", source, "-o", module)
	// The local store comes first, and compiles the plugins for all.
	local := t.TempDir()
	memrt[any](t, "plugin", "install", module, "--data", local)
	memrt[any](t, "sync", "--data", local)
	for i := range f.running {
		f.dirs[i] = t.TempDir()
		f.start(i)
	}
	memrt[any](t, "plugin", "install", module, "--server", f.running[0].url)
	f.settle()

	load, stop := context.WithCancel(t.Context())
	var working sync.WaitGroup
	t.Cleanup(working.Wait)
	epoch := time.Now()
	for i := range 4 {
		working.Go(func() {
			f.write(load, &writer{name: fmt.Sprint("w", i), random: rand.New(rand.NewPCG(seed, uint64(1+i)))})
		})
		working.Go(func() { f.contend(load, i, rand.New(rand.NewPCG(seed, uint64(100+i))), epoch) })
	}
	f.harass(kills)
	stop()
	working.Wait()
	f.settle()

	refused := len(f.history) - int(f.swapped.Load())
	t.Logf("%d batches, %d conditional writes stored and %d refused, %d retries, %d acknowledgements lost, in %s",
		f.acked.Load(), f.swapped.Load(), refused, f.retried.Load(), broker.dropped.Load(), time.Since(epoch).Round(time.Second))
	if refused == 0 || f.retried.Load() == 0 {
		t.Error("the clients met no race or no fault")
	}
	if result := porcupine.CheckOperationsTimeout(swapModel, f.history, time.Minute); result != porcupine.Ok {
		t.Errorf("the history of conditional writes is %s", result)
	}
	f.checkAgainst(serve(t, local, "--wait", "5m"))
	for _, d := range f.running {
		memrt[any](t, "status", "--check", "--server", d.url, "--wait", "1m")
	}
	for _, d := range f.running {
		d.stop(t)
	}
}

func (f *fleet) start(i int) {
	f.running[i] = serve(f.t, f.dirs[i], "--log", fmt.Sprintf("kafka://%s/memory", f.broker.front.Addr()),
		"--log-partitions", "6", "--log-timeout", "1m", "--group-timeout", "3s", "--wait", "5m")
	f.daemons[i].Store(f.running[i].Client)
}

// harass has the clients make progress between any two faults.
func (f *fleet) harass(kills int) {
	for round := range kills {
		f.loseAcks(3)
		victim := f.ownerOf(tenants[round%len(tenants)])
		f.running[victim].kill(f.t)
		f.progress()
		if round%2 == 0 {
			f.dirs[victim] = f.t.TempDir() // Its disk is lost too.
		}
		f.start(victim)
		if round == kills/2 {
			f.progress()
			f.broker.restart()
		}
	}
	f.loseAcks(3)
	leaver := f.ownerOf(tenants[0])
	f.running[leaver].stop(f.t)
	f.progress()
	f.start(leaver)
	f.progress()
}

func (f *fleet) loseAcks(n int64) {
	want := f.broker.dropped.Load() + n
	f.broker.drops.Store(n)
	f.await("acknowledgements are lost", func() bool { return f.broker.dropped.Load() >= want })
	f.progress()
}

func (f *fleet) progress() {
	f.t.Helper()
	acked, swapped := f.acked.Load()+20, f.swapped.Load()+10
	f.await("writes succeed", func() bool { return f.acked.Load() >= acked && f.swapped.Load() >= swapped })
}

func (f *fleet) await(what string, done func() bool) {
	f.t.Helper()
	began := time.Now()
	for ; !done(); time.Sleep(50 * time.Millisecond) {
		if f.t.Failed() || time.Since(began) > 3*time.Minute {
			f.t.Fatalf("gave up waiting until %s", what)
		}
	}
	if waited := time.Since(began); waited > 5*time.Second {
		f.t.Logf("waited %s until %s", waited.Round(time.Second), what)
	}
}

// ownerOf returns the daemon that answers for a tenant.
func (f *fleet) ownerOf(tenant string) (owner int) {
	f.await("the tenant has an owner", func() bool {
		status, err := f.any(f.random).Status(f.t.Context(), runtime.StatusRequest{Tenant: tenant, Wait: time.Nanosecond})
		owner = slices.IndexFunc(f.running[:], func(d *daemon) bool {
			return err == nil && slices.ContainsFunc(status.Cluster.Daemons, func(m runtime.Daemon) bool { return m.Self && m.Address == d.url })
		})
		return owner >= 0
	})
	return owner
}

// alone returns a daemon as its socket shows it, where it answers for every tenant itself.
func (f *fleet) alone(i int) *daemon {
	socket, err := client.ForDir(f.dirs[i])
	must(f.t, err)
	return &daemon{Client: socket}
}

// settle waits until the daemons are in touch and warm, and own two partitions each.
func (f *fleet) settle() {
	for i := range f.running {
		f.await("the group has settled", func() bool {
			status, err := f.alone(i).Status(f.t.Context(), runtime.StatusRequest{})
			if err != nil || status.Reason != "" {
				return false
			}
			c := status.Cluster
			return c.Reason == "" && len(c.Warming) == 0 && len(c.Daemons) == 3 &&
				!slices.ContainsFunc(c.Daemons, func(d runtime.Daemon) bool { return len(d.Owns) != 2 })
		})
	}
}

// checkAgainst audits each daemon's own copy of the log, feeds a local store the
// same events, and compares their answers for now and for the past.
func (f *fleet) checkAgainst(local *daemon) {
	t, requests := f.t, []runtime.QueryRequest{}
	for i := range f.running {
		// A daemon goes on saying that a tenant's answers may be stale for a moment after an outage.
		for _, tenant := range tenants {
			f.await("the outage is no longer reported", func() bool {
				status, err := f.alone(i).Status(t.Context(), runtime.StatusRequest{Tenant: tenant})
				return err == nil && status.Reason == ""
			})
		}
		positions := map[string]position{}
		audit(t, f.alone(i), f.ledger.batches, positions)
		checkTallies(t, f.alone(i), positions)
	}
	for _, tenant := range tenants {
		stored, at := readLog(t, f.running[0], tenant, position{})
		events := make([]event.Event, len(stored))
		for _, e := range stored {
			events[e.Offset-1] = e
		}
		// An import keeps recorded_at, which some answers show.
		after := ""
		for batch := range slices.Chunk(events, 1000) {
			_, err := local.Import(t.Context(), runtime.ImportRequest{Tenant: tenant, After: after, Events: batch})
			must(t, err)
			after = batch[len(batch)-1].ID
		}
		for _, asOf := range []runtime.AsOf{{}, runtime.AsOfOffset(at.offset * 2 / 3)} {
			for _, request := range append(questions, runtime.QueryRequest{Plugin: "facts", Query: "current", Arguments: []byte(`{"entity_id":"user:7"}`)}) {
				request.Tenant, request.AsOf = tenant, asOf
				requests = append(requests, request)
			}
		}
	}
	want, answered := askAll(t, local, requests)
	if answered != len(requests) {
		t.Errorf("the local store answered %d of %d questions", answered, len(requests))
	}
	for _, d := range []*daemon{f.alone(0), f.alone(1), f.alone(2), f.running[0]} {
		got, _ := askAll(t, d, requests)
		for i, r := range requests {
			if got[i] != want[i] {
				t.Errorf("%s %s for %s as of %v:\non Kafka %s\nlocally  %s", r.Plugin, r.Query, r.Tenant, r.AsOf, got[i], want[i])
			}
		}
	}
	local.stop(t)
}
