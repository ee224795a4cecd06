package recall_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/featuretest"
	"github.com/memrt/memrt/runtime/internal/recall"
)

func filtered(t *testing.T, filters string) recall.RecallRequest {
	request := recall.RecallRequest{Query: "word", TimeZone: "Asia/Kolkata"}
	if err := json.Unmarshal([]byte(filters), &request.Filters); err != nil {
		t.Fatal(err)
	}
	return request
}

func raw(id, eventType, entity, payload, metadata string) event.Event {
	return event.Event{ID: id, Type: eventType, EntityID: entity, Payload: []byte(payload), Metadata: []byte(metadata)}
}

func TestFilters(t *testing.T) {
	t.Parallel()
	s := open(t, nil)
	note := func(id, metadata string) event.Event { return raw(id, "note", id, `{"text":"word `+id+`x"}`, metadata) }
	finds := func(filters, want string) {
		t.Helper()
		if got := slices.Sorted(slices.Values(s.Hits(filtered(t, filters)))); strings.Join(got, " ") != want {
			t.Errorf("%s finds %q, want %q", filters, got, want)
		}
	}
	s.Add(note("a", `{"n":5,"tags":["x","y"],"due":"2024-05-16T20:30:00Z","id":9007199254740993}`),
		note("b", `{"n":"5","tags":"x","due":"2024-05-17","id":9007199254740992}`),
		note("c", `{"n":7.5,"done":true,"due":"2024-05-16 23:00:00","customer":{"tier":"gold"}}`), note("d", `{}`))
	for filters, want := range map[string]string{
		`{}`: "a b c d", `{"n":5.0}`: "a", `{"n":"5"}`: "b", `{"n":{"in":[5,7.5]}}`: "a c", `{"n":{"gte":5,"lte":7}}`: "a",
		`{"tags":"x"}`: "a b", `{"tags":"x","n":5}`: "a", `{"done":true}`: "c", `{"done":false}`: "", `{"absent":1}`: "",
		`{"due":{"gte":"2024-05-17"}}`: "a b", `{"due":{"lte":"2024-05-16"}}`: "c", `{"id":9007199254740993}`: "a", `{"customer.tier":"gold"}`: "c",
	} {
		finds(filters, want)
	}

	s.Add(raw("e", event.TypeNodeCreated, "node:n:e", `{"id":"e","node_type":"n","properties":{"text":"word"}}`, `{"tags":"z"}`),
		raw("f", event.TypeNodeUpdated, "node:n:e", `{"properties":{"text":"word anew"}}`, `{"n":1}`),
		raw("g", event.TypeMemoryCorrected, "a", `{"key":"text","value":"word mended","supersedes":"a"}`, `{"n":6}`))
	finds(`{"tags":"z","n":1}`, "f")
	finds(`{"tags":"y"}`, "g")
	finds(`{"n":5}`, "")

	request := filtered(t, `{"done":true}`)
	request.Limit = 1
	s.Finds(request, "c")
	c := featuretest.Must(s.Recaller.Context(t.Context(), recall.ContextRequest{Filters: request.Filters}))(t)
	if len(c.Recent) != 1 || !strings.HasPrefix(c.Text, "Memories: 1.\n") {
		t.Errorf("the context is %q", c.Text)
	}

	for _, given := range []string{`null`, `[1]`, `{}`, `{"gt":1}`, `{"in":[]}`, `{"in":"a"}`, `{"in":[{}]}`, `{"gte":"soon"}`, `{"gte":2,"lte":1}`} {
		_, err := s.Recaller.Recall(t.Context(), filtered(t, `{"topic":`+given+`}`))
		featuretest.FailsWith(t, err, fault.ErrInvalid, `filters: "topic"`)
	}
}

func TestAContextHasTheUsersDays(t *testing.T) {
	t.Parallel()
	s := open(t, nil)
	s.Turn("late", "Ada", "word", func(e *event.Event) { e.Timestamp = time.Date(2024, 5, 16, 20, 30, 0, 0, time.UTC) })
	for zone, want := range map[string]string{"": "2024-05-16", "Asia/Kolkata": "2024-05-17"} {
		featuretest.Mentions(t, featuretest.Must(s.Recaller.Context(t.Context(), recall.ContextRequest{TimeZone: zone}))(t).Text, want)
	}
}

func TestANotesDomainFindsItButIsNotItsText(t *testing.T) {
	t.Parallel()
	s := open(t, nil)
	for _, c := range []struct{ eventType, payload, want string }{
		{event.TypeNodeCreated, `{"id":"n","node_type":"note","properties":{"text":"Rotate keys.\nauth","domain":"auth"}}`, "Rotate keys.\nauth"},
		{event.TypeNodeUpdated, `{"properties":{"text":"Rotate keys daily."}}`, "Rotate keys daily."},
		{event.TypeNodeCreated, `{"id":"n","node_type":"note","properties":{"domain":"auth","text":"Rotate."}}`, "Rotate."},
	} {
		s.Add(raw("", c.eventType, "node:note:n", c.payload, `{}`))
		hits := featuretest.Must(s.Recaller.Recall(t.Context(), recall.RecallRequest{Query: "auth"}))(t).Hits
		if len(hits) != 1 || hits[0].Text != c.want || hits[0].Truncated {
			t.Fatalf("got %+v, want %q", hits, c.want)
		}
		if x := featuretest.Must(s.Recaller.Expand(t.Context(), recall.ExpandRequest{ID: hits[0].ID}))(t); x.Text != c.want {
			t.Errorf("expanded to %q, want %q", x.Text, c.want)
		}
	}
}
