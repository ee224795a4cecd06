package runtime_test

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"log/slog"
	mathrand "math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	kafkago "github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/broker"
	"github.com/memrt/memrt/runtime/internal/broker/brokertest"
)

// anHourAgo is recent enough for a broker's retention.
var anHourAgo = time.Now().Add(-time.Hour)

// keyed is a record of some millisecond. An empty value is a tombstone.
func keyed(key, value string, ms int) broker.Record {
	r := broker.Record{Key: []byte(key), Time: anHourAgo.Add(time.Duration(ms) * time.Millisecond)}
	if value != "" {
		r.Value = []byte(value)
	}
	return r
}

func (f *feed) write(partition int, records ...broker.Record) {
	f.t.Helper()
	for some := range slices.Chunk(records, 1000) {
		brokertest.Eventually(f.t, func() error {
			_, err := f.Produce(f.t.Context(), partition, some)
			return err
		})
	}
}

// also adds a source under its own name.
func (f *feed) also(name, query string) func(*runtime.Options) {
	return func(o *runtime.Options) {
		source := f.source(query)
		source.Name = name
		o.Sources = append(o.Sources, source)
	}
}

// everything syncs the sources, and returns all of the default tenant's events.
func (s *store) everything() (events []event.Event) {
	s.t.Helper()
	s.syncSource()
	for request := (runtime.EventsRequest{Limit: 10_000}); ; {
		page := must(s.Events(s.t.Context(), request))(s.t)
		if len(page.Events) == 0 {
			return events
		}
		events, request.Cursor = append(events, page.Events...), page.Cursor
	}
}

// wantStory compares the events, each as TYPE ENTITY PAYLOAD.
func (s *store) wantStory(want ...string) {
	s.t.Helper()
	var got []string
	for _, e := range s.everything() {
		got = append(got, fmt.Sprintf("%s %s %s", e.Type, e.EntityID, e.Payload))
	}
	if !slices.Equal(got, want) {
		s.t.Fatalf("the events are\n%.2000s\nwant\n%.2000s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func (s *store) wantSourceOK() {
	s.t.Helper()
	if status := s.syncSource(); status.Status != runtime.OK {
		s.t.Fatalf("got %+v", status)
	}
}

func TestSourceThatGrewGivesEachKeyItsNewValue(t *testing.T) {
	t.Parallel()
	const keys = 1000
	f := newFeed(t, 2)
	writeKeys := func(partitions, version int) {
		byPartition := make([][]broker.Record, partitions)
		for k := range keys {
			byPartition[k%partitions] = append(byPartition[k%partitions], keyed(fmt.Sprint(k), fmt.Sprintf(`{"v":%d}`, version), version*keys+k))
		}
		for p, records := range byPartition {
			f.write(p, records...)
		}
	}
	writeKeys(2, 1)
	must(f.API.CreatePartitions(t.Context(), &kafkago.CreatePartitionsRequest{Topics: []kafkago.TopicPartitionsConfig{{Name: f.Address().Topic, Count: 5}}}))(t)
	writeKeys(5, 2)
	events := open(t, f.follow("type=set")).everything()
	if len(events) != 2*keys || slices.ContainsFunc(events[keys:], func(e event.Event) bool { return string(e.Payload) != `{"v":2}` }) {
		t.Errorf("of %d events, an old value came after a new one", len(events))
	}
}

func TestSourcesAreMergedByTimeAndKeepEachPartitionsOrder(t *testing.T) {
	t.Parallel()
	orders, refunds, random := newFeed(t, 3), newFeed(t, 2), mathrand.New(mathrand.NewPCG(1, 2))
	var placed [2][]broker.Record // The third partition is idle.
	var refunded []broker.Record
	for n := range 20_000 {
		p := random.IntN(2)
		placed[p] = append(placed[p], keyed(fmt.Sprint(n), `{}`, 2*n))
		if n%10 == 0 {
			refunded = append(refunded, keyed(fmt.Sprint(n), `{}`, 2*n+1))
		}
	}
	orders.write(0, placed[0]...)
	orders.write(1, placed[1]...)
	// A producer's clock may step back, and a bad record stops nothing.
	refunds.write(1, append(refunded, keyed("junk", "junk", 50_000), keyed("late", `{}`, 50_001), keyed("later", `{}`, 0))...)
	events := open(t, refunds.also("refunds", "type=refunded"), orders.also("orders", "type=placed")).everything()
	if len(events) != 22_002 || events[22_000].EntityID != "late" || events[22_001].EntityID != "later" {
		t.Fatalf("got %d events, ending in %+v", len(events), events[len(events)-1])
	}
	for i, e := range events[:22_000] {
		if writer := map[string]string{"placed": "source:orders", "refunded": "source:refunds"}[e.Type]; e.Stamp.Writer != writer || i > 0 && !e.Timestamp.After(events[i-1].Timestamp) {
			t.Fatalf("event %d is %+v, after %+v", i, e, events[max(i-1, 0)])
		}
	}
}

func TestSourcesKeepCauseBeforeEffectWhileTheyAreWritten(t *testing.T) {
	t.Parallel()
	orders, refunds := newFeed(t, 1), newFeed(t, 1)
	s := open(t, eager, refunds.also("refunds", "type=refunded"), orders.also("orders", "type=placed"))
	s.syncSource()
	var want []string
	for n := range 150 {
		orders.write(0, keyed(fmt.Sprint(n), `{}`, 2*n))
		refunds.write(0, keyed(fmt.Sprint(n), `{}`, 2*n+1))
		want = append(want, fmt.Sprintf("placed %d {}", n), fmt.Sprintf("refunded %d {}", n))
	}
	s.wantStory(want...)
}

func TestASourceThatFailsIsWaitedForAndThenPassedOver(t *testing.T) {
	t.Parallel()
	orders, refunds := newFeed(t, 1), newFeed(t, 1)
	proxy := orders.broker.Proxy(t)
	orders.write(0, keyed("1", `{}`, 1))
	refunds.write(0, keyed("1", `{}`, 2))
	proxy.SetDown(true)
	s := open(t, eager, orders.also("orders", "type=placed"), refunds.also("refunds", "type=refunded"),
		func(o *runtime.Options) { o.Sources[0].Address = proxy.Route(orders.Address()) })
	eventually(t, "one source has failed and the other has a backlog", func() bool {
		all := must(s.Sources(t.Context()))(t)
		return all[0].Error != "" && all[1].Lag == 1
	})
	proxy.SetDown(false)
	s.wantStory("placed 1 {}", "refunded 1 {}")

	proxy.SetDown(true)
	orders.write(0, keyed("2", `{}`, 3))
	refunds.write(0, keyed("1", `{"again":1}`, 4))
	s.wantStory("placed 1 {}", "refunded 1 {}", `refunded 1 {"again":1}`)
	if page := must(s.Events(t.Context(), runtime.EventsRequest{}))(t); page.Status != runtime.Partial || !strings.Contains(page.Reason, "orders cannot be followed") {
		t.Errorf("got %s: %s", page.Status, page.Reason)
	}
	proxy.SetDown(false)
	eventually(t, "the source is followed again", func() bool { return len(s.admitted("")) == 4 })
}

func TestABacklogThatLandsAfterNewerRecordsIsReportedUntilItIsReadAgain(t *testing.T) {
	t.Parallel()
	orders, refunds := newFeed(t, 1), newFeed(t, 1)
	proxy := orders.broker.Proxy(t)
	orders.write(0, keyed("1", `{}`, 1))
	s := open(t, orders.also("in", "type=placed"), refunds.also("refunds", "type=refunded"),
		func(o *runtime.Options) { o.Sources[0].Address = proxy.Route(orders.Address()) })
	s.wantSourceOK()

	proxy.SetDown(true)
	orders.write(0, keyed("2", `{}`, 2), keyed("3", `{}`, 3), keyed("2", `{"more":1}`, 4))
	refunds.write(0, keyed("2", `{}`, 5))
	s.wantStory("placed 1 {}", "refunded 2 {}")
	proxy.SetDown(false)
	eventually(t, "the backlog is stored", func() bool { return len(s.everything()) == 5 })
	s.restart()
	s.syncSource()
	s.wantSourceLetters("late 0:1-3")
	letter := must(s.SourceDeadLetters(t.Context(), allLetters))(t).Letters[0]
	if page := must(s.Events(t.Context(), runtime.EventsRequest{}))(t); page.Status != runtime.Partial || letter.Records != 2 || !strings.Contains(letter.Reason, "memrt source reread in refunds") {
		t.Errorf("got %s, and %+v", page.Status, letter)
	}

	// By itself, the source cannot get ahead of the other.
	must(s.RereadSource(t.Context(), runtime.RereadRequest{Source: "in"}))(t)
	s.syncSource()
	s.wantSourceLetters("late 0:1-3")
	must(s.RereadSource(t.Context(), runtime.RereadRequest{Source: "in", With: []string{"refunds"}}))(t)
	want := []string{"placed 1 {}", "placed 3 {}", "placed 2 {}", `placed 2 {"more":1}`, "refunded 2 {}"}
	s.wantStory(want...)
	s.wantSourceOK()
}

func TestRecordsThatAreReadTwiceOrAfterARestartAreNotLate(t *testing.T) {
	t.Parallel()
	f := newFeed(t, 2)
	f.write(0, keyed("a", `{"n":1}`, 1), keyed("a", `{"n":3}`, 3))
	f.write(1, keyed("a", `{"n":2}`, 2))
	s := open(t, f.follow("type=set"))
	s.wantSourceOK()
	s.close()
	// A producer's clock steps back, and the positions are lost, as in a crash.
	f.write(0, keyed("a", `{"n":4}`, 4))
	f.write(1, keyed("b", `{"n":5}`, 5), keyed("a", `{"n":6}`, 0))
	s.options.Sources[0].Name = "again"
	s.restart()
	s.wantAdmitted(numbered(1, 7)...)
	s.wantSourceOK()
}

func TestKafkaOneDaemonFollowsAllOfATenantsSources(t *testing.T) {
	t.Parallel()
	orders, refunds := newFeed(t, 4), newFeed(t, 4)
	owner, other := pair(t, orders.also("orders", "type=placed"), refunds.also("refunds", "type=refunded"))
	for p := range 4 {
		orders.put(p, numbered(0, 5)...)
		refunds.put(p, numbered(0, 5)...)
	}
	// The other daemon learns of the progress, though no position is added to the log.
	eventually(t, "the other daemon sees that all is admitted", func() bool {
		return !slices.ContainsFunc(must(other.Sources(t.Context()))(t), func(s runtime.SourceStatus) bool {
			return len(s.Partitions) != 4 || slices.ContainsFunc(s.Partitions, func(p runtime.SourcePartition) bool { return p.Next != 5 })
		})
	})
	if mine, theirs := must(owner.Metrics(t.Context()))(t), must(other.Metrics(t.Context()))(t); mine.Appended != 40 || theirs.Appended+theirs.Duplicates != 0 {
		t.Errorf("the tenant's owner admitted %d records, and the other daemon %d", mine.Appended, theirs.Appended+theirs.Duplicates)
	}
	orders.put(0, numbered(5, 6)...)
	eventually(t, "it sees the next record admitted", func() bool { return must(other.Sources(t.Context()))(t)[0].Partitions[0].Next == 6 })
	saves := 0
	for _, e := range must(other.ExportSetup(t.Context(), runtime.ExportRequest{}))(t).Events {
		if e.EntityID == "memrt:source:orders" && bytes.Contains(e.Payload, []byte(`"moves"`)) {
			saves++
		}
	}
	if saves > 1 {
		t.Errorf("the positions were written to the log %d times", saves)
	}
}

func TestSourceSaysWhatAnOpenTransactionHides(t *testing.T) {
	t.Parallel()
	b := brokertest.Real(t)
	f := &feed{b.Create(t, 1, nil), t, b}
	producer := must(kgo.NewClient(kgo.SeedBrokers(b.Addr), kgo.DefaultProduceTopic(f.Address().Topic), kgo.TransactionalID(rand.Text())))(t)
	defer producer.Close()
	f.put(0, `{"n":0}`)
	must(0, producer.BeginTransaction())(t)
	must(0, producer.ProduceSync(t.Context(), kgo.KeyStringRecord("k", `{"n":1}`)).FirstErr())(t)
	s := open(t, f.follow("type=tick"))
	s.wantSourceOK() // Nothing that is committed is missing.

	f.put(0, `{"n":2}`)
	if status := s.syncSource(); !status.Behind || status.Lag != 2 || status.HeldBack != 2 {
		t.Errorf("got %+v", status)
	}
	if page := must(s.Events(t.Context(), runtime.EventsRequest{}))(t); page.Count != 1 || page.Status != runtime.Partial || !strings.Contains(page.Reason, "open transaction") {
		t.Errorf("got %d events, %s: %s", page.Count, page.Status, page.Reason)
	}
	must(0, producer.EndTransaction(t.Context(), kgo.TryAbort))(t)
	s.wantAdmitted(`{"n":0}`, `{"n":2}`)
	s.wantSourceOK()
}

// logLines is a log that a test can read while a store writes it.
type logLines struct {
	mu   sync.Mutex
	text strings.Builder
}

func (l *logLines) Write(line []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(line)
}

func (l *logLines) has(text string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return strings.Contains(l.text.String(), text)
}

func (l *logLines) keep(o *runtime.Options) { o.Logger = slog.New(slog.NewTextHandler(l, nil)) }
