package runtime_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/internal/broker"
	"github.com/memrt/memrt/runtime/internal/broker/brokertest"
)

// outlet is a sink's topic, as a consumer sees it that is also shown aborted records.
type outlet struct {
	*broker.Client
	t     *testing.T
	proxy *brokertest.Proxy
	next  []int64
	rows  map[string]string
}

func newOutlet(t *testing.T, b *brokertest.Broker, settings map[string]string) *outlet {
	const partitions = 3
	all := map[string]string{"cleanup.policy": "compact"}
	maps.Copy(all, settings)
	return &outlet{b.Create(t, partitions, all), t, b.Proxy(t), make([]int64, partitions), map[string]string{}}
}

func (o *outlet) sink(options *runtime.Options) {
	options.Sinks = []runtime.SinkOptions{must(runtime.ParseSink(o.proxy.Route(o.Address()).String() + "?plugin=stock&table=rows"))(o.t)}
}

// poll returns the records that have come since the last call.
func (o *outlet) poll() (records []broker.Record) {
	o.t.Helper()
	for partition := range o.next {
		for {
			fetched := must(o.FetchAborted(o.t.Context(), partition, o.next[partition], 0))(o.t)
			records, o.next[partition] = append(records, fetched.Records...), fetched.Next
			if fetched.Next >= fetched.End {
				break
			}
		}
	}
	for _, r := range records {
		o.rows[string(r.Key)] = string(r.Value)
		if r.Value == nil {
			delete(o.rows, string(r.Key))
		}
	}
	return records
}

// becomes waits until the topic holds some rows, and returns the records that brought it there.
func (o *outlet) becomes(want map[string]string) (records []broker.Record) {
	o.t.Helper()
	brokertest.Eventually(o.t, func() error {
		records = append(records, o.poll()...)
		if !maps.Equal(o.rows, want) {
			return fmt.Errorf("the topic has %.200v, want %.200v", o.rows, want)
		}
		return nil
	})
	return records
}

// awaitSink syncs until the sink has a status, with a lag or without.
func (s *store) awaitSink(status runtime.Health, lag bool) (sink runtime.SinkStatus) {
	s.t.Helper()
	brokertest.Eventually(s.t, func() error {
		sink = must(s.Sync(s.t.Context(), runtime.StatusRequest{}))(s.t).Sinks[0]
		if sink.Status != status || lag != (sink.Lag > 0) {
			return fmt.Errorf("the sink is %+v, want it %s", sink, status)
		}
		return nil
	})
	return sink
}

// sinkModel puts a store through all that can befall it, and watches the topic and a follower.
type sinkModel struct {
	*stock
	out    *outlet
	random *rand.Rand
	f      follower
	// previous is the variant that a rollback returns to.
	previous string
	// offsets has that of each key's last row in the topic.
	offsets map[string]int
	// Since the last check: whether events came, whether rows may have gone back, and whether the follower must have been told to begin again.
	grown, back, expired bool
}

func (m *sinkModel) putSome() {
	puts := make([]put, 1+m.random.IntN(300))
	for i := range puts {
		puts[i].key = fmt.Sprint("k", m.random.IntN(60))
		if m.random.IntN(6) > 0 {
			puts[i].text = fmt.Sprint("text", m.random.IntN(3))
		}
	}
	m.put(puts...)
	m.grown = true
}

func (m *sinkModel) step() (did string) {
	some := m.puts[m.random.IntN(len(m.puts))]
	switch m.random.IntN(11) {
	case 0:
		m.forgetKey(some.key)
		m.back, m.expired = true, true
		return "forget an entity"
	case 1:
		must(m.Forget(m.t.Context(), runtime.ForgetRequest{IDs: []string{some.id}}))(m.t)
		m.puts, m.back, m.expired = slices.DeleteFunc(m.puts, func(p put) bool { return p == some }), true, true
		return "forget an event"
	case 2:
		must(m.Rebuild(m.t.Context(), "stock"))(m.t)
		return "rebuild"
	case 3:
		next := map[string]string{"entities": "fussy", "fussy": "entities"}[m.variant]
		if m.previous == "" {
			m.previous = m.variant
			m.installStock(next)
			return "upgrade"
		}
		must(m.Rollback(m.t.Context(), "stock"))(m.t)
		m.variant, m.previous = m.previous, ""
		return "roll back"
	case 4:
		m.restart()
		return "restart"
	case 5:
		m.options.Dir = m.t.TempDir()
		m.restart()
		return "lose the directory"
	case 6:
		m.out.proxy.DropAcks(1)
		m.putSome()
		return "lose an acknowledgement"
	}
	m.putSome()
	return "put"
}

// check holds the topic to the table. After one step with no new events, nothing but final values may have come.
func (m *sinkModel) check(steps int) {
	m.awaitSink(runtime.OK, false)
	before, want := maps.Clone(m.out.rows), m.rows()
	records := m.out.becomes(want)
	if steps == 1 && !m.grown && maps.Equal(before, want) && !m.back && len(records) > 0 {
		m.t.Fatalf("%d records came, though the table is as it was", len(records))
	}
	for _, r := range records {
		key, offset := string(r.Key), must(strconv.Atoi(string(r.Header("memrt-offset"))))(m.t)
		if steps == 1 && !m.grown && string(r.Value) != want[key] {
			m.t.Fatalf("%s was published as %s, on the way to %s", key, r.Value, want[key])
		}
		if r.Value != nil && offset < m.offsets[key] && !m.back {
			m.t.Fatalf("%s went back from offset %d to %d", key, m.offsets[key], offset)
		}
		if r.Value != nil {
			m.offsets[key] = offset
		}
	}
	if _, expired := m.f.catchUp(m.stock); m.expired && !expired {
		m.t.Fatal("a cursor outlived an erasure")
	}
	m.grown, m.back, m.expired = false, false, false
}

func TestSinkAndFollowerAgreeWithAModel(t *testing.T) {
	t.Parallel()
	for seed := range uint64(2) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			b := brokertest.Start(t)
			m := &sinkModel{out: newOutlet(t, b, nil), random: rand.New(rand.NewPCG(seed, 19)), offsets: map[string]int{}}
			m.stock = openStock(t, logIn(b.Topic(t)), m.out.sink, func(o *runtime.Options) { o.SetSinkKeysAtOnce(int(seed) * 20) })
			m.putSome()
			m.check(1)
			for range 16 {
				steps, down := 1, m.random.IntN(5) == 0
				if down || m.random.IntN(4) == 0 {
					steps += m.random.IntN(4)
				}
				if down {
					m.out.proxy.SetDown(true)
				}
				for range steps {
					t.Log(m.step(), map[bool]string{true: "while the sink is down"}[down])
				}
				if down {
					m.out.proxy.SetDown(false)
				}
				m.check(steps)
			}
		})
	}
}
