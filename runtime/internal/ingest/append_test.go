package ingest_test

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/featuretest"
	"github.com/memrt/memrt/runtime/internal/reads"
	"github.com/memrt/memrt/runtime/internal/storage"
)

func parse(t *testing.T, text string) event.Event {
	t.Helper()
	return featuretest.Must(event.Parse([]byte(text)))(t)
}

func TestABadEventIsNamedAndNothingIsStored(t *testing.T) {
	t.Parallel()
	s := featuretest.New(t, storage.Config{})
	deep := strings.Repeat(`{"a":`, event.MaxDepth+1) + "1" + strings.Repeat("}", event.MaxDepth+1)
	for name, c := range map[string]struct {
		event event.Event
		kind  error
		field string
	}{
		"no type":        {event.Event{EntityID: "e"}, fault.ErrInvalid, "event_type"},
		"no entity":      {event.Event{Type: "t"}, fault.ErrInvalid, "entity_id"},
		"reserved":       {event.Event{Type: "memrt.plugin.removed", EntityID: "e"}, fault.ErrInvalid, "event_type"},
		"pattern":        {event.Event{Type: "t.*", EntityID: "e"}, fault.ErrInvalid, "event_type"},
		"other tenant":   {event.Event{Type: "t", EntityID: "e", TenantID: "other"}, fault.ErrInvalid, "tenant_id"},
		"long id":        {event.Event{Type: "t", EntityID: "e", ID: strings.Repeat("x", 1025)}, fault.ErrTooLarge, "id"},
		"array payload":  {event.Event{Type: "t", EntityID: "e", Payload: []byte(`[1]`)}, fault.ErrInvalid, "payload"},
		"repeated key":   {event.Event{Type: "t", EntityID: "e", Payload: []byte(`{"a":1,"a":2}`)}, fault.ErrInvalid, "payload.a"},
		"bad UTF-8":      {event.Event{Type: "t", EntityID: "e", Payload: []byte("{\"a\":\"\xff\"}")}, fault.ErrInvalid, "payload.a"},
		"too deep":       {event.Event{Type: "t", EntityID: "e", Payload: []byte(deep)}, fault.ErrTooLarge, "payload"},
		"too large":      {event.Event{Type: "t", EntityID: "e", Payload: []byte(`{"a":"` + strings.Repeat("x", event.MaxBytes) + `"}`)}, fault.ErrTooLarge, ""},
		"missing field":  {event.Event{Type: event.TypeMessageRecorded, EntityID: "e", Payload: []byte(`{"text":"hi"}`)}, fault.ErrInvalid, "payload.speaker"},
		"mistyped field": {event.Event{Type: event.TypeDecisionRecorded, EntityID: "e", Payload: []byte(`{"action":"a","memory_event_ids":["x",2]}`)}, fault.ErrInvalid, "payload.memory_event_ids[1]"},
	} {
		_, err := s.Append(t.Context(), "", featuretest.Item(1, ""), c.event)
		refusal, ok := errors.AsType[*event.Error](err)
		if !ok || !errors.Is(err, c.kind) || refusal.Index != 1 || refusal.Field != c.field {
			t.Errorf("%s: got %#v", name, err)
		}
	}
	if page := featuretest.Must(s.Events(t.Context(), reads.EventsRequest{}))(t); page.Count != 0 {
		t.Errorf("stored %d events", page.Count)
	}
}

func TestARepeatIsADuplicateHoweverItIsSpelt(t *testing.T) {
	t.Parallel()
	s := featuretest.New(t, storage.Config{})
	s.Add(parse(t, `{"id":"a","event_type":"t","entity_id":"e","payload":{"big":12345678901234567890123,"x":1.0,"s":"é"}}`))
	stored := featuretest.Must(s.Reads.Event(t.Context(), "", "a"))(t)
	featuretest.Mentions(t, string(stored.Payload), "12345678901234567890123")

	respelt := parse(t, `{"id":"a","event_type":"t","entity_id":"e","metadata":null,"expected_offset":0,
		"payload":{ "s":"\u00e9", "x":1, "big":12345678901234567890123 }}`)
	if got := featuretest.Must(s.Append(t.Context(), "", respelt, stored))(t); got.Appended != 0 || got.Duplicates != 2 || got.LastOffset != 1 {
		t.Errorf("got %+v", got)
	}
	_, err := s.Append(t.Context(), "", parse(t, `{"id":"a","event_type":"t","entity_id":"e","payload":{"big":12345678901234567890124,"x":1,"s":"é"}}`))
	featuretest.FailsWith(t, err, fault.ErrConflict)
}

func TestAWriterCannotBackdateTheLog(t *testing.T) {
	t.Parallel()
	s := featuretest.New(t, storage.Config{})
	s.Add(parse(t, `{"id":"a","event_type":"t","entity_id":"e","offset":77,"recorded_at":"2999-01-01T00:00:00Z"}`))
	if e := featuretest.Must(s.Reads.Event(t.Context(), "", "a"))(t); e.Offset != 1 || time.Since(e.RecordedAt).Abs() > time.Hour {
		t.Errorf("got %+v", e)
	}
}

func TestALargeBatchIsRefusedForItsFirstBadEvent(t *testing.T) {
	t.Parallel()
	s := featuretest.New(t, storage.Config{})
	for _, first := range []int{0, 499, 500, 998} {
		batch := slices.Repeat([]event.Event{featuretest.Item(1, "")}, 1000)
		batch[first].EntityID, batch[999].Type = "", ""
		_, err := s.Append(t.Context(), "", batch...)
		if refusal, ok := errors.AsType[*event.Error](err); !ok || refusal.Index != first || refusal.Field != "entity_id" {
			t.Errorf("got %#v, want the event at %d", err, first)
		}
	}
}
