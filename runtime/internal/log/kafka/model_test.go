package kafka

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/memrt/memrt/internal/bind"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/broker"
	"github.com/memrt/memrt/runtime/internal/broker/brokertest"
	planner "github.com/memrt/memrt/runtime/internal/erasure"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/log/segment"
	"github.com/memrt/memrt/runtime/internal/vfs"
)

var modelTenants = []string{"acme", "globex"}

// A history is random appends and erasures, sent to two daemons in turn and to a local log.
type history struct {
	*testing.T
	random  *rand.Rand
	broker  *brokertest.Broker
	options Options
	daemons [2]*Log
	local   log.Log
	sent    map[string][]event.Event
	clock   time.Time
	// delayed are receipts that were planned, and are sent after other writes, as by a slow daemon.
	delayed map[string]func()
}

// TestCompactionChangesNoVerdict holds every kind of reader against a daemon that
// stayed up, and that daemon's verdicts against a local log's.
func TestCompactionChangesNoVerdict(t *testing.T) {
	for seed := range uint64(6) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			h := newHistory(t, seed)
			h.play(40)
			sleeper := h.coldOptions()
			check(t, open(t, sleeper).Close())
			h.play(80)
			h.sweep()

			h.matchesLocal("a daemon", h.daemons[0])
			h.agrees("a cold reader before compaction", open(t, h.coldOptions()))
			records := brokertest.ReadAll(t, h.daemons[0].client, 0)
			for _, share := range []float64{0.1, 0.5, 0.9} {
				h.agrees(fmt.Sprint("a restarting reader with a compacted share of ", share), h.readCompacting(records, share))
			}
			h.broker.Fake.Compact()
			woken, cold := open(t, sleeper), open(t, h.coldOptions())
			h.agrees("a reader that slept through compaction", woken)
			h.agrees("a cold reader after compaction", cold)
			h.topicHoldsOnlySurvivors()

			h.daemons[1] = cold
			h.play(30)
			h.sweep()
			h.broker.Fake.Compact()
			h.agrees("a cold reader that went on", cold)
			h.agrees("a cold reader after a second compaction", open(t, h.coldOptions()))
		})
	}
}

// A copy has stand-ins as the last receipt left them, and only then meets the receipts before that one.
func TestACopyKeepsItsStandIns(t *testing.T) {
	for seed := range uint64(4) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			h := newHistory(t, seed)
			h.play(120)
			target, local := newEmptyHistory(t, seed), segment.InMemory()
			for _, tenant := range modelTenants {
				for batch := range slices.Chunk(readAll(t, h.local, tenant), 1+int(seed%4)) {
					add(t, target.daemons[0], tenant, batch...)
					add(t, local, tenant, batch...)
					must(local.Purge(t.Context(), tenant))(t)
				}
			}
			h.matchesLocal("a local import", local)
			h.matchesLocal("a copy", target.daemons[0])
			target.sweep()
			target.agrees("a partly compacted copy", target.readCompacting(brokertest.ReadAll(t, target.daemons[0].client, 0), 0.5))
			target.broker.Fake.Compact()
			target.agrees("a compacted copy", open(t, target.coldOptions()))
		})
	}
}

func newHistory(t *testing.T, seed uint64) *history {
	h := newEmptyHistory(t, seed)
	for _, tenant := range modelTenants {
		h.send(tenant, log.NewKey())
	}
	return h
}

func newEmptyHistory(t *testing.T, seed uint64) *history {
	h := &history{
		T: t, random: rand.New(rand.NewPCG(seed, 0)), broker: brokertest.StartFake(t), local: segment.InMemory(),
		sent: map[string][]event.Event{}, delayed: map[string]func(){}, clock: time.Unix(1_700_000_000, 0),
	}
	h.options = optionsFor(h.broker.Topic(t))
	h.options.Partitions = 1
	h.daemons = [2]*Log{open(t, h.coldOptions()), open(t, h.coldOptions())}
	return h
}

func (h *history) coldOptions() Options {
	options := h.options
	options.FS = vfs.NewMem()
	return options
}

func (h *history) play(steps int) {
	for range steps {
		tenant := modelTenants[h.random.IntN(len(modelTenants))]
		switch roll := h.random.IntN(13); {
		case roll == 12:
			check(h, h.daemons[h.random.IntN(2)].Discard(h.Context(), tenant))
		case roll < 2:
			h.forget(tenant)
		case roll < 3:
			if send := h.delayed[tenant]; send != nil {
				send()
			}
			delete(h.delayed, tenant)
		default:
			batch := make([]event.Event, 1+h.random.IntN(3))
			for i := range batch {
				batch[i] = h.draw(tenant)
			}
			h.send(tenant, batch...)
		}
	}
}

// draw makes an observation, a correction, a retry or an event under a taken id, perhaps with an expected offset.
func (h *history) draw(tenant string) event.Event {
	sent, id := h.sent[tenant], fmt.Sprint("id-", h.random.Uint32())
	e := event.Event{
		ID: id, Type: event.TypeMemoryObserved, EntityID: fmt.Sprint("user-", h.random.IntN(3)),
		Payload: fmt.Appendf(nil, `{"key":"k","value":%d}`, h.random.IntN(2)),
	}
	if roll := h.random.IntN(10); len(sent) > 0 {
		switch earlier := sent[max(0, len(sent)-1-h.random.IntN(15))]; {
		case roll < 2:
			return earlier
		case roll < 3:
			e.ID = earlier.ID
		case roll < 7:
			e.Type, e.EntityID = event.TypeMemoryCorrected, earlier.EntityID
			e.Payload = fmt.Appendf(nil, `{"key":"k","supersedes":%q,"value":%d}`, earlier.ID, h.random.IntN(2))
		}
	}
	if h.random.IntN(5) == 0 {
		head := must(h.local.Head(h.Context(), tenant))(h)
		e.ExpectedOffset = new(head - min(head, h.random.Uint64N(6)))
	}
	if h.random.IntN(5) == 0 {
		e.ExpectedVersion = new(must(h.local.Version(h.Context(), tenant, e.EntityID))(h) + h.random.Uint64N(4)/3)
	}
	h.sent[tenant] = append(sent, e)
	return e
}

func (h *history) send(tenant string, batch ...event.Event) { h.sendOn(tenant, noBasis, batch) }

// sendOn appends to a daemon and to the local log, which must answer alike. The clock sometimes goes back, or jumps ahead.
func (h *history) sendOn(tenant string, basis int64, batch []event.Event) {
	batch = slices.Clone(batch)
	for i := range batch {
		h.clock = h.clock.Add(time.Duration(h.random.IntN(5)-1) * time.Second)
		batch[i].RecordedAt = h.clock.Add(time.Duration(h.random.IntN(10)/9) * time.Hour)
	}
	got, err := h.daemons[h.random.IntN(2)].append(h.Context(), tenant, basis, batch)
	if errors.Is(err, ErrOvertaken) {
		return
	}
	want, wantErr := h.local.Append(h.Context(), tenant, batch)
	if !slices.Equal(got, want) || fmt.Sprint(err) != fmt.Sprint(wantErr) {
		h.Fatalf("Kafka answered %v, %v, and the local log %v, %v", got, err, want, wantErr)
	}
	must(h.local.Purge(h.Context(), tenant))(h)
}

func (h *history) forget(tenant string) {
	ctx, from := h.Context(), h.daemons[0]
	keyed := must(from.ByID(ctx, tenant, log.KeyID))(h)
	selection := planner.Selection{Events: func(yield func(event.Event, error) bool) {
		for _, e := range readAll(h, from, tenant) {
			if h.random.IntN(5) == 0 && !yield(e, nil) {
				return
			}
		}
	}}
	plan := must(planner.Make(ctx, from, tenant, must(log.ReadKey(&keyed))(h), []planner.Selection{selection}))(h)
	basis, receipts := must(from.Head(ctx, tenant))(h), must(plan.Receipts(event.NewID(), "event"))(h)
	if send := func() { h.sendOn(tenant, int64(basis), receipts) }; h.random.IntN(5) == 0 {
		h.delayed[tenant] = send
	} else {
		send()
	}
}

// sweep has a daemon finish every erasure, whichever daemon began it.
func (h *history) sweep() {
	p := h.daemons[h.random.IntN(2)].partitions[0].Load()
	check(h, p.catchUp(h.Context()))
	check(h, p.tombstone(h.Context()))
}

func (h *history) agrees(who string, l log.Log) {
	h.Helper()
	for _, tenant := range modelTenants {
		h.same(who, readAll(h, l, tenant), readAll(h, h.daemons[0], tenant))
	}
}

// matchesLocal allows for the one difference: what a correction says that it supersedes, once that is forgotten.
func (h *history) matchesLocal(who string, l log.Log) {
	h.Helper()
	for _, tenant := range modelTenants {
		got, want := readAll(h, l, tenant), readAll(h, h.local, tenant)
		for _, events := range [][]event.Event{got, want} {
			live := map[string]bool{}
			for i, e := range events {
				live[e.ID] = !log.IsStandIn(&e)
				if target := bind.StringMember(e.Payload, "supersedes"); target != "" && !live[target] && live[e.ID] {
					events[i].Payload = nil
				}
			}
		}
		h.same(who, got, want)
	}
}

func (h *history) same(who string, got, want []event.Event) {
	h.Helper()
	for i := range min(len(got), len(want)) {
		if !reflect.DeepEqual(got[i], want[i]) {
			h.Fatalf("%s has\n%s\nin place of\n%s", who, marshal(got[i]), marshal(want[i]))
		}
	}
	if len(got) != len(want) {
		h.Fatalf("%s has %d events, not %d", who, len(got), len(want))
	}
}

// readCompacting folds the records by hand, less a share of those that have a
// tombstone, in fetches of any size and with restarts between them.
func (h *history) readCompacting(records []broker.Record, share float64) log.Log {
	l, dir := h.daemons[0], fmt.Sprint("/by-hand-", share)
	tombstoned := map[string]bool{}
	for _, r := range records {
		tombstoned[string(r.Key)] = r.Value == nil
	}
	compacted := map[int64]bool{}
	p := must(l.loadPartition(0, dir))(h)
	for end := int64(len(records)); p.next < end; {
		fetched := broker.Fetched{Next: min(end, p.next+1+h.random.Int64N(20))}
		last := must(readLabel(&records[fetched.Next-1]))(h)
		fetched.Next += last.size - 1 - last.index
		for _, r := range records[p.next:fetched.Next] {
			if compacted[r.Offset] = compacted[r.Offset] || tombstoned[string(r.Key)] && h.random.Float64() < share; !compacted[r.Offset] {
				fetched.Records = append(fetched.Records, r)
			}
		}
		if check(h, p.fold(h.Context(), fetched)); h.random.IntN(3) == 0 {
			check(h, p.mirror.Close())
			p = must(l.loadPartition(0, dir))(h)
		}
	}
	check(h, p.purgeAll())
	h.Cleanup(func() { check(h, p.mirror.Close()) })
	return p.mirror
}

// topicHoldsOnlySurvivors checks that no record has a forgotten id, and that each erasure is then confirmed.
func (h *history) topicHoldsOnlySurvivors() {
	l := h.daemons[0]
	for _, r := range brokertest.ReadAll(h, l.client, 0) {
		var e event.Event
		if bytes.Contains(r.Header(headerKey), []byte(" event ")) && new(envelopeReader).read(r.Value, &e) {
			if _, err := l.ByID(h.Context(), e.TenantID, e.ID); errors.Is(err, log.ErrForgotten) {
				h.Fatalf("the topic still has %s", r.Value)
			}
		}
	}
	check(h, l.partitions[0].Load().confirm(h.Context()))
	for _, tenant := range modelTenants {
		if found := l.Copy(tenant, must(l.Purge(h.Context(), tenant))(h)); found.GoneAt.IsZero() {
			h.Fatalf("the broker's copy of %s is %+v", tenant, found)
		}
	}
}
