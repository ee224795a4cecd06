package runtime_test

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	kafkago "github.com/segmentio/kafka-go"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/internal/broker"
	"github.com/memrt/memrt/runtime/internal/broker/brokertest"
	"github.com/memrt/memrt/runtime/internal/featuretest"
	"github.com/memrt/memrt/runtime/internal/vfs"
)

// publishing returns a store whose sink has published the keys a and b.
func publishing(t *testing.T, settings map[string]string, change ...func(*runtime.Options)) (*stock, *outlet) {
	out := newOutlet(t, brokertest.Start(t), settings)
	s := openStock(t, append(change, out.sink)...)
	s.put(put{key: "a", text: "x"}, put{key: "b", text: "x"})
	out.becomes(s.rows())
	return s, out
}

func (o *outlet) wantNothing() {
	o.t.Helper()
	if records := o.poll(); len(records) > 0 {
		o.t.Fatalf("%d records came, the first for %s: %s", len(records), records[0].Key, records[0].Value)
	}
}

func TestSinkThatIsDownIsLagAndStillOwesNoKey(t *testing.T) {
	t.Parallel()
	s, out := publishing(t, nil)
	s.put(put{key: "zanzibar", text: "x"})
	out.becomes(s.rows())
	s.awaitSink(runtime.OK, false)

	out.proxy.SetDown(true)
	s.put(put{key: "a", text: "y"}, put{key: "c", text: "x"})
	sink := s.awaitSink(runtime.Unavailable, true)
	if status := must(s.Status(t.Context(), runtime.StatusRequest{}))(t); sink.Lag != 2 || status.Status != runtime.OK {
		t.Errorf("the sink is %+v, and the store %s", sink, status.Status)
	}
	featuretest.Mentions(t, sink.Reason, "cannot publish", out.Address().Topic)
	if !s.holdsOnDisk("zanzibar") {
		t.Fatal("the search cannot find the key")
	}
	s.forgetKey("zanzibar")
	new(follower).catchUp(s)
	s.restart()
	s.awaitSink(runtime.Unavailable, true)
	if files := s.filesWith("zanzibar"); files != nil {
		t.Errorf("the key is in %q", files)
	}

	out.proxy.SetDown(false)
	if records := out.becomes(s.rows()); len(records) != 3 {
		t.Errorf("%d records came, want two rows and a tombstone", len(records))
	}
	s.awaitSink(runtime.OK, false)
}

func TestSinkSendsTombstonesThoughErasuresKeepComing(t *testing.T) {
	t.Parallel()
	s, out := publishing(t, nil, func(o *runtime.Options) { o.SetSinkKeysAtOnce(2) })
	for i := range 24 {
		s.put(put{key: fmt.Sprint("k", i), text: "x"})
	}
	out.becomes(s.rows())
	for i := range 8 {
		s.forgetKey(fmt.Sprint("k", i))
	}
	for deadline := time.Now().Add(time.Minute); len(out.rows) > len(s.rows()) && time.Now().Before(deadline); out.poll() {
		s.put(put{key: "never there"})
		s.forgetKey("never there")
	}
	if !maps.Equal(out.rows, s.rows()) {
		t.Errorf("the topic has %.20v", out.rows)
	}
}

func TestSinkLeavesOutARowThatIsTooLargeAndSaysSo(t *testing.T) {
	t.Parallel()
	s, out := publishing(t, map[string]string{"max.message.bytes": "20000"})
	puts := []put{{key: "a", text: "x", pad: 20_000}}
	for i := range 30 {
		puts = append(puts, put{key: fmt.Sprint("k", i), text: "x", pad: 19_000})
	}
	s.put(puts...)
	want := s.rows()
	delete(want, "a")
	records := out.becomes(want)
	tombstone := records[slices.IndexFunc(records, func(r broker.Record) bool { return r.Value == nil })]
	featuretest.Mentions(t, string(tombstone.Header("memrt-error")), "offset 3", "max.message.bytes")
	for range 2 {
		if sink := s.awaitSink(runtime.Partial, false); sink.SkippedRows != 1 || !strings.Contains(sink.Reason, "offset 3") {
			t.Errorf("the sink is %+v", sink)
		}
		out.wantNothing()
		s.restart()
	}
	s.awaitSink(runtime.Partial, false)
	s.put(put{key: "a", text: "small"})
	out.becomes(s.rows())
	s.awaitSink(runtime.OK, false)
}

func TestSinkKeepsItsRowsWhileThereIsNoTableAsNewButStillForgets(t *testing.T) {
	t.Parallel()
	s, out := publishing(t, nil)
	s.put(put{key: "c", text: "poison"}, put{key: "a", text: "y"}, put{key: "d", text: "x"})
	kept := s.rows()
	out.becomes(kept)

	s.installStock("fussy")
	featuretest.Mentions(t, s.awaitSink(runtime.Unavailable, false).Reason, "up to offset 5", "halted")
	out.wantNothing()
	s.forgetKey("d")
	delete(kept, "d")
	out.becomes(kept)

	must(s.Remove(t.Context(), "stock"))(t)
	featuretest.Mentions(t, s.awaitSink(runtime.Unavailable, true).Reason, "no plugin")
	s.forgetKey("b")
	delete(kept, "b")
	out.becomes(kept)

	s.forgetKey("c")
	s.installStock("fussy")
	for _, r := range out.becomes(s.rows()) {
		if r.Value != nil && string(r.Value) != s.rows()["a"] {
			t.Errorf("%s was published as %s", r.Key, r.Value)
		}
	}
}

func TestSinkMakesItsTopicAndFillsItAgain(t *testing.T) {
	t.Parallel()
	address := brokertest.Start(t).Topic(t)
	s := openStock(t, func(o *runtime.Options) {
		o.Sinks = []runtime.SinkOptions{{Address: address, Plugin: "stock", Table: "rows"}}
	})
	s.put(put{key: "", text: "x", pad: 1_040_000}, put{key: "b", text: "x"})
	for turn := range 2 {
		s.awaitSink(runtime.OK, false)
		client := brokertest.Client(t, address)
		if settings := must(client.Settings(t.Context()))(t); settings["cleanup.policy"] != "compact" || settings["max.compaction.lag.ms"] != "86400000" {
			t.Errorf("the topic has %v", settings)
		}
		out := &outlet{Client: client, t: t, next: make([]int64, must(client.Identify(t.Context()))(t).Partitions), rows: map[string]string{}}
		out.poll()
		if os.Getenv(brokertest.Variable) != "" {
			out.becomes(s.rows()) // A real broker shows a transaction a moment after it has acknowledged the commit.
		}
		if !maps.Equal(out.rows, s.rows()) {
			t.Fatalf("after a sync the topic has %.50v", out.rows)
		}
		if turn == 0 {
			featuretest.Check(t, brokertest.Delete(address))
			eventually(t, "the idle sink has filled a new topic", func() bool { return must(s.Sinks(t.Context()))(t).Sinks[0].Records == 4 })
		}
	}
}

func TestSinkLeavesOthersKeysAloneAndWarns(t *testing.T) {
	t.Parallel()
	s, out := publishing(t, map[string]string{"cleanup.policy": "delete"})
	s.awaitSink(runtime.Partial, false)
	for _, key := range []string{"a", "theirs"} {
		partition := kafkago.Murmur2Balancer{}.Balance(kafkago.Message{Key: []byte(key)}, 0, 1, 2)
		must(out.Produce(t.Context(), partition, []broker.Record{{Key: []byte(key), Value: []byte("other")}}))(t)
	}
	s.restart()
	featuretest.Mentions(t, s.awaitSink(runtime.Partial, false).Reason, "cleanup.policy=delete", "written 1 of the topic's keys")
	want := s.rows()
	want["theirs"] = "other"
	out.becomes(want)
}

func TestSinkPublishesNothingThatAPowerFailureTakesBack(t *testing.T) {
	t.Parallel()
	disk := vfs.NewMem()
	s, out := publishing(t, nil, func(o *runtime.Options) {
		*o = runtime.OnFiles(*o, disk, 1<<20)
		o.Dir, o.SyncInterval = "", time.Hour
	})
	for seed := range uint64(3) {
		s.put(put{key: "a", text: "y"}, put{key: fmt.Sprint("k", seed), text: "x"})
		s.awaitSink(runtime.OK, false)
		out.becomes(s.rows())
		disk = disk.Crash(seed)
		_ = s.Close() // Its disk is gone.
		s.options = runtime.OnFiles(s.options, disk, 1<<20)
		s.Store = must(runtime.Open(t.Context(), s.options))(t)
		s.awaitSink(runtime.OK, false)
		out.wantNothing()
	}
}

func TestSinkWaitsForTheSourcesToFillALostLog(t *testing.T) {
	t.Parallel()
	in := newFeed(t, 1)
	way, out := in.broker.Proxy(t), newOutlet(t, in.broker, nil)
	options := func(o *runtime.Options) {
		out.sink(o)
		o.Sources = must(runtime.ParseSources(way.Route(in.Address()).String() + "?type=test.put"))(t)
	}
	in.put(0, `{"key":"a","text":"x"}`, `{"key":"a","text":"y"}`)
	want := map[string]string{"a": `{"by":"entities","puts":2,"text":"y"}`}
	s := openStock(t, options, eager)
	out.becomes(want)
	s.close()

	way.SetDown(true)
	s = openStock(t, options, eager)
	eventually(t, "the sink says that it waits", func() bool {
		return strings.Contains(must(s.Sinks(t.Context()))(t).Sinks[0].Reason, "until the sources have filled")
	})
	way.SetDown(false)
	s.awaitSink(runtime.OK, false)
	for _, r := range out.poll() {
		if string(r.Value) != want["a"] {
			t.Errorf("the key was published as %q on the way", r.Value)
		}
	}
}

func TestSinkPublishesNothingOnTheWayThroughAReread(t *testing.T) {
	t.Parallel()
	const records = 6000
	in := newFeed(t, 1)
	out := newOutlet(t, in.broker, nil)
	mapped := func(entity string) func(*runtime.Options) {
		return func(o *runtime.Options) {
			o.Sources = must(runtime.ParseSources(in.Address().String() + "?name=in&type=test.put&entity=" + entity))(t)
		}
	}
	for range records / 500 {
		in.put(0, slices.Repeat([]string{`{"key":"a","text":"x"}`}, 500)...)
	}
	want := map[string]string{"a": fmt.Sprintf(`{"by":"entities","puts":%d,"text":"x"}`, records)}
	s := openStock(t, mapped("old"), out.sink, eager)
	out.becomes(want)
	mapped("new")(&s.options)
	s.restart()
	s.awaitSink(runtime.OK, false)

	must(s.RereadSource(t.Context(), runtime.RereadRequest{Source: "in"}))(t)
	s.awaitSink(runtime.OK, false)
	// A real broker shows a transaction a moment after it has acknowledged the commit.
	var published []broker.Record
	eventually(t, "the row of the new entity comes", func() bool {
		published = out.poll()
		return len(published) > 0
	})
	if len(published) != 1 || !maps.Equal(out.rows, want) {
		t.Errorf("%d records came, and the topic has %v", len(published), out.rows)
	}
}

func TestSinkWritesToIdlePartitionsSoThatTheyAreCompacted(t *testing.T) {
	t.Parallel()
	s, out := publishing(t, nil)
	s.awaitSink(runtime.OK, false)
	out.wantNothing()
	before := slices.Clone(out.next)
	s.restart()
	eventually(t, "every partition has a later write", func() bool {
		out.wantNothing()
		return out.next[0] > before[0] && out.next[1] > before[1] && out.next[2] > before[2]
	})
}

func TestSinkIsPublishedByTheOwnerAloneAndFailsOver(t *testing.T) {
	t.Parallel()
	out := newOutlet(t, brokertest.Start(t), nil)
	owner, other := pair(t, standbys(1), out.sink)
	s := &stock{store: other}
	s.installStock("entities")
	s.put(put{key: "a", text: "x"}, put{key: "b", text: "x"})
	owner.awaitSink(runtime.OK, false)
	if sink := other.awaitSink(runtime.OK, false); !sink.Standby || sink.Records > 0 || len(out.becomes(s.rows())) != 2 {
		t.Errorf("the other daemon's sink is %+v", sink)
	}

	owner.Leave()
	s.put(put{key: "a", text: "y"}, put{key: "b"})
	if records := out.becomes(s.rows()); len(records) != 2 || !owner.awaitSink(runtime.OK, false).Standby {
		t.Errorf("%d records came in the takeover", len(records))
	}
}

// Each of two stores that are in no group takes itself for the owner, as one does that is deposed while it is paused.
func TestSinkWithTwoOwnersNeverTakesAKeyBack(t *testing.T) {
	t.Parallel()
	log := logIn(brokertest.Start(t).Topic(t))
	s, out := publishing(t, nil, log)
	second := open(t, log, out.sink)
	last := 1
	for range 5 {
		s.put(put{key: "a", text: "x"}, put{key: "a", text: "y"})
		for _, daemon := range []*store{second, s.store} {
			must(daemon.Sync(t.Context(), runtime.StatusRequest{}))(t)
		}
		for _, r := range out.becomes(s.rows()) {
			var puts int
			must(fmt.Sscanf(string(r.Value), `{"by":"entities","puts":%d`, &puts))(t)
			if puts < last {
				t.Fatalf("the key went back from %d to %d", last, puts)
			}
			last = puts
		}
	}
	for _, daemon := range []*store{second, s.store} {
		if sink := must(daemon.Sinks(t.Context()))(t).Sinks[0]; sink.Records == 0 {
			t.Errorf("one of the two never published: %+v", sink)
		}
	}
}

func TestSinksThatMakeNoSenseAreRefused(t *testing.T) {
	const good = "kafka://127.0.0.1:1/out?plugin=p&table=t"
	for text, says := range map[string]string{
		"kafka://127.0.0.1:1/out?plugin=p":             "needs a plugin and a table",
		"kafka://127.0.0.1:1?plugin=p&table=t":         "has the form",
		"kafka://me:pw@127.0.0.1:1/o?plugin=p&table=t": "MEMRT_SINK_PASSWORD",
		good + "&tabel=t":                              `no setting "tabel"`,
		good + "&table=u":                              "takes one value",
		good + "&tenant=":                              "takes one value",
		good + "&env=x":                                "prefix",

		good + "&tenant=a/memrt:user:" + strings.Repeat("0", 32): "a user's space",
	} {
		featuretest.FailsWith(t, featuretest.ErrOf(runtime.ParseSink(text)), runtime.ErrInvalid, says)
	}
	for _, password := range []string{"hunter2", "x?hunter2", "x?hunter2=x", "x?x&hunter2", "x/hunter2?x"} {
		_, err := runtime.ParseSink("kafka://me:" + password + "@127.0.0.1:1/out?plugin=p&table=t")
		if err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("with the password %s: %v", password, err)
		}
	}
	sink := must(runtime.ParseSink(good))(t)
	_, err := runtime.Open(t.Context(), runtime.Options{InMemory: true, Sinks: []runtime.SinkOptions{sink, sink}})
	featuretest.FailsWith(t, err, runtime.ErrInvalid, "two sinks")

	options := runtime.Options{Dir: t.TempDir(), Sinks: []runtime.SinkOptions{sink}}
	options.Sinks[0].Address = brokertest.Start(t).Topic(t)
	logIn(options.Sinks[0].Address)(&options)
	featuretest.FailsWith(t, featuretest.ErrOf(runtime.Open(t.Context(), options)), runtime.ErrInvalid, "the log's own topic")
}
