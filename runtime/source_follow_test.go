package runtime

import (
	"fmt"
	"net/url"
	"sync"
	"testing"

	"github.com/memrt/memrt/runtime/internal/broker"
	"github.com/memrt/memrt/runtime/internal/broker/brokertest"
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
