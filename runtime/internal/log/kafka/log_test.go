package kafka

import (
	"cmp"
	"encoding/json"
	"errors"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/broker"
	"github.com/memrt/memrt/runtime/internal/broker/brokertest"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/log/logtest"
	"github.com/memrt/memrt/runtime/internal/vfs"
	"github.com/memrt/memrt/runtime/kafka"
)

// optionsFor returns the options of a daemon with an empty cache.
func optionsFor(address kafka.Address) Options {
	return Options{Broker: broker.Config{Address: address}, Dir: "/kafka", FS: vfs.NewMem(), Partitions: 2}
}

func TestConformance(t *testing.T) {
	b := brokertest.Start(t)
	for name, keepsCache := range map[string]bool{"WarmCache": true, "EmptyCache": false} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			logtest.Run(t, func(t *testing.T) func() (log.Log, error) {
				options := optionsFor(b.Topic(t))
				return func() (log.Log, error) {
					if !keepsCache {
						options.FS = vfs.NewMem()
					}
					return Open(t.Context(), options)
				}
			})
		})
	}
}

func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		check(t, err)
		return value
	}
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t testing.TB, options Options) *Log {
	t.Helper()
	l := must(Open(t.Context(), options))(t)
	t.Cleanup(func() { check(t, l.Close()) })
	return l
}

func note(id string) event.Event {
	return event.Event{ID: id, Type: "note.taken", EntityID: "e", Payload: []byte(`{"text":"` + id + `"}`)}
}

func add(t testing.TB, l log.Log, tenant string, events ...event.Event) []event.Ack {
	t.Helper()
	return must(l.Append(t.Context(), tenant, events))(t)
}

func readAll(t testing.TB, l log.Log, tenant string) (events []event.Event) {
	t.Helper()
	for e, err := range l.Read(t.Context(), tenant, log.Filter{}) {
		e.Position = 0
		events = append(events, must(e, err)(t))
	}
	return events
}

func wantError(t testing.TB, err, kind error, text string) {
	t.Helper()
	if err == nil || kind != nil && !errors.Is(err, kind) || !strings.Contains(err.Error(), text) {
		t.Fatalf("got the error %v, want %v with %q", err, kind, text)
	}
}

func TestEnvelopeIsPlainJSON(t *testing.T) {
	at := time.Date(2024, 1, 2, 3, 4, 5, 6, time.UTC)
	full := event.Event{
		ID: `"\`, Type: "<é>\n", EntityID: `,"metadata":`, Timestamp: at.Add(-time.Hour), RecordedAt: at.Add(time.Hour),
		Offset: 1<<64 - 1, ExpectedOffset: new(uint64(0)), Stamp: event.Stamp{Standing: event.StandingTool, Source: `}"`},
		ExpectedVersion: new(uint64(7)), ValidFrom: at, ValidTo: at.Add(time.Minute),
		Payload: []byte(`{"metadata":{"n":1.10},"t":"<\u00e9>"}`), Metadata: []byte(`{"payload":"}"}`),
	}
	other := full
	other.Stamp, other.Payload = event.Stamp{Writer: "w"}, nil
	events := []event.Event{full, full, note("a"), other, {ID: "bare"}}
	var reader envelopeReader
	for i, value := range encodeBatch("ac\x00me", events, at) {
		want := events[i]
		want.TenantID, want.RecordedAt = "ac\x00me", cmp.Or(want.RecordedAt, at)
		var ours, theirs event.Event
		check(t, json.Unmarshal(value, &theirs))
		if !reader.read(value, &ours) || !reflect.DeepEqual(ours, want) || !reflect.DeepEqual(theirs, want) {
			t.Fatalf("%s was read as\n%+v, and by encoding/json as\n%+v", value, ours, theirs)
		}
		for cut := range len(value) - 1 {
			if value[cut] != '}' && new(envelopeReader).read(value[:cut+1], new(event.Event)) {
				t.Fatalf("%s passes for an event", value[:cut+1])
			}
		}
	}
}
