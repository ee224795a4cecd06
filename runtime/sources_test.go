package runtime_test

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	kafkago "github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/broker"
	"github.com/memrt/memrt/runtime/internal/broker/brokertest"
	"github.com/memrt/memrt/runtime/internal/datatest"
	"github.com/memrt/memrt/runtime/internal/vfs"
)

// feed is a topic that a test writes as another team would.
type feed struct {
	*broker.Client
	t      *testing.T
	broker *brokertest.Broker
}

func newFeed(t *testing.T, partitions int) *feed {
	b := brokertest.Start(t)
	return &feed{b.Create(t, partitions, nil), t, b}
}

// put writes values under the key "k". An empty one is a tombstone.
func (f *feed) put(partition int, values ...string) {
	f.t.Helper()
	records := make([]broker.Record, len(values))
	for i, value := range values {
		if records[i].Key = []byte("k"); value != "" {
			records[i].Value = []byte(value)
		}
	}
	brokertest.Eventually(f.t, func() error {
		_, err := f.Produce(f.t.Context(), partition, records)
		return err
	})
}

func (f *feed) source(query string) runtime.SourceOptions {
	return must(runtime.ParseSources(f.Address().String() + "?name=in&" + query))(f.t)[0]
}

func (f *feed) follow(query string) func(*runtime.Options) {
	return func(o *runtime.Options) { o.Sources = []runtime.SourceOptions{f.source(query)} }
}

func numbered(from, to int) (values []string) {
	for n := from; n < to; n++ {
		values = append(values, fmt.Sprintf(`{"n":%d}`, n))
	}
	return values
}

var allLetters = runtime.SourceRequest{Source: "in"}

// syncSource syncs a tenant with no events, whose projections cost nothing.
func (s *store) syncSource() runtime.SourceStatus {
	s.t.Helper()
	must(s.Sync(s.t.Context(), runtime.StatusRequest{Tenant: "nobody"}))(s.t)
	return must(s.Sources(s.t.Context()))(s.t)[0]
}

func (s *store) admitted(tenant string) []event.Event {
	s.t.Helper()
	return must(s.Events(s.t.Context(), runtime.EventsRequest{Tenant: tenant, Limit: 10_000}))(s.t).Events
}

func (s *store) wantAdmitted(want ...string) {
	s.t.Helper()
	s.syncSource()
	var got []string
	for _, e := range s.admitted("") {
		got = append(got, string(e.Payload))
	}
	if !slices.Equal(got, want) {
		s.t.Fatalf("admitted %d events, %.400s, want %d, %.400s", len(got), fmt.Sprint(got), len(want), fmt.Sprint(want))
	}
}

func (s *store) wantSourceLetters(want ...string) {
	s.t.Helper()
	var got []string
	letters := must(s.SourceDeadLetters(s.t.Context(), allLetters))(s.t).Letters
	for _, l := range letters {
		got = append(got, fmt.Sprintf("%s %d:%d-%d", l.Kind, l.Partition, l.Offset, l.LastOffset))
	}
	if !slices.Equal(got, want) {
		s.t.Fatalf("the dead letters are %+v, want %q", letters, want)
	}
}

// logBytes returns all that the local log holds.
func (s *store) logBytes() (all []byte) {
	for _, file := range must(datatest.Read(vfs.OS(), s.options.Dir))(s.t) {
		if file.Kind == datatest.Log {
			all = append(all, file.Plain...)
		}
	}
	return all
}

func TestSourceAdmitsOnceAndInOrder(t *testing.T) {
	t.Parallel()
	f := newFeed(t, 2)
	f.put(1, numbered(0, 2500)...)
	s := open(t, f.follow("type=tick&origins=tool&metadata.origin=tool&metadata.source=crm"))
	s.wantAdmitted(numbered(0, 2500)...)
	e := s.admitted("")[7]
	if want := (event.Stamp{Standing: event.StandingTool, Writer: "source:in", Route: event.RouteSource}); e.Stamp != want ||
		!bytes.Contains(e.Metadata, []byte(`"partition":1,"offset":7`)) || !bytes.Contains(e.Metadata, []byte(f.Address().Topic)) {
		t.Errorf("got %+v and %s", e.Stamp, e.Metadata)
	}

	// A copy made now is what a crash leaves: events, and no position yet.
	crashed := t.TempDir()
	if err := os.CopyFS(filepath.Join(crashed, "log"), os.DirFS(filepath.Join(s.options.Dir, "log"))); err != nil {
		t.Fatal(err)
	}
	f.put(1, numbered(2500, 2510)...)
	after := open(t, f.follow("type=renamed"), func(o *runtime.Options) { o.Dir = crashed })
	after.wantAdmitted(numbered(0, 2510)...)
	after.wantSourceLetters()

	s.restart()
	s.wantAdmitted(numbered(0, 2510)...)
	if metrics := must(s.Metrics(t.Context()))(t); metrics.Duplicates != 0 {
		t.Errorf("a clean restart read %d records again", metrics.Duplicates)
	}
	s.restart()
	before := bytes.Count(s.logBytes(), []byte(`"moves"`))
	s.syncSource()
	s.restart()
	if now := bytes.Count(s.logBytes(), []byte(`"moves"`)); now != before || before == 0 {
		t.Errorf("an idle source went from %d entries to %d", before, now)
	}
}

func TestSourceStartsOnceAndFindsNewPartitions(t *testing.T) {
	t.Parallel()
	f := newFeed(t, 1)
	then := time.Now().Add(-time.Hour)
	must(f.Produce(t.Context(), 0, []broker.Record{{Key: []byte("k"), Value: []byte(`{"n":-1}`), Time: then.Add(-time.Minute)}}))(t)
	f.put(0, numbered(0, 1)...)
	open(t, f.follow("type=tick&start="+then.In(time.FixedZone("", 7200)).Format(time.RFC3339))).wantAdmitted(numbered(0, 1)...)

	s := open(t, f.follow("type=tick&start=latest"))
	s.wantAdmitted()
	s.close()
	f.put(0, numbered(1, 3)...)
	s.restart()
	s.wantAdmitted(numbered(1, 3)...)
	must(f.API.CreatePartitions(t.Context(), &kafkago.CreatePartitionsRequest{Topics: []kafkago.TopicPartitionsConfig{{Name: f.Address().Topic, Count: 2}}}))(t)
	f.put(1, numbered(3, 5)...)
	s.wantAdmitted(numbered(1, 5)...)
}

func TestSourceDeadLettersHoldNoContentAndCanBeRetried(t *testing.T) {
	t.Parallel()
	f := newFeed(t, 1)
	f.put(0, `{"n":0}`, `{"n":"SECRET"}`, `{"SECRET":1}`, `{"n":3}`, `SECRET`, "", `{"n":6}`)
	s := open(t, f.follow("type=tick"))
	schema := `{"properties":{"n":{"type":"integer"}},"additionalProperties":false}`
	must(s.SetSchema(t.Context(), runtime.SchemaRequest{EventType: "tick", Schema: []byte(schema)}))(t)
	s.wantAdmitted(`{"n":0}`, `{"n":3}`, `{"n":6}`)
	s.wantSourceLetters("refused 0:1-2", "refused 0:4-4", "refused 0:5-5")
	if retried := must(s.RetrySource(t.Context(), allLetters))(t); retried.Refused != 4 || !strings.Contains(retried.Refusals[1].Detail, "SECRET") {
		t.Errorf("a retry with no fix gave %+v", retried)
	}
	if s.holdsOnDisk("SECRET") || !s.holdsOnDisk("not valid JSON") {
		t.Error("the log has a refused record's content, or lacks its reason")
	}
	stats := runtime.QueryRequest{Plugin: "catalog", Query: "stats"}
	if answer := must(s.Query(t.Context(), stats))(t); answer.Status != runtime.Partial || !strings.Contains(answer.Reason, "source in has dead letters") {
		t.Errorf("got %+v", answer)
	}
	if answer := must(s.Query(t.Context(), runtime.QueryRequest{Tenant: "other", Plugin: "catalog", Query: "stats"}))(t); answer.Status != runtime.OK {
		t.Errorf("a tenant that the source cannot write got %+v", answer)
	}

	must(s.RemoveSchema(t.Context(), "tick"))(t)
	f.follow("type=tick&tombstone=gone")(&s.options)
	s.restart()
	if retried := must(s.RetrySource(t.Context(), runtime.SourceRequest{Source: "in", Force: true}))(t); retried.Admitted != 3 || retried.Refused != 1 {
		t.Errorf("a retry after the fix gave %+v", retried)
	}
	s.wantAdmitted(`{"n":0}`, `{"n":3}`, `{"n":6}`, `{"n":"SECRET"}`, `{"SECRET":1}`, `{}`)
	s.wantSourceLetters("refused 0:4-4")
	if _, err := s.DismissSource(t.Context(), runtime.SourceRequest{Source: "in", Record: "0:3"}); !errors.Is(err, runtime.ErrNotFound) {
		t.Errorf("dismissing an admitted record gave %v", err)
	}
	must(s.DismissSource(t.Context(), runtime.SourceRequest{Source: "in", Record: "0:4"}))(t)
	s.syncSource()
	if answer := must(s.Query(t.Context(), stats))(t); answer.Status != runtime.OK {
		t.Errorf("got %+v", answer)
	}
}

func TestSourceKeepsToItsTenantsAndToProducersIDs(t *testing.T) {
	t.Parallel()
	f := newFeed(t, 1)
	const a, b = `{"id":"a","t":"default"}`, `{"id":"b","t":"default"}`
	f.put(0, a, a, `{"id":"a","t":"default","other":1}`, `{"id":"a","t":"acme"}`, `{"id":"c","t":"rival"}`, b)
	s := open(t, f.follow("type=tick&id={value.id}&tenant={value.t}&tenants=default&tenants=acme&metadata.origin=user"))
	s.wantAdmitted(a, b)
	s.wantSourceLetters("refused 0:2-2", "refused 0:4-4")
	if acme := s.admitted("acme"); len(acme) != 1 || acme[0].Standing() != event.StandingAgent || len(s.admitted("rival")) != 0 {
		t.Errorf("acme has %+v", acme)
	}

	must(s.Forget(t.Context(), runtime.ForgetRequest{IDs: []string{"a"}}))(t)
	f.put(0, a)
	s.wantAdmitted(b)
	// Under a new name, the whole topic is read again.
	s.options.Sources[0].Name = "again"
	s.restart()
	s.wantAdmitted(b)
}

func TestSourceReportsLostRecordsAndARecreatedTopic(t *testing.T) {
	t.Parallel()
	f := newFeed(t, 1)
	f.put(0, `{"n":0}`, `oops`)
	var logged logLines
	s := open(t, f.follow("type=tick"), logged.keep)
	s.wantAdmitted(`{"n":0}`)
	s.close()
	f.put(0, numbered(2, 6)...)
	deleteRecords(t, f, 4)
	s.restart()
	s.wantAdmitted(`{"n":0}`, `{"n":4}`, `{"n":5}`)
	s.wantSourceLetters("refused 0:1-1", "lost 0:2-3")
	if !logged.has(`level=WARN msg="a source has lost records" source=in partition=0 first_offset=2 last_offset=3`) {
		t.Error("the loss was not logged")
	}
	if retried := must(s.RetrySource(t.Context(), allLetters))(t); retried.Lost != 3 || retried.Admitted != 0 {
		t.Errorf("got %+v", retried)
	}
	s.wantSourceLetters("lost 0:1-1", "lost 0:2-3")
	must(s.DismissSource(t.Context(), allLetters))(t)

	if err := brokertest.Delete(f.Address()); err != nil {
		t.Fatal(err)
	}
	if err := f.Create(t.Context(), 1, 1, nil); err != nil {
		t.Fatal(err)
	}
	f.put(0, numbered(10, 18)...)
	s.wantAdmitted(append([]string{`{"n":0}`, `{"n":4}`, `{"n":5}`}, numbered(10, 18)...)...)
	s.wantSourceLetters("recreated 0:0-0")
}

func TestSourceReportsAnOutageAndResumesAlone(t *testing.T) {
	t.Parallel()
	f := newFeed(t, 1)
	proxy := f.broker.Proxy(t)
	s := open(t, f.follow("type=tick"), eager, func(o *runtime.Options) { o.Sources[0].Address = proxy.Route(f.Address()) })
	if status := s.syncSource(); status.Status != runtime.OK {
		t.Fatalf("got %+v", status)
	}
	proxy.SetDown(true)
	f.put(0, numbered(0, 3)...)
	if status := s.syncSource(); status.Status != runtime.Unavailable || !status.Behind || status.Error == "" {
		t.Errorf("got %+v", status)
	}
	answer := must(s.Query(t.Context(), runtime.QueryRequest{Plugin: "graph", Query: "stats"}))(t)
	if answer.Status != runtime.Partial || !strings.Contains(answer.Reason, "source in cannot be followed") || strings.Contains(answer.Reason, "127.0.0.1") {
		t.Errorf("got %+v", answer)
	}
	proxy.SetDown(false)
	brokertest.Eventually(t, func() error {
		if status := must(s.Sources(t.Context()))(t)[0]; status.Status != runtime.OK || len(s.admitted("")) != 3 {
			return fmt.Errorf("still %+v", status)
		}
		return nil
	})
}

func TestSourceStopsAtTooManyDeadLetters(t *testing.T) {
	t.Parallel()
	f := newFeed(t, 1)
	f.put(0, append(slices.Repeat([]string{"oops", ""}, 5000), `{"n":0}`)...)
	s := open(t, f.follow("type=tick"))
	if status := s.syncSource(); status.Lag != 1 || status.DeadLetters != 10_000 || !strings.Contains(status.Reason, "limit") {
		t.Fatalf("got %+v", status)
	}
	must(s.DismissSource(t.Context(), allLetters))(t)
	s.wantAdmitted(`{"n":0}`)
}

func TestSampleSourceSpreadsOverPartitions(t *testing.T) {
	t.Parallel()
	f := newFeed(t, 3)
	f.put(0, numbered(0, 50)...)
	f.put(2, `oops`)
	for query, want := range map[string]string{"type=tick": `{"n":47} {"n":48} {"n":49} the value is not valid JSON`, "type=tick&start=earliest": `{"n":0} {"n":1} {"n":2} the value is not valid JSON`} {
		var got []string
		for _, r := range must(runtime.SampleSource(t.Context(), runtime.SampleRequest{Source: f.source(query), Limit: 4}))(t) {
			if got = append(got, r.Reason); r.Event != nil {
				got[len(got)-1] = string(r.Event.Payload)
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s gave %q", query, got)
		}
	}
}

func deleteRecords(t *testing.T, f *feed, before int64) {
	t.Helper()
	client := must(kgo.NewClient(kgo.SeedBrokers(f.broker.Addr)))(t)
	defer client.Close()
	request := kmsg.NewPtrDeleteRecordsRequest()
	request.Topics = []kmsg.DeleteRecordsRequestTopic{{Topic: f.Address().Topic, Partitions: []kmsg.DeleteRecordsRequestTopicPartition{{Offset: before}}}}
	if code := must(request.RequestWith(t.Context(), client))(t).Topics[0].Partitions[0].ErrorCode; code != 0 {
		t.Fatalf("deleting records failed with code %d", code)
	}
}

func TestSourcesThatWouldClashAreRefused(t *testing.T) {
	t.Parallel()
	address := brokertest.Start(t).Topic(t)
	for want, options := range map[string]runtime.Options{
		"two sources are called": {InMemory: true, Lazy: true, Sources: []runtime.SourceOptions{{Address: address}, {Address: address}}},
		"the log's own topic":    {Dir: t.TempDir(), Lazy: true, Sources: []runtime.SourceOptions{{Address: address}}, Kafka: &runtime.KafkaOptions{Address: address, Partitions: 1}},
	} {
		if _, err := runtime.Open(t.Context(), options); !errors.Is(err, runtime.ErrInvalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
