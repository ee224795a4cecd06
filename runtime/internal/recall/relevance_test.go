package recall_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/featuretest"
	"github.com/memrt/memrt/runtime/internal/graph"
	"github.com/memrt/memrt/runtime/internal/recall"
)

func remember(s *featuretest.Base, id, text string) {
	featuretest.Must(s.Graph.Remember(s.T.Context(), graph.RememberRequest{ID: id, Text: text}))(s.T)
}

func at(when time.Time) func(*event.Event) {
	return func(e *event.Event) { e.Timestamp = when }
}

func TestOneSharedWordIsDoubtfulAmongFewAndChanceAmongMany(t *testing.T) {
	t.Parallel()
	s := open(t, nil)
	remember(s, "lock", "The bicycle lock is in the shed")
	request := recall.RecallRequest{Query: "which database lock blocks the nightly migration?"}
	if hits := featuretest.Must(s.Recall(t.Context(), request))(t).Hits; len(hits) != 1 || hits[0].Relevance >= 0.5 {
		t.Errorf("among few: %+v", hits)
	}
	var batch []event.Event
	for i := range 300 {
		batch = append(batch, event.Event{Type: "note", EntityID: "n", Payload: fmt.Appendf(nil, `{"text":"parcel %d arrived"}`, i)})
	}
	s.Add(batch...)
	if r := featuretest.Must(s.Recall(t.Context(), request))(t); len(r.Hits) != 0 || r.BelowRelevance != 1 {
		t.Errorf("among many: %+v", r)
	}
	if c := featuretest.Must(s.Recaller.Context(t.Context(), recall.ContextRequest{Query: request.Query}))(t); len(c.Nodes) != 0 || c.BelowRelevance != 1 {
		t.Errorf("the context is %+v", c)
	}
	if hits := featuretest.Must(s.Recall(t.Context(), recall.RecallRequest{Query: "bicycle locks"}))(t).Hits; len(hits) != 1 || hits[0].Relevance < 0.8 {
		t.Errorf("with every word: %+v", hits)
	}
	request.MinRelevance = new(0.0)
	s.Finds(request, "lock")
	request.MinRelevance = new(1.5)
	_, err := s.Recall(t.Context(), request)
	featuretest.FailsWith(t, err, fault.ErrInvalid, "min_relevance")
}

func TestCopiesTakeOnePlace(t *testing.T) {
	t.Parallel()
	for _, copies := range []int{12, 700} {
		s := open(t, nil)
		remember(s, "rota", "The deploy rota is kept in the wiki, under operations")
		remember(s, "undo", "A bad deploy is undone with the rollback script, by anyone")
		batch := make([]event.Event, copies)
		for i := range batch {
			batch[i] = event.Event{ID: fmt.Sprint(i), Type: "note", EntityID: fmt.Sprint(i), Payload: []byte(`{"text":"Deploy at noon"}`)}
		}
		s.Add(batch...)
		hits := featuretest.Must(s.Recall(t.Context(), recall.RecallRequest{Query: "deploy"}))(t).Hits
		if len(hits) != 3 || hits[0].ID != fmt.Sprint(copies-1) || len(hits[0].Copies) != copies-1 {
			t.Errorf("with %d copies: %+v", copies, hits)
		}
	}
	s := open(t, nil)
	s.Write("ana", "user:ana", event.MemoryObserved{Key: "plan", Value: "gold"})
	s.Write("bo", "user:bo", event.MemoryObserved{Key: "plan", Value: "gold"})
	s.Finds(recall.RecallRequest{Query: "plan"}, "bo", "ana")
}

func TestYesterdayIsTheUsersAndOutweighsWording(t *testing.T) {
	t.Parallel()
	s := open(t, nil)
	zone := featuretest.Must(time.LoadLocation("Pacific/Kiritimati"))(t)
	year, month, day := time.Now().In(zone).Date()
	midnight := time.Date(year, month, day, 0, 0, 0, 0, zone)
	s.Turn("before", "Ada", "I worked on the invoice layout", at(midnight.Add(-25*time.Hour)))
	s.Turn("yesterday", "Ada", "Patched the login crash", at(midnight.Add(-time.Minute)))
	s.Turn("today", "Ada", "I work on the checkout crash, and work is slow", at(midnight))
	for _, query := range []string{"what did I work on yesterday?", "which crash did I have yesterday?"} {
		if hits := s.Hits(recall.RecallRequest{Query: query, TimeZone: zone.String()}); len(hits) == 0 || hits[0] != "yesterday" {
			t.Errorf("%q finds %q", query, hits)
		}
	}
}

func TestAChangedValueComesFirstAndBothHaveTheOthersDate(t *testing.T) {
	t.Parallel()
	s := open(t, nil)
	march, september := time.Date(2024, 3, 10, 12, 0, 0, 0, time.UTC), time.Date(2024, 9, 10, 12, 0, 0, 0, time.UTC)
	s.Turn("old", "Ada", "Our builds run on Jenkins.", at(march))
	s.Turn("new", "Ada", "We dropped Jenkins for Buildkite.", at(september))
	s.Turn("asked", "Ada", "Where do our builds run?", at(september.Add(time.Hour)))
	hits := featuretest.Must(s.Recall(t.Context(), recall.RecallRequest{Query: "Where do our builds run?"}))(t).Hits
	if len(hits) != 3 || hits[0].Replaces != "old" || !hits[0].ReplacesFrom.Equal(march) || hits[1].OutdatedBy != "new" || !hits[1].OutdatedAt.Equal(september) {
		t.Fatalf("got %+v", hits)
	}
	for _, query := range []string{"Where did our builds run in May 2024?", "Where did our builds run before?"} {
		if hits := s.Hits(recall.RecallRequest{Query: query}); hits[0] != "old" || !slices.Contains(hits, "new") {
			t.Errorf("%q finds %q", query, hits)
		}
	}
	s.Turn("newest", "Ada", "We replaced Buildkite with Drone.", at(september.AddDate(0, 1, 0)))
	s.Finds(recall.RecallRequest{Query: "Where do our builds run?", Limit: 3}, "newest", "new", "old")
}

func TestAContextDatesBothSidesOfAChange(t *testing.T) {
	t.Parallel()
	s := open(t, nil)
	remember(s, "old", "The cache holds 200 entries")
	remember(s, "new", "Raised the cache to 900 entries")
	text := featuretest.Must(s.Recaller.Context(t.Context(), recall.ContextRequest{Query: "how many entries does the cache hold?"}))(t).Text
	featuretest.Mentions(t, text, "seems outdated by a memory of 20", "seems to replace a memory of 20")
}

func TestTheUsersTurnComesFirstUnlessTheAssistantsIsAskedFor(t *testing.T) {
	t.Parallel()
	s := open(t, nil)
	s.Turn("user", "user", "I need a tent for the trip, under two kilos.")
	s.Turn("assistant", "assistant", "For that trip I recommend the Ridge tent.")
	s.Finds(recall.RecallRequest{Query: "tent for the trip"}, "user", "assistant")
	s.Finds(recall.RecallRequest{Query: "Which tent did you recommend?", Limit: 1}, "assistant")
}
