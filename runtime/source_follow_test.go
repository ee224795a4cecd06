package runtime

import (
	"fmt"
	"net/url"
	"sync"
	"testing"

	"github.com/memrt/memrt/runtime/internal/broker"
	"github.com/memrt/memrt/runtime/internal/broker/brokertest"
	"github.com/memrt/memrt/runtime/internal/source"
)

// Followers on one log are what daemons are to each other during a rebalance.
func TestSourceIsRightWithSeveralFollowersAtOnce(t *testing.T) {
	t.Parallel()
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	topic := brokertest.Start(t).Create(t, 1, nil)
	options := SourceOptions{Name: "in", Address: topic.Address(), Mapping: url.Values{"type": {"tick"}, "entity": {"e"}}}
	s, err := Open(t.Context(), Options{InMemory: true, Lazy: true, Sources: []SourceOptions{options}})
	check(err)
	defer s.Close()

	var rivals sync.WaitGroup
	done := make(chan struct{})
	for range 3 {
		f, err := s.newFollower(t.Context(), options)
		check(err)
		rivals.Go(func() {
			defer f.client.Close()
			for {
				select {
				case <-done:
					return
				default:
					f.round(t.Context())
				}
			}
		})
	}
	stop := sync.OnceFunc(func() { close(done); rivals.Wait() })
	defer stop()
	var want []string
	for batch := range 100 {
		// Runs of junk cross the batches, so that followers cut them at different places.
		records := []broker.Record{{Value: []byte("junk")}, {Value: fmt.Appendf(nil, `{"n":%d}`, batch)}, {Value: []byte("junk")}}
		_, err := topic.Produce(t.Context(), 0, records)
		check(err)
		want = append(want, string(records[1].Value))
	}
	_, err = s.Sync(t.Context(), StatusRequest{Tenant: "nobody"})
	check(err)
	stop()

	page, err := s.Events(t.Context(), EventsRequest{Limit: 1000})
	check(err)
	for i, e := range page.Events {
		if page.Count != len(want) || string(e.Payload) != want[i] {
			t.Fatalf("event %d of %d is %s", i, page.Count, e.Payload)
		}
	}
	letters, err := s.SourceDeadLetters(t.Context(), SourceRequest{Source: "in"})
	check(err)
	var junk uint64
	for _, letter := range letters.Letters {
		junk += letter.Records
	}
	if junk != 200 || page.Count != 100 {
		t.Errorf("got %d events and %d dead records", page.Count, junk)
	}
}

// No broker cuts a partition on request, so the position is put past its end.
func TestATruncatedSourceIsReportedOnceAndLeavesTheSetupAlone(t *testing.T) {
	t.Parallel()
	check := func(_ any, err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	b, ctx := brokertest.Start(t), t.Context()
	topic := b.Create(t, 1, nil)
	options := SourceOptions{Name: "in", Address: topic.Address(), Mapping: url.Values{"type": {"tick"}, "entity": {"e"}}}
	s, err := Open(ctx, Options{InMemory: true, Lazy: true, Sources: []SourceOptions{options}, Kafka: &KafkaOptions{Address: b.Topic(t), Partitions: 1}})
	check(s, err)
	defer s.Close()
	before, f := s.setup.Load().state, s.sources.all()[0]
	produce := func(records, wantEvents int, wantDead uint64) {
		t.Helper()
		for range records {
			check(topic.Produce(ctx, 0, []broker.Record{{Value: []byte("{}")}}))
		}
		check(s.Sync(ctx, StatusRequest{Tenant: "nobody"}))
		check(s.Sync(ctx, StatusRequest{Tenant: "nobody"})) // The first may return before its round has ended.
		page, err := s.Events(ctx, EventsRequest{})
		if dead := f.status(f.view.Load()).DeadLetters; err != nil || page.Count != wantEvents || dead != wantDead {
			t.Fatalf("got %d events, %d dead records and %v, want %d and %d", page.Count, dead, err, wantEvents, wantDead)
		}
	}
	produce(2, 2, 0)
	check(nil, f.ledger.write(ctx, f.ledger.topic(), source.Entry{Moves: []source.Move{{Next: 5}}}))
	produce(0, 2, 3)
	produce(1, 2, 3)
	check(s.DismissSource(ctx, SourceRequest{Source: "in"}))
	produce(0, 2, 0)
	produce(3, 3, 0)
	if s.Hosted().Refresh(ctx); s.setup.Load().state != before {
		t.Error("a source's positions had the setup loaded again")
	}
}
