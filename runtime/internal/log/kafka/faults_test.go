package kafka

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	kafkago "github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/broker"
	"github.com/memrt/memrt/runtime/internal/broker/brokertest"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/vfs"
)

const tenant = "acme"

func ids(t testing.TB, l log.Log) string {
	t.Helper()
	var found []string
	for _, e := range readAll(t, l, tenant) {
		found = append(found, e.ID)
	}
	return strings.Join(found, " ")
}

func wantIDs(t testing.TB, l log.Log, want string) {
	t.Helper()
	if got := ids(t, l); got != want {
		t.Fatalf("the log has %q, want %q", got, want)
	}
}

func cold(options Options) Options {
	options.FS = vfs.NewMem()
	return options
}

func TestAReadSeesWhatAnotherDaemonAcknowledged(t *testing.T) {
	t.Parallel()
	options := optionsFor(brokertest.Start(t).Topic(t))
	writer, reader := open(t, options), open(t, cold(options))
	for i := range uint64(40) {
		if i == 20 {
			reader.Release(reader.PartitionOf("globex"))
			reader.Release(reader.PartitionOf(tenant))
		}
		for _, name := range []string{tenant, "globex"} {
			add(t, writer, name, note(fmt.Sprint(i)))
			if head := must(reader.Head(t.Context(), name))(t); head != i+1 {
				t.Fatalf("the head is %d after %d appends", head, i+1)
			}
		}
	}
}

func TestDroppedAcknowledgementsStoreOnce(t *testing.T) {
	t.Parallel()
	b := brokertest.Start(t)
	proxy := b.Proxy(t)
	l := open(t, optionsFor(proxy.Route(b.Topic(t))))
	add(t, l, tenant, note("a"))
	for i, id := range []string{"b", "c", "d"} {
		e := note(id)
		e.ExpectedOffset = new(uint64(i + 1))
		proxy.DropAcks(1)
		if ack := add(t, l, tenant, e)[0]; ack != (event.Ack{ID: id, Offset: uint64(i + 2)}) {
			t.Fatalf("got %+v", ack)
		}
	}
	if wantIDs(t, l, "a b c d"); proxy.Dropped() != 3 {
		t.Fatalf("%d acknowledgements were dropped", proxy.Dropped())
	}
}

func TestWithTheBrokersDown(t *testing.T) {
	t.Parallel()
	b := brokertest.Start(t)
	proxy := b.Proxy(t)
	options := optionsFor(proxy.Route(b.Topic(t)))
	options.Partitions = 5
	l := open(t, options)
	if add(t, l, tenant, note("a")); l.PartitionOf(tenant) == 0 {
		t.Fatal("partition 0 should have no events")
	}
	proxy.SetDown(true)
	if wantIDs(t, l, "a"); !strings.Contains(l.Caveat(tenant), "stale") {
		t.Fatalf("the caveat is %q", l.Caveat(tenant))
	}
	check(t, l.Close())

	options.Timeout = 300 * time.Millisecond
	_, err := Open(t.Context(), cold(options))
	wantError(t, err, log.ErrUnavailable, "check the address")
	l = open(t, options)
	if wantIDs(t, l, "a"); l.Caveat(tenant) == "" {
		t.Fatal("a log that opened with no broker has no caveat")
	}
	_, err = l.Append(t.Context(), tenant, []event.Event{note("b")})
	if wantError(t, err, log.ErrUnavailable, "nothing was stored"); errors.Is(err, log.ErrOutcomeUnknown) {
		t.Fatal(err)
	}

	proxy.SetDown(false)
	brokertest.Eventually(t, func() error {
		if _, err := l.Append(t.Context(), tenant, []event.Event{note("c")}); err != nil || l.Caveat(tenant) == "" {
			return err
		}
		return errors.New(l.Caveat(tenant))
	})
	wantIDs(t, l, "a c")
}

func TestAnAppendThatIsNeverAnsweredHasAnUnknownOutcome(t *testing.T) {
	t.Parallel()
	b := brokertest.StartFake(t)
	l := open(t, optionsFor(b.Topic(t)))
	add(t, l, tenant, note("a"))
	b.Fake.ControlKey(int16(kmsg.Produce), func(kmsg.Request) (kmsg.Response, error, bool) {
		b.Fake.KeepControl()
		return nil, errors.New("hang up"), true
	})
	ctx, cancel := context.WithTimeout(t.Context(), time.Second)
	defer cancel()
	_, err := l.Append(ctx, tenant, []event.Event{note("b")})
	wantError(t, err, log.ErrOutcomeUnknown, "with the same ids")
}

func TestTheLargestBatchFits(t *testing.T) {
	t.Parallel()
	options := optionsFor(brokertest.Start(t).Topic(t))
	options.Timeout = time.Minute
	batch := make([]event.Event, event.MaxBatchEvents)
	for i := range batch {
		batch[i] = note(fmt.Sprint(i))
		batch[i].Payload = fmt.Appendf(nil, `{"t":"%1650d"}`, i)
	}
	add(t, open(t, options), tenant, batch...)
	if got := len(readAll(t, open(t, cold(options)), tenant)); got != len(batch) {
		t.Fatalf("read %d events", got)
	}
}

func TestSettingsThatLoseHistoryAreRefused(t *testing.T) {
	t.Parallel()
	b := brokertest.Start(t)
	_, err := Open(t.Context(), optionsFor(b.Create(t, 1, nil).Address()))
	wantError(t, err, nil, "--add-config cleanup.policy=compact,max.message.bytes=33554432")
	_, err = Open(t.Context(), optionsFor(b.Create(t, 1, map[string]string{"cleanup.policy": "compact,delete"}).Address()))
	wantError(t, err, nil, "cleanup.policy=compact,delete lets history expire")

	theirs := b.Create(t, 1, map[string]string{"cleanup.policy": "compact", "max.message.bytes": "33554432", "max.compaction.lag.ms": "60000"})
	must(theirs.Produce(t.Context(), 0, []broker.Record{{Key: []byte("k"), Value: []byte("{}")}}))(t)
	_, err = Open(t.Context(), optionsFor(theirs.Address()))
	wantError(t, err, log.ErrDamaged, "--source")
}

func TestARecreatedTopicIsRefused(t *testing.T) {
	t.Parallel()
	options := optionsFor(brokertest.Start(t).Topic(t))
	live := open(t, options)
	add(t, live, tenant, note("a"))
	check(t, brokertest.Delete(options.Broker.Address))
	var successor *Log
	brokertest.Eventually(t, func() (err error) {
		successor, err = Open(t.Context(), cold(options))
		return err
	})
	defer successor.Close()
	add(t, successor, tenant, note("x"), note("y"), note("z"))

	_, err := live.Append(t.Context(), tenant, []event.Event{note("b")})
	wantError(t, err, nil, "recreated")
	if wantIDs(t, live, "a"); !strings.Contains(live.Caveat(tenant), "recreated") {
		t.Fatalf("the caveat is %q", live.Caveat(tenant))
	}
	wantIDs(t, successor, "x y z")
	check(t, live.Close())
	_, err = Open(t.Context(), options)
	wantError(t, err, log.ErrDamaged, "recreated")
}

func TestMissingRecordsAreRefused(t *testing.T) {
	t.Parallel()
	for want, lose := range map[string]func(b *brokertest.Broker, l *Log){
		"the start of partition 0": func(b *brokertest.Broker, l *Log) {
			check(t, b.Fake.DeleteRecords(l.client.Address().Topic, 0, 2))
		},
		"memrt did not erase it": func(b *brokertest.Broker, l *Log) {
			must(l.client.Produce(t.Context(), 0, []broker.Record{{Key: brokertest.ReadAll(t, l.client, 0)[1].Key}}))(t)
			add(t, l, tenant, note("c"))
			b.Fake.Compact()
		},
	} {
		b := brokertest.StartFake(t)
		options := optionsFor(b.Topic(t))
		options.Partitions = 1
		l := open(t, options)
		add(t, l, tenant, note("a"), note("b"))
		lose(b, l)
		_, err := Open(t.Context(), cold(options))
		wantError(t, err, log.ErrDamaged, want)
	}
}

func TestAddedPartitionsAndForeignRecordsAreReported(t *testing.T) {
	t.Parallel()
	options := optionsFor(brokertest.Start(t).Topic(t))
	l := open(t, options)
	const unused = "globex" // Its partition gets a stray record before any event.
	if l.PartitionOf(unused) == 0 {
		t.Fatal("partition 0 is in use from the start")
	}
	must(l.client.Produce(t.Context(), l.PartitionOf(unused), []broker.Record{{Key: []byte("k"), Value: marshal(note("theirs"))}}))(t)
	add(t, l, unused, note("a"))
	add(t, l, tenant, note("a"), note("b"))
	must(l.client.API.CreatePartitions(t.Context(), &kafkago.CreatePartitionsRequest{
		Topics: []kafkago.TopicPartitionsConfig{{Name: options.Broker.Address.Topic, Count: 7}},
	}))(t)
	brokertest.Eventually(t, func() error {
		if problems := must(l.Verify(t.Context(), nil))(t).Problems; !strings.Contains(fmt.Sprint(problems), "changed from 2 to 7") {
			return fmt.Errorf("the problems are %q", problems)
		}
		return nil
	})
	later := open(t, cold(options))
	wantIDs(t, later, "a b")
	must(later.Tenants(t.Context()))(t)
	statuses := later.Status()
	if status := statuses[len(statuses)-1]; later.Partitions() != 2 || len(later.Warnings()) != 1 || status.Foreign != 1 || status.Lag() != 0 {
		t.Fatalf("got %d partitions, %q and %+v", later.Partitions(), later.Warnings(), status)
	}
}

func TestADamagedMirrorIsRebuilt(t *testing.T) {
	t.Parallel()
	options := optionsFor(brokertest.Start(t).Topic(t))
	options.Dir, options.FS = t.TempDir(), nil
	l := open(t, options)
	add(t, l, tenant, note("a"), note("b"))
	check(t, l.Close())
	for _, path := range must(filepath.Glob(filepath.Join(options.Dir, "*", "manifest")))(t) {
		check(t, os.Truncate(path, 20))
	}
	wantIDs(t, open(t, options), "a b")
}
