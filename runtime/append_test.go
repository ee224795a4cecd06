package runtime_test

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
)

func parse(t *testing.T, text string) event.Event {
	t.Helper()
	return must(event.Parse([]byte(text)))(t)
}

func TestABadEventIsNamedAndNothingIsStored(t *testing.T) {
	t.Parallel()
	s := open(t)
	deep := strings.Repeat(`{"a":`, event.MaxDepth+1) + "1" + strings.Repeat("}", event.MaxDepth+1)
	for name, c := range map[string]struct {
		event event.Event
		kind  error
		field string
	}{
		"no type":        {event.Event{EntityID: "e"}, runtime.ErrInvalid, "event_type"},
		"no entity":      {event.Event{Type: "t"}, runtime.ErrInvalid, "entity_id"},
		"reserved":       {event.Event{Type: "memrt.plugin.removed", EntityID: "e"}, runtime.ErrInvalid, "event_type"},
		"pattern":        {event.Event{Type: "t.*", EntityID: "e"}, runtime.ErrInvalid, "event_type"},
		"other tenant":   {event.Event{Type: "t", EntityID: "e", TenantID: "other"}, runtime.ErrInvalid, "tenant_id"},
		"long id":        {event.Event{Type: "t", EntityID: "e", ID: strings.Repeat("x", 1025)}, runtime.ErrTooLarge, "id"},
		"array payload":  {event.Event{Type: "t", EntityID: "e", Payload: []byte(`[1]`)}, runtime.ErrInvalid, "payload"},
		"repeated key":   {event.Event{Type: "t", EntityID: "e", Payload: []byte(`{"a":1,"a":2}`)}, runtime.ErrInvalid, "payload.a"},
		"bad UTF-8":      {event.Event{Type: "t", EntityID: "e", Payload: []byte("{\"a\":\"\xff\"}")}, runtime.ErrInvalid, "payload.a"},
		"too deep":       {event.Event{Type: "t", EntityID: "e", Payload: []byte(deep)}, runtime.ErrTooLarge, "payload"},
		"too large":      {event.Event{Type: "t", EntityID: "e", Payload: []byte(`{"a":"` + strings.Repeat("x", event.MaxBytes) + `"}`)}, runtime.ErrTooLarge, ""},
		"missing field":  {event.Event{Type: event.TypeMessageRecorded, EntityID: "e", Payload: []byte(`{"text":"hi"}`)}, runtime.ErrInvalid, "payload.speaker"},
		"mistyped field": {event.Event{Type: event.TypeDecisionRecorded, EntityID: "e", Payload: []byte(`{"action":"a","memory_event_ids":["x",2]}`)}, runtime.ErrInvalid, "payload.memory_event_ids[1]"},
	} {
		_, err := s.Append(t.Context(), "", item(1, ""), c.event)
		refusal, ok := errors.AsType[*event.Error](err)
		if !ok || !errors.Is(err, c.kind) || refusal.Index != 1 || refusal.Field != c.field {
			t.Errorf("%s: got %#v", name, err)
		}
	}
	if page := must(s.Events(t.Context(), runtime.EventsRequest{}))(t); page.Count != 0 {
		t.Errorf("stored %d events", page.Count)
	}
}

func TestARepeatIsADuplicateHoweverItIsSpelt(t *testing.T) {
	t.Parallel()
	s := open(t)
	s.append(parse(t, `{"id":"a","event_type":"t","entity_id":"e","payload":{"big":12345678901234567890123,"x":1.0,"s":"é"}}`))
	stored := must(s.Event(t.Context(), "", "a"))(t)
	mentions(t, string(stored.Payload), "12345678901234567890123")

	respelt := parse(t, `{"id":"a","event_type":"t","entity_id":"e","metadata":null,"expected_offset":0,
		"payload":{ "s":"\u00e9", "x":1, "big":12345678901234567890123 }}`)
	if got := must(s.Append(t.Context(), "", respelt, stored))(t); got.Appended != 0 || got.Duplicates != 2 || got.LastOffset != 1 {
		t.Errorf("got %+v", got)
	}
	_, err := s.Append(t.Context(), "", parse(t, `{"id":"a","event_type":"t","entity_id":"e","payload":{"big":12345678901234567890124,"x":1,"s":"é"}}`))
	failsWith(t, err, runtime.ErrConflict)
}

func TestAWriterCannotBackdateTheLog(t *testing.T) {
	t.Parallel()
	s := open(t)
	s.append(parse(t, `{"id":"a","event_type":"t","entity_id":"e","offset":77,"recorded_at":"2999-01-01T00:00:00Z"}`))
	if e := must(s.Event(t.Context(), "", "a"))(t); e.Offset != 1 || time.Since(e.RecordedAt).Abs() > time.Hour {
		t.Errorf("got %+v", e)
	}
}

func TestPagesCoverEveryEventOnce(t *testing.T) {
	t.Parallel()
	s := open(t)
	var want []uint64
	for i := range 25 {
		want = append(want, s.append(item(i, "")))
		must(s.Append(t.Context(), "other", item(i, "")))(t)
	}
	for _, reverse := range []bool{false, true} {
		var got []uint64
		for page := (runtime.EventsPage{More: true}); page.More; {
			page = must(s.Events(t.Context(), runtime.EventsRequest{Limit: 10, Cursor: page.Cursor, Reverse: reverse}))(t)
			for _, e := range page.Events {
				got = append(got, e.Offset)
			}
		}
		if reverse {
			slices.Reverse(got)
		}
		if !slices.Equal(got, want) {
			t.Errorf("reverse %v: got %v, want %v", reverse, got, want)
		}
	}
	if page := must(s.Events(t.Context(), runtime.EventsRequest{AsOf: runtime.AsOfOffset(0)}))(t); page.Count != 0 {
		t.Errorf("as of 0 there are %d events", page.Count)
	}
}

func TestFollowingWaitsForAMatch(t *testing.T) {
	t.Parallel()
	s := open(t)
	pages := make(chan runtime.EventsPage)
	go func() {
		page, _ := s.Events(t.Context(), runtime.EventsRequest{Types: []string{"agent.*"}, Wait: time.Minute})
		pages <- page
	}()
	s.append(item(1, ""))
	s.say("wanted", "hello")
	if page := <-pages; page.Count != 1 || page.Events[0].ID != "wanted" {
		t.Errorf("got %+v", page)
	}
}

func TestALargeBatchIsRefusedForItsFirstBadEvent(t *testing.T) {
	s := open(t)
	for _, first := range []int{0, 499, 500, 998} {
		batch := slices.Repeat([]event.Event{item(1, "")}, 1000)
		batch[first].EntityID, batch[999].Type = "", ""
		_, err := s.Append(t.Context(), "", batch...)
		if refusal, ok := errors.AsType[*event.Error](err); !ok || refusal.Index != first || refusal.Field != "entity_id" {
			t.Errorf("got %#v, want the event at %d", err, first)
		}
	}
}
