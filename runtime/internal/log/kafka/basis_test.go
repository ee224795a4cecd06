package kafka

import (
	"errors"
	"testing"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/broker/brokertest"
	"github.com/memrt/memrt/runtime/internal/log"
)

func TestAReceiptIsRefusedIfItsPlanIsOutOfDate(t *testing.T) {
	t.Parallel()
	b := brokertest.StartFake(t)
	options := optionsFor(b.Topic(t))
	options.Partitions = 1
	l, ctx := open(t, options), t.Context()
	receipt := func(id, entity string, erased ...log.Erased) event.Event {
		return must(log.Receipt{Erased: erased}.Event(id, entity))(t)
	}
	embedding := func(source string) event.Event {
		return event.Event{ID: "v", Type: event.TypeEmbeddingDerived, EntityID: "v", Payload: []byte(`{"source_id":"` + source + `"}`)}
	}
	cases := map[string]struct {
		meanwhile event.Event
		refused   bool
	}{
		"the entity goes on":  {note("more"), false},
		"another's embedding": {embedding("kept"), false},
		"another correction":  {event.Event{ID: "c", Type: event.TypeMemoryCorrected, EntityID: "other"}, false},
		"its own other part":  {receipt("r0", "mine"), false},
		"its embedding":       {embedding("secret"), true},
		"its correction":      {event.Event{ID: "c", Type: event.TypeMemoryCorrected, EntityID: "e"}, true},
		"its summary":         {event.Event{ID: "s", Type: "summary", EntityID: "s", Metadata: []byte(`{"derived_from":["secret"]}`)}, true},
		"another erasure":     {receipt("r0", "theirs"), true},
	}
	for tenant, c := range cases {
		keyed := log.NewKey()
		add(t, l, tenant, keyed, note("kept"), note("secret"))
		secret := must(l.ByID(ctx, tenant, "secret"))(t)
		planned := []event.Event{receipt("r1", "mine", must(log.ReadKey(&keyed))(t).Erased(&secret))}
		head := add(t, l, tenant, c.meanwhile)[0].Offset
		if _, err := l.AppendOn(ctx, tenant, secret.Offset, planned); errors.Is(err, ErrOvertaken) != c.refused {
			t.Errorf("after %s, the receipt got %v", tenant, err)
		}
		must(l.AppendOn(ctx, tenant, head, planned))(t)
		if _, err := l.AppendOn(ctx, tenant, head, []event.Event{note("late")}); !errors.Is(err, ErrOvertaken) {
			t.Errorf("a batch from before the receipt got %v", err)
		}
		must(l.AppendOn(ctx, tenant, head+1, []event.Event{note("in time")}))(t)
	}
	check(t, l.partitions[0].Load().tombstone(ctx))
	b.Fake.Compact()
	rebuilt := open(t, cold(options))
	for tenant := range cases {
		if got, want := marshal(readAll(t, rebuilt, tenant)), marshal(readAll(t, l, tenant)); string(got) != string(want) {
			t.Errorf("after compaction a reader has\n%s\nin place of\n%s", got, want)
		}
	}
}
