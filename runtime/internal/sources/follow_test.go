package sources

import (
	"fmt"
	"net/url"
	"sync"
	"testing"
	"time"

	"github.com/memrt/memrt/runtime/internal/broker"
	"github.com/memrt/memrt/runtime/internal/broker/brokertest"
	"github.com/memrt/memrt/runtime/internal/featuretest"
	"github.com/memrt/memrt/runtime/internal/reads"
	"github.com/memrt/memrt/runtime/internal/source"
	"github.com/memrt/memrt/runtime/internal/storage"
)

func follow(t *testing.T, where storage.Config, options SourceOptions) (*featuretest.Base, *Service) {
	b := featuretest.New(t, where)
	s := featuretest.Must(New(t.Context(), Config{Log: b.Log, Ingest: b.Ingest, Eraser: b.Eraser, Background: b.Background}, []SourceOptions{options}))(t)
	s.Start()
	return b, s
}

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
	base, s := follow(t, storage.Config{}, options)

	var rivals sync.WaitGroup
	done := make(chan struct{})
	for range 3 {
		f, err := s.newFollower(t.Context(), options)
		check(err)
		rivals.Go(func() {
			defer f.close(t.Context())
			m := s.newMergers([]*sourceFollower{f})[0]
			for {
				select {
				case <-done:
					return
				default:
					m.round(t.Context())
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
	check(s.Sync(t.Context(), time.Now().Add(time.Minute)))
	stop()

	page, err := base.Reads.Events(t.Context(), reads.EventsRequest{Limit: 1000})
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
	base, s := follow(t, storage.Config{Kafka: &storage.KafkaOptions{Address: b.Topic(t), Partitions: 1}}, options)
	before, f := base.Setup.Current().Registry, s.followers[0]
	produce := func(records, wantEvents int, wantDead uint64) {
		t.Helper()
		for range records {
			check(topic.Produce(ctx, 0, []broker.Record{{Value: []byte("{}")}}))
		}
		check(nil, s.Sync(ctx, time.Now().Add(time.Minute)))
		check(nil, s.Sync(ctx, time.Now().Add(time.Minute))) // The first may return before its round has ended.
		page, err := base.Reads.Events(ctx, reads.EventsRequest{})
		if dead := f.status(t.Context(), f.view.Load()).DeadLetters; err != nil || page.Count != wantEvents || dead != wantDead {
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
	base.Setup.KeepCurrent(ctx)
	if base.Setup.Current().Registry != before {
		t.Error("a source's positions had the setup loaded again")
	}
}
