package runtime_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/broker/brokertest"
	"github.com/memrt/memrt/runtime/kafka"
)

const failoverBatch = 5

// A counter appends batches of numbered events to an entity of its own, one batch after another.
type counter struct {
	entity string
	daemon *store
	// resends gives its events ids, and sends a batch again until it is acknowledged. Otherwise
	// the daemon chooses the ids, and a batch that fails is given up.
	resends bool

	batches atomic.Int64
	// acked has the offset of each number that was acknowledged, and doubtful those that may be stored.
	acked    map[int]uint64
	doubtful map[int]bool
	failures int
}

func (c *counter) run(stop context.Context, t *testing.T) {
	c.acked, c.doubtful = map[int]uint64{}, map[int]bool{}
	for first := 0; stop.Err() == nil; first += failoverBatch {
		batch := make([]event.Event, failoverBatch)
		for i := range batch {
			batch[i] = event.Event{Type: "counted", EntityID: c.entity, Payload: fmt.Appendf(nil, `{"n":%d}`, first+i)}
			if c.resends {
				batch[i].ID = fmt.Sprint(c.entity, "-", first+i)
			}
		}
		appended, err := c.daemon.Append(t.Context(), "", batch...)
		for ; c.resends && errors.Is(err, runtime.ErrUnavailable); c.failures++ {
			appended, err = c.daemon.Append(t.Context(), "", batch...)
		}
		switch {
		case t.Context().Err() != nil:
			return
		case err == nil:
			for i, ack := range appended.Events {
				c.acked[first+i] = ack.Offset
			}
			c.batches.Add(1)
		case !errors.Is(err, runtime.ErrUnavailable):
			t.Errorf("%s: %v", c.entity, err)
			return
		default:
			c.failures++
			for i := range batch {
				c.doubtful[first+i] = errors.Is(err, runtime.ErrOutcomeUnknown)
			}
		}
		time.Sleep(5 * time.Millisecond)
	}
}

func (c *counter) check(t *testing.T, stored []event.Event) {
	t.Helper()
	offsets, last := map[int]uint64{}, -1
	for _, e := range stored {
		n := numberOf(t, e)
		_, acked := c.acked[n]
		if offsets[n] != 0 || !acked && !c.doubtful[n] || acked && n < last {
			t.Fatalf("%s: number %d, at offset %d, is doubled, out of order, or was refused", c.entity, n, e.Offset)
		}
		offsets[n] = e.Offset
		if acked {
			last = n
		}
	}
	for n, offset := range c.acked {
		if offsets[n] != offset {
			t.Fatalf("%s: number %d was acknowledged at offset %d, and is at %d", c.entity, n, offset, offsets[n])
		}
	}
	for n := range c.doubtful {
		if (offsets[n] == 0) != (offsets[n-n%failoverBatch] == 0) {
			t.Fatalf("%s: the batch of number %d is stored in part", c.entity, n)
		}
	}
	t.Logf("%s: %d events acknowledged, %d stored, %d appends failed", c.entity, len(c.acked), len(stored), c.failures)
}

func numberOf(t *testing.T, e event.Event) int {
	var payload struct{ N int }
	must(0, json.Unmarshal(e.Payload, &payload))(t)
	return payload.N
}

// produceNumbers is another team's idempotent producer. It returns how many records were acknowledged.
func produceNumbers(stop context.Context, t *testing.T, topic kafka.Address) (count int) {
	client, err := kgo.NewClient(kgo.SeedBrokers(topic.Brokers...), kgo.DefaultProduceTopic(topic.Topic), kgo.MetadataMinAge(200*time.Millisecond))
	for ; err == nil && stop.Err() == nil; time.Sleep(10 * time.Millisecond) {
		var records []*kgo.Record
		for _, value := range numbered(count, count+failoverBatch) {
			records = append(records, kgo.StringRecord(value))
		}
		err = client.ProduceSync(t.Context(), records...).FirstErr()
		count += failoverBatch
	}
	if err != nil {
		t.Error(err)
		return count
	}
	client.Close()
	return count
}

// byEntity returns the default tenant's events.
func (s *store) byEntity() map[string][]event.Event {
	events := map[string][]event.Event{}
	for cursor := uint64(0); ; {
		page := must(s.Events(s.t.Context(), runtime.EventsRequest{Cursor: cursor, Limit: 1000}))(s.t)
		if len(page.Events) == 0 {
			return events
		}
		for _, e := range page.Events {
			events[e.EntityID] = append(events[e.EntityID], e)
		}
		cursor = page.Cursor
	}
}

func TestThreeBrokersLoseAndDoubleNothingWhenLeadersDie(t *testing.T) {
	brokers := brokertest.StartCluster(t)
	logTopic, orders := brokers.Topic("memory"), brokers.Topic("orders")
	brokertest.Eventually(t, func() error {
		return brokertest.Client(t, orders).Create(t.Context(), 1, 3, map[string]string{"min.insync.replicas": "2"})
	})
	brokers.Leader(t, orders.Topic)
	sources := must(runtime.ParseSources(orders.String() + "?type=ordered&entity=orders"))(t)
	a := open(t, daemonOf(logTopic, "a"), func(o *runtime.Options) {
		o.Kafka.Partitions, o.Cluster.Timeout, o.Sources = 1, 10*time.Second, sources
	})
	// The second knows of one broker only, which is the first to die. Its appends give up before a new leader is elected.
	b := open(t, daemonOf(kafka.Address{Brokers: []string{brokers.Leader(t, logTopic.Topic).Addr}, Topic: logTopic.Topic}, "b"), func(o *runtime.Options) {
		o.Kafka.Timeout, o.Cluster.Timeout, o.Sources = 3*time.Second, 10*time.Second, sources
	})

	counters := []*counter{{entity: "a-ids", daemon: a, resends: true}, {entity: "a-once", daemon: a}, {entity: "b-ids", daemon: b, resends: true}, {entity: "b-once", daemon: b}}
	loading, stop := context.WithCancel(t.Context())
	var load sync.WaitGroup
	t.Cleanup(load.Wait)
	for _, c := range counters {
		load.Go(func() { c.run(loading, t) })
	}
	var produced int
	load.Go(func() { produced = produceNumbers(loading, t, orders) })
	lastOrder := func() int {
		page, err := a.Events(t.Context(), runtime.EventsRequest{EntityID: "orders", Reverse: true, Limit: 1})
		if err != nil || len(page.Events) == 0 {
			return -1
		}
		return numberOf(t, page.Events[0])
	}
	goesOn := func(when string) {
		t.Helper()
		for _, c := range counters {
			before := c.batches.Load()
			eventually(t, c.entity+" goes on "+when, func() bool { return t.Failed() || c.batches.Load() > before+50 })
		}
		// A record that is produced from now on must arrive, and not only one that was fetched before.
		var end int64
		source := brokertest.Client(t, orders)
		brokertest.Eventually(t, func() (err error) {
			end, err = source.End(t.Context(), 0)
			return err
		})
		eventually(t, "the source goes on "+when, func() bool { return t.Failed() || int64(lastOrder()) > end+100 })
	}
	goesOn("at first")
	for _, topic := range []string{logTopic.Topic, orders.Topic, logTopic.Topic} {
		leader := brokers.Leader(t, topic)
		leader.Kill()
		goesOn("without the leader of " + topic)
		leader.Start()
	}
	stop()
	load.Wait()
	eventually(t, "the source has caught up", func() bool { return lastOrder() >= produced-1 })

	stored := a.byEntity()
	for _, c := range counters {
		c.check(t, stored[c.entity])
	}
	for i, e := range stored["orders"] {
		if numberOf(t, e) != i {
			t.Fatalf("the source's event %d is %s", i, e.Payload)
		}
	}
	if status := a.syncSource(); len(stored["orders"]) != produced || status.Status != runtime.OK || status.DeadLetters != 0 {
		t.Fatalf("%d records were acknowledged and %d are stored, with %+v", produced, len(stored["orders"]), status)
	}
	t.Logf("orders: %d records acknowledged and stored", produced)
	for name, other := range map[string]*store{"the other daemon": b, "a daemon with an empty disk": open(t, logIn(logTopic))} {
		for entity, events := range other.byEntity() {
			if !slices.EqualFunc(events, stored[entity], func(x, y event.Event) bool { return x.ID == y.ID && x.Offset == y.Offset }) {
				t.Errorf("%s has other events of %s", name, entity)
			}
		}
		if head := must(other.Status(t.Context(), runtime.StatusRequest{}))(t).Offset; head != must(a.Status(t.Context(), runtime.StatusRequest{}))(t).Offset {
			t.Errorf("%s ends at offset %d", name, head)
		}
	}
}
