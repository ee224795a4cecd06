package e2e_test

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"testing"
	"time"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/client"
	"github.com/memrt/memrt/runtime/event"
)

// startThree starts three daemons on a new topic, and returns a way to start one again.
func startThree(t *testing.T, broker string, flags ...string) (daemons *[3]*daemon, dirs [3]string, start func(int)) {
	flags = append(flags, "--log-partitions", "6", "--group-timeout", "3s", "--standbys", "0", "--wait", "5m",
		"--log", fmt.Sprintf("kafka://%s/%s", broker, scratchTopic(t, broker)))
	daemons, dirs = new([3]*daemon), [3]string{t.TempDir(), t.TempDir(), t.TempDir()}
	start = func(i int) { daemons[i] = serve(t, dirs[i], flags...) }
	for i := range daemons {
		start(i)
	}
	return daemons, dirs, start
}

func until(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !done(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

func TestKafkaDaemonsShareASourceThroughKills(t *testing.T) {
	s := newShop(t)
	daemons, _, start := startThree(t, s.broker, "--source", fmt.Sprintf("kafka://%s/%s?name=shop&type=sale.made&entity=till:{value.till}", s.broker, s.topic))
	plugin, err := filepath.Abs("testdata/totals")
	must(t, err)
	module := filepath.Join(t.TempDir(), "totals.wasm")
	memrt[any](t, "plugin", "build", plugin, "-o", module)
	memrt[any](t, "plugin", "install", module, "--server", daemons[0].url)
	for victim := range 2 {
		end := s.transact(true)
		s.trade("none") // It waits behind the transaction, and so all comes at once.
		end()
		daemons[victim].kill(t)
		until(t, "the others have taken over its partitions", func() bool { return admittedSales(t, daemons[2]) >= s.sales })
		start(victim)
	}
	s.check(daemons[0])
}

// Each daemon has every tenant's checkpoints, though it owns only a third of them. One is down while another
// forgets, and that one is killed once it has recorded its intent.
func TestKafkaErasureOutlivesAKillAndReachesEveryDirectory(t *testing.T) {
	const secret = "quetzalcoatlus"
	broker := newShop(t).broker
	daemons, dirs, start := startThree(t, broker, "--log-compact-within", "2s")
	socket := func(i int) *client.Client {
		c, err := client.ForDir(dirs[i])
		must(t, err)
		return c
	}
	tenants := []string{"a", "b", "c"}
	for _, tenant := range tenants {
		events := make([]event.Event, 600)
		for i := range events {
			e, err := event.New([]string{"kept", "secret"}[i%2], event.MessageRecorded{Speaker: "Ada", Text: []string{"filler", secret}[i%2]})
			must(t, err)
			events[i] = e
		}
		_, err := daemons[0].Append(t.Context(), tenant, events...)
		must(t, err)
		for i := range daemons {
			_, err := socket(i).Sync(t.Context(), runtime.StatusRequest{Tenant: tenant})
			must(t, err)
		}
	}
	for i := range daemons {
		if daemons[i].stop(t); !holds(t, dirs[i], secret) {
			t.Fatal("a daemon has nothing to clear")
		} else if i != 2 {
			start(i)
		}
	}
	midway := 0
	for round, tenant := range tenants {
		request, answered := runtime.ForgetRequest{Tenant: tenant, EntityID: "secret"}, make(chan error, 1)
		go func(c *client.Client) {
			_, err := c.Forget(t.Context(), request)
			answered <- err
		}(socket(0))
		for _, err := os.Stat(filepath.Join(dirs[0], "erasing")); err != nil && len(answered) == 0; {
			_, err = os.Stat(filepath.Join(dirs[0], "erasing"))
		}
		time.Sleep(time.Duration(round) * 3 * time.Millisecond)
		if daemons[0].kill(t); <-answered != nil {
			midway++
		}
		start(0)
	}
	if midway == 0 {
		t.Error("no kill came during an erasure")
	}
	start(2)
	for _, dir := range dirs {
		until(t, "a directory is clear", func() bool { return !holds(t, dir, secret) })
	}
	for _, tenant := range tenants {
		until(t, "the broker's copy is gone", func() bool {
			found, err := socket(1).Receipts(t.Context(), tenant)
			must(t, err)
			return len(found.Receipts) == 1 && found.Receipts[0].Broker.Gone
		})
	}
	daemons[2].stop(t)
	must(t, os.RemoveAll(dirs[2]))
	start(2)
	for _, tenant := range tenants {
		want, err := socket(1).Events(t.Context(), runtime.EventsRequest{Tenant: tenant, Limit: 1000})
		must(t, err)
		got, err := socket(2).Events(t.Context(), runtime.EventsRequest{Tenant: tenant, Limit: 1000})
		must(t, err)
		if !reflect.DeepEqual(got, want) || got.Count < 300 || holds(t, dirs[2], secret) {
			t.Errorf("a rebuilt daemon has %d events of %s, and one that stayed up %d", got.Count, tenant, want.Count)
		}
	}
}
