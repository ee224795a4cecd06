package runtime_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/broker/brokertest"
	"github.com/memrt/memrt/runtime/internal/featuretest"
	"github.com/memrt/memrt/runtime/kafka"
)

const clusterPartitions = 4

// daemonOf makes a store a member of a topic's group. Nothing listens at its address.
func daemonOf(topic kafka.Address, name string) func(*runtime.Options) {
	return func(o *runtime.Options) {
		o.Lazy, o.Kafka = false, &runtime.KafkaOptions{Address: topic, Partitions: clusterPartitions}
		o.Cluster = &runtime.ClusterOptions{Advertise: "http://" + name + ".invalid", Timeout: time.Minute}
	}
}

func standbys(n int) func(*runtime.Options) {
	return func(o *runtime.Options) { o.Cluster.Standbys = n }
}

func alone(o *runtime.Options) { o.Cluster, o.Lazy = nil, true }

func (s *store) owned() []int {
	daemons := s.Cluster().Daemons
	if i := slices.IndexFunc(daemons, func(d runtime.Daemon) bool { return d.Self }); i >= 0 {
		return daemons[i].Owns
	}
	return nil
}

// settled waits until the daemons are warm, and own even shares.
func settled(t *testing.T, daemons ...*store) {
	t.Helper()
	eventually(t, "the group has settled", func() bool {
		return !slices.ContainsFunc(daemons, func(s *store) bool {
			c := s.Cluster()
			return len(c.Daemons) != len(daemons) || len(c.Warming) > 0 || len(s.owned()) != clusterPartitions/len(daemons) || s.Ready() != nil
		})
	})
}

// pair returns two daemons, the first of which owns the default tenant. To start
// quickly, they have only the built-in plugins that embedding needs, or none.
func pair(t *testing.T, change ...func(*runtime.Options)) (owner, other *store) {
	topic := brokertest.Start(t).Topic(t)
	first := open(t, slices.Concat([]func(*runtime.Options){daemonOf(topic, "")}, change, []func(*runtime.Options){alone})...)
	for _, name := range runtime.Builtins() {
		if first.options.Embedder == nil || name != "catalog" && name != "vector" {
			must(first.Remove(t.Context(), name))(t)
		}
	}
	first.close()
	owner = open(t, append([]func(*runtime.Options){daemonOf(topic, "a")}, change...)...)
	other = open(t, append([]func(*runtime.Options){daemonOf(topic, "b")}, change...)...)
	if settled(t, owner, other); len(owner.Hosted().Cluster.Peers("")) > 0 {
		return other, owner
	}
	return owner, other
}

func TestKafkaDaemonsShareWhatIsSetUpThroughEither(t *testing.T) {
	t.Parallel()
	a, b := pair(t)
	var model featuretest.Tally
	a.AddItems(&model, 300)
	b.install("halt")
	a.Expect(model, runtime.OK, 0)

	b.Add(featuretest.Item(1, "panic"))
	a.Expect(model, runtime.Partial, 1)
	a.AddItems(&model, 10)
	must(b.Skip(t.Context(), runtime.DeadLetterRequest{Plugin: "probe"}))(t)
	a.Hosted().Setup.KeepCurrent(t.Context())
	a.Expect(model, runtime.Partial, 1)

	must(a.SetSchema(t.Context(), runtime.SchemaRequest{EventType: "order", Schema: []byte(`{"required":["sku"]}`)}))(t)
	b.Hosted().Setup.KeepCurrent(t.Context())
	_, err := b.Append(t.Context(), "", event.Event{Type: "order", EntityID: "o", Payload: []byte(`{}`)})
	featuretest.FailsWith(t, err, runtime.ErrInvalid, "sku")

	must(a.Remove(t.Context(), "probe"))(t)
	eventually(t, "the other daemon drops the plugin unasked", func() bool {
		_, err := b.Query(t.Context(), runtime.QueryRequest{Plugin: "probe", Query: "state"})
		return errors.Is(err, runtime.ErrNotFound)
	})
}

func TestKafkaDaemonsAgreeOnInstallsThatRace(t *testing.T) {
	t.Parallel()
	a, b := pair(t)
	var model featuretest.Tally
	a.AddItems(&model, 2000)
	modules := map[*store][]byte{a: featuretest.Probe(t, "plain"), b: featuretest.Probe(t, "fixed")}
	for range 2 {
		var installs sync.WaitGroup
		for s, module := range modules {
			installs.Go(func() {
				if _, err := s.Install(t.Context(), runtime.InstallRequest{Module: module}); err != nil {
					t.Error(err)
				}
			})
		}
		installs.Wait()
		var variants []string
		for _, s := range []*store{a, b} {
			s.Hosted().Setup.KeepCurrent(t.Context())
			s.sync()
			s.Expect(model, runtime.OK, 0)
			got, _ := s.Tally(runtime.QueryRequest{})
			variants = append(variants, got.Variant)
		}
		if variants[0] != variants[1] {
			t.Fatalf("the daemons run %v", variants)
		}
		must(a.Remove(t.Context(), "probe"))(t)
		b.Hosted().Setup.KeepCurrent(t.Context())
	}
}

func TestKafkaAnUpgradeElsewhereLeavesNoQueryUnanswered(t *testing.T) {
	t.Parallel()
	owner, other := pair(t)
	var model featuretest.Tally
	owner.AddItems(&model, 10_000)
	owner.install("plain")
	other.install("fixed")
	owner.Hosted().Setup.KeepCurrent(t.Context())
	eventually(t, "the new version answers", func() bool {
		got, answer := owner.Tally(runtime.QueryRequest{})
		if got.Count != model.Count || (answer.Status == runtime.OK) != (got.Variant == "fixed") {
			t.Fatalf("got %+v, %s (%s)", got, answer.Status, answer.Reason)
		}
		return got.Variant == "fixed"
	})
}

func TestKafkaEachEventIsEmbeddedOnceWhoeverIsAsked(t *testing.T) {
	t.Parallel()
	m := featuretest.NewModel("a", 16)
	owner, other := pair(t, embedder(m), standbys(1))
	for i := range 10 {
		owner.Say(fmt.Sprint("boat", i), "a boat")
		other.Say(fmt.Sprint("loaf", i), "a loaf")
	}
	other.Say("cat", "a cat")
	other.Means(runtime.RecallRequest{Query: "kitten", Wait: time.Minute}, "cat", runtime.OK)
	if other.sync(); m.Documents.Load() != 21 {
		t.Errorf("21 events took %d embeddings", m.Documents.Load())
	}

	// What the owner leaves undone, its successor takes up unasked.
	m.Down.Store(true)
	owner.Say("ship", "a ship")
	owner.close()
	m.Down.Store(false)
	eventually(t, "the backlog is embedded", func() bool { return m.Documents.Load() == 22 })
}

func TestKafkaAStandbyIsWarmAndTakesOver(t *testing.T) {
	t.Parallel()
	owner, other := pair(t, standbys(1))
	owner.install("plain")
	var model featuretest.Tally
	owner.AddItems(&model, 9000)
	eventually(t, "the standby has a checkpoint, unasked", func() bool { return len(other.checkpoints("probe")) > 0 })

	owner.Leave()
	featuretest.FailsWith(t, owner.Ready(), runtime.ErrUnavailable, "left its group")
	owner.Expect(model, runtime.OK, 0)
	settled(t, other)
	other.Expect(model, runtime.OK, 0)
	owner.restart()
	settled(t, owner, other)
}

func TestKafkaARestartedDaemonGetsWhatItsDirectoryIsWarmFor(t *testing.T) {
	t.Parallel()
	a, b := pair(t)
	if slices.Contains(b.owned(), 0) {
		a, b = b, a
	}
	// With no word from its directory, it would be given the last partitions.
	had := a.owned()
	a.close()
	settled(t, b)
	a.restart()
	if settled(t, a, b); !slices.Equal(a.owned(), had) {
		t.Errorf("it had %v, and has %v", had, a.owned())
	}
}

func TestAGroupNeedsKafkaAndAURL(t *testing.T) {
	topic := brokertest.Start(t).Topic(t)
	for want, change := range map[string]func(*runtime.Options){
		"Options.Kafka": func(o *runtime.Options) { o.Kafka = nil },
		"lazy":          func(o *runtime.Options) { o.Lazy = true },
		"must be a URL": func(o *runtime.Options) { o.Cluster.Advertise = "memrt-1:7733" },
		"no user":       func(o *runtime.Options) { o.Cluster.Advertise = "https://ada@memrt-1" },
	} {
		options := runtime.Options{Dir: t.TempDir()}
		daemonOf(topic, "a")(&options)
		change(&options)
		_, err := runtime.Open(t.Context(), options)
		featuretest.FailsWith(t, err, runtime.ErrInvalid, want)
	}
}

func TestKafkaStatusMirrorsNoMoreThanADaemonsShare(t *testing.T) {
	a, b := pair(t)
	for n := range 8 * clusterPartitions {
		tenant, owner := fmt.Sprint("t", n), a
		if len(a.Hosted().Cluster.Peers(tenant)) > 0 {
			owner = b
		}
		must(owner.Append(t.Context(), tenant, event.Event{Type: "noted", EntityID: "e"}))(t)
	}
	// Whichever joined first had every partition for a moment.
	mirrored := func(s *store) int {
		tenant := "t"
		for len(s.Hosted().Cluster.Peers(tenant)) > 0 {
			tenant += "t"
		}
		return len(must(s.Status(t.Context(), runtime.StatusRequest{Tenant: tenant}))(t).Log.Mirrored)
	}
	if min(mirrored(a), mirrored(b)) == clusterPartitions {
		t.Error("both daemons mirror every partition")
	}
}

// Another daemon's rounds are up to a second apart, and its answers must not wait for the next.
func TestKafkaADismissalThroughOneDaemonShowsAtOnceOnAnother(t *testing.T) {
	t.Parallel()
	f := newFeed(t, 1)
	owner, other := pair(t, f.follow("type=tick"))
	for round := range 3 {
		f.put(0, "not JSON")
		if status := owner.syncSource(); status.DeadLetters != 1 {
			t.Fatalf("round %d: got %+v", round, status)
		}
		must(other.DismissSource(t.Context(), allLetters))(t)
		if status := must(owner.Status(t.Context(), runtime.StatusRequest{}))(t).Sources[0]; status.DeadLetters != 0 || strings.Contains(status.Reason, "dead letters") {
			t.Fatalf("round %d: after a dismissal elsewhere, got %+v", round, status)
		}
	}
}

func TestKafkaADaemonDeletesWhatItHasOfOthersPartitions(t *testing.T) {
	t.Parallel()
	a, b := pair(t)
	must(a.Install(t.Context(), runtime.InstallRequest{Builtin: "facts"}))(t)
	mirrors := func(s *store) (partitions []int) {
		for _, p := range must(s.Metrics(t.Context()))(t).Log.Mirrored {
			partitions = append(partitions, p.Partition)
		}
		return partitions
	}
	if slices.Contains(a.owned(), 0) {
		a, b = b, a
	}
	tenant := "t"
	for len(a.Hosted().Cluster.Peers(tenant)) > 0 {
		tenant += "t"
	}
	must(a.Append(t.Context(), tenant, event.Event{Type: event.TypeMemoryObserved, EntityID: "u", Payload: []byte(`{"key":"pet","value":"quetzalcoatlus"}`)}))(t)
	answers := func(s *store) {
		t.Helper()
		got := must(s.Query(t.Context(), runtime.QueryRequest{Tenant: tenant, Plugin: "facts", Query: "current", Arguments: []byte(`{"entity_id":"u"}`)}))(t)
		if got.Status != runtime.OK || !strings.Contains(string(got.Result), "quetzalcoatlus") {
			t.Fatalf("got %+v", got)
		}
	}
	answers(b)
	b.close()
	if found := fmt.Sprint(b.filesWith("quetzalcoatlus")); !strings.Contains(found, "kafka") || !strings.Contains(found, "tables") {
		t.Fatalf("at first the text is in %s", found)
	}
	b.options.IdleAfter = 300 * time.Millisecond
	b.restart()
	settled(t, a, b)
	answers(b)
	eventually(t, "it mirrors only its own partitions", func() bool { return slices.Equal(mirrors(b), b.owned()) })
	b.close()
	if found := b.filesWith("quetzalcoatlus"); found != nil {
		t.Fatalf("no erasure would reach %q", found)
	}
	b.restart()
	answers(b)
}
