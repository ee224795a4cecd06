package kafka

import (
	"errors"
	"reflect"
	"sync/atomic"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/broker/brokertest"
	"github.com/memrt/memrt/runtime/internal/log"
)

// openWriting returns a log that has appended "a", and whose follower fetches again only for a reason.
func openWriting(t *testing.T, options Options) *Log {
	options.Partitions, options.patience = 1, time.Hour
	l := open(t, options)
	add(t, l, tenant, note("a"))
	return l
}

func TestALoneWriterReadsNothingBack(t *testing.T) {
	t.Parallel()
	b := brokertest.StartFake(t)
	options := optionsFor(b.Topic(t))
	l := openWriting(t, options)
	var fetches atomic.Int64
	b.Fake.ControlKey(int16(kmsg.Fetch), func(kmsg.Request) (kmsg.Response, error, bool) {
		fetches.Add(1)
		return nil, nil, false
	})
	full := note("b")
	full.Timestamp, full.Metadata, full.Stamp.Writer = time.Now().In(time.FixedZone("", 3600)), []byte(`{"n":1}`), "w"
	add(t, l, tenant, full, note("a"), note("c"))
	_, err := l.Append(t.Context(), tenant, []event.Event{note("d"), {ID: "a"}})
	wantError(t, err, event.ErrConflict, "other content")
	add(t, l, tenant, note("e"))
	if wantIDs(t, l, "a b c e"); fetches.Load() != 0 {
		t.Errorf("it fetched %d times", fetches.Load())
	}
	if ours, theirs := readAll(t, l, tenant), readAll(t, open(t, cold(options)), tenant); !reflect.DeepEqual(ours, theirs) {
		t.Errorf("the writer has\n%+v, and a reader\n%+v", ours, theirs)
	}
}

func TestABatchIsJudgedAfterWhatCameBetween(t *testing.T) {
	t.Parallel()
	b := brokertest.Start(t)
	proxy, options := b.Proxy(t), optionsFor(b.Topic(t))
	l := openWriting(t, optionsFor(proxy.Route(options.Broker.Address)))
	other := open(t, options)
	add(t, other, tenant, note("b"))
	late := note("late")
	late.ExpectedOffset = new(uint64(1))
	_, err := l.Append(t.Context(), tenant, []event.Event{late})
	wantError(t, err, event.ErrConflict, "an event at offset 2")

	add(t, other, tenant, note("c"))
	wantIDs(t, l, "a b c")
	add(t, l, tenant, note("d"))
	proxy.DropAcks(1)
	if ack := add(t, l, tenant, note("e"))[0]; ack != (event.Ack{ID: "e", Offset: 5}) {
		t.Fatalf("got %+v", ack)
	}
	wantIDs(t, other, "a b c d e")
}

func TestAWriterNoticesThatTheStartIsGone(t *testing.T) {
	t.Parallel()
	b := brokertest.StartFake(t)
	l := openWriting(t, optionsFor(b.Topic(t)))
	check(t, b.Fake.DeleteRecords(l.client.Address().Topic, 0, 1))
	if _, err := l.Append(t.Context(), tenant, []event.Event{note("b")}); !errors.Is(err, log.ErrDamaged) {
		t.Fatalf("got %v", err)
	}
}
