package runtime_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/broker"
	"github.com/memrt/memrt/runtime/internal/broker/brokertest"
	"github.com/memrt/memrt/runtime/internal/featuretest"
	"github.com/memrt/memrt/runtime/kafka"
)

func logIn(address kafka.Address) func(*runtime.Options) {
	return func(o *runtime.Options) {
		o.Kafka = &runtime.KafkaOptions{Address: address, Partitions: 1, CompactWithin: time.Second, Compression: kafka.Zstd}
	}
}

// transcript is every event of the default tenant, as JSON.
func (s *store) transcript() string {
	s.t.Helper()
	page := must(s.Events(s.t.Context(), runtime.EventsRequest{Limit: 10_000}))(s.t)
	return string(must(json.Marshal(page))(s.t))
}

func TestForgottenLeavesTheTopic(t *testing.T) {
	const secret = "quetzalcoatlus"
	b := brokertest.Start(t)
	address := b.Topic(t)
	writer, bystander := open(t, logIn(address)), open(t, logIn(address))
	writer.Say("kept", "a kept pterosaur")
	writer.Say("secret", "a pterosaur called "+secret)
	writer.Say("secret", "a pterosaur called "+secret)
	stale := must(event.New("chat:secret", event.MessageRecorded{Speaker: "Ada", Text: "a refused " + secret}))(t)
	stale.ExpectedOffset = new(uint64(0))
	if _, err := bystander.Append(t.Context(), "", stale); !errors.Is(err, runtime.ErrConflict) {
		t.Fatalf("a stale write gave %v", err)
	}
	writer.Chatter()
	writer.Say("later", "a later pterosaur")
	question := runtime.RecallRequest{Query: "pterosaur"}
	if hits := bystander.Hits(question); len(hits) != 3 {
		t.Fatalf("found %q", hits)
	}
	bystander.restart()
	if !slices.ContainsFunc(bystander.filesWith(secret), func(path string) bool { return filepath.Ext(path) == ".part" }) {
		t.Fatal("the bystander has no files to clear")
	}

	writer.forget(runtime.ForgetRequest{EntityID: "chat:secret"})
	writer.close() // The other daemon must finish the work, though nobody asks it anything.
	brokertest.Eventually(t, func() error {
		if left := bystander.filesWith(secret); len(left) > 0 {
			return fmt.Errorf("the bystander still has %q", left)
		}
		return nil
	})
	inTopic := func() bool {
		return slices.ContainsFunc(brokertest.ReadAll(t, brokertest.Client(t, address), 0), func(r broker.Record) bool { return bytes.Contains(r.Value, []byte(secret)) })
	}
	copyOf := func() *runtime.BrokerCopy { return must(bystander.Receipts(t.Context(), ""))(t).Receipts[0].Broker }
	if b.Fake != nil && (!inTopic() || copyOf().Gone) {
		t.Fatalf("before compaction, the receipt says %+v", copyOf())
	}
	brokertest.Eventually(t, func() error {
		if b.Fake != nil {
			b.Fake.Compact()
		}
		if found := copyOf(); !found.Gone || found.ConfirmedAt.IsZero() {
			return fmt.Errorf("the receipt says %+v", found)
		}
		return nil
	})
	if inTopic() {
		t.Fatal("the receipt says that the records are gone, but a consumer reads one")
	}

	bystander.Say("last", "the last pterosaur")
	rebuilt := open(t, logIn(address))
	if got, want := rebuilt.transcript(), bystander.transcript(); got != want || strings.Contains(got, "refused") {
		t.Fatalf("a rebuilt daemon has\n%s\nand one that stayed up\n%s", got, want)
	}
	if got, want := rebuilt.Hits(question), bystander.Hits(question); !slices.Equal(got, want) || len(got) != 3 || slices.Contains(got, "secret") {
		t.Fatalf("a rebuilt daemon finds %q, and one that stayed up %q", got, want)
	}
	if found := must(rebuilt.Receipts(t.Context(), ""))(t).Receipts[0].Broker; !found.Gone {
		t.Fatalf("a rebuilt daemon's receipt says %+v", found)
	}
}

func TestALocalLogIsNeverTakenForACache(t *testing.T) {
	address := brokertest.Start(t).Topic(t)
	local, cache := open(t), open(t, logIn(address))
	local.Say("a", "text")
	local.close()
	cache.close()
	local.options.Kafka, cache.options.Kafka = cache.options.Kafka, nil
	for _, s := range []*store{local, cache} {
		if opened, err := runtime.Open(t.Context(), s.options); err == nil {
			t.Errorf("a directory was opened with the other kind of log: %v", opened.Close())
		}
	}
}

func TestAStoreOutlivesABrokerRestart(t *testing.T) {
	b := brokertest.StartOwn(t, "")
	address := b.Topic(t)
	s := open(t, logIn(address), func(o *runtime.Options) { o.Kafka.Timeout = 2 * time.Second })
	s.Say("first", "a pterosaur")

	// Each writer counts up under expected offsets, and sends again what may not have been stored.
	var writers sync.WaitGroup
	stop, counts := make(chan struct{}), make([]int, 3)
	for w := range counts {
		writers.Go(func() {
			for head := uint64(0); t.Context().Err() == nil; time.Sleep(20 * time.Millisecond) {
				e := event.Event{ID: fmt.Sprint("n-", w, "-", counts[w]), Type: "counted", EntityID: fmt.Sprint(w), ExpectedOffset: new(head)}
				appended, err := s.Append(t.Context(), "", e)
				if errors.Is(err, runtime.ErrUnavailable) || t.Context().Err() != nil {
					continue
				} else if err != nil {
					t.Error(err)
					return
				}
				head, counts[w] = appended.LastOffset, counts[w]+1
				select {
				case <-stop:
					return
				default:
				}
			}
		})
	}
	t.Cleanup(writers.Wait)
	question := runtime.RecallRequest{Query: "pterosaur"}
	s.Hits(question)
	reader := s.as(readOnly)
	b.Stop()
	if got := must(s.Recall(t.Context(), question))(t); len(got.Hits) != 1 || !strings.Contains(fmt.Sprintf("%+v", got), "stale") {
		t.Fatalf("with the broker down: %+v", got)
	}
	featuretest.Mentions(t, fmt.Sprintf("%+v", must(s.Recall(reader, question))(t)), "copy of the log; an admin of the whole store can see why")
	if status := must(s.Status(t.Context(), runtime.StatusRequest{}))(t); status.Status != runtime.Partial || status.Log.Mirrored[0].Reason == "" {
		t.Fatalf("with the broker down: %+v", status)
	}
	b.Start()
	close(stop)
	writers.Wait()

	got := s.transcript()
	if want := counts[0] + counts[1] + counts[2]; strings.Count(got, `"counted"`) != want || got != open(t, logIn(address)).transcript() {
		t.Fatalf("%d events were acknowledged, and the store has\n%s", want, got)
	}
	brokertest.Eventually(t, func() error {
		if reason := must(s.Status(t.Context(), runtime.StatusRequest{}))(t).Reason; reason != "" {
			return errors.New(reason)
		}
		return nil
	})
}
