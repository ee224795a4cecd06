package recall_test

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/featuretest"
	"github.com/memrt/memrt/runtime/internal/graph"
	"github.com/memrt/memrt/runtime/internal/health"
	"github.com/memrt/memrt/runtime/internal/ingest"
	"github.com/memrt/memrt/runtime/internal/reads"
	"github.com/memrt/memrt/runtime/internal/recall"
	"github.com/memrt/memrt/runtime/internal/storage"
	"github.com/memrt/memrt/runtime/internal/timeline"
	"github.com/memrt/memrt/runtime/provider"
)

func open(t *testing.T, embedder provider.Embedder) *featuretest.Base {
	return featuretest.New(t, storage.Config{}, func(b *featuretest.Base) { b.JoinRecall(embedder) })
}

func TestEveryWayOfWritingIsFoundBeforeAndAfterARestart(t *testing.T) {
	t.Parallel()
	s := open(t, nil)
	s.Say("message", "人工智能技术发展迅速")
	s.Write("fact", "user:1", event.MemoryObserved{Key: "pet", Value: map[string]any{"kind": "a\naxolotl"}})
	s.Write("decision", "d:1", event.DecisionRecorded{Action: "escalate the ticket"})
	s.Write("run", "run:1", event.RunStarted{Step: "compile"})
	s.Write("tool", "tool:1", event.ToolObserved{Tool: "Read", Input: map[string]any{"path": "src/auth/middleware.ts"}, Output: "rateLimit"})
	s.Node("node", map[string]any{"tags": []any{map[string]any{"deep": "quokka"}}})
	s.Add(event.Event{ID: "own", Type: "team.note", EntityID: "x", Payload: []byte(`{"text":"zeppelin"}`)})
	note := featuretest.Must(s.Graph.Remember(t.Context(), graph.RememberRequest{Text: "marzipan is banned", Domain: "kitchen"}))(t)
	for range 2 {
		for query, id := range map[string]string{
			"人工智能": "message", "axolotl": "fact", "escalated": "decision", "compile": "run", "middleware.ts": "tool", "rate limit": "tool",
			"quokka": "node", "zeppelin": "own", "could somebody please tell me everything there is to know about marzipan": note.ID,
		} {
			s.Finds(recall.RecallRequest{Query: query}, id)
		}
		s.Finds(recall.RecallRequest{Query: "nothing of the kind whatsoever", Types: []string{"agent.message.*"}})
		s.Restart()
	}
}

func TestAnyTextNamesATenantOrAProject(t *testing.T) {
	t.Parallel()
	s := open(t, nil)
	names := []string{"vt-firmware", "0b9d3f0e-6f0a-4c56-9f55-0c3b8a1d2e47", "../../x", "Ünï 租户\n", "A", "a"}
	for _, tenant := range names[:3] {
		for _, project := range names {
			featuretest.Must(s.Graph.Remember(t.Context(), graph.RememberRequest{Tenant: tenant, Project: project, ID: tenant + project, Text: "lantern"}))(t)
		}
	}
	for _, tenant := range names[:3] {
		for _, project := range names {
			s.Finds(recall.RecallRequest{Tenant: tenant, Project: project, Query: "lantern"}, tenant+project)
		}
	}
	s.Finds(recall.RecallRequest{Query: "lantern"})
}

func TestANodeIsFoundByItsMergedPropertiesAtItsLatestEvent(t *testing.T) {
	t.Parallel()
	s := open(t, nil)
	entity := event.NodeEntity("n", "created")
	first := s.Node("created", map[string]any{"name": "gateway", "state": "planned"})
	second := s.Write("updated", entity, event.NodeUpdated{Properties: map[string]any{"state": "shipped"}})
	s.Finds(recall.RecallRequest{Query: "planned"})
	if hits := featuretest.Must(s.Recall(t.Context(), recall.RecallRequest{Query: "gateway"}))(t).Hits; len(hits) != 1 || hits[0].Text != "gateway\nshipped" {
		t.Errorf("got %+v", hits)
	}
	s.Write("deleted", entity, event.NodeDeleted{})
	s.Finds(recall.RecallRequest{Query: "gateway"})
	if direct := featuretest.Must(s.Query(t.Context(), reads.QueryRequest{Plugin: "bm25", Query: "search", Arguments: []byte(`{"query":"gateway"}`)}))(t); strings.Contains(string(direct.Result), "offset") {
		t.Errorf("a direct query gives %s", direct.Result)
	}
	s.Finds(recall.RecallRequest{Query: "gateway", AsOf: timeline.AsOfOffset(second)}, "updated")
	s.Finds(recall.RecallRequest{Query: "planned", AsOf: timeline.AsOfOffset(first)}, "created")
}

func TestScopeAppliesBeforeTheLimit(t *testing.T) {
	t.Parallel()
	s := open(t, nil)
	s.Turn("wanted", "Ada", "a lantern among a great many other words", featuretest.Metadata("project", "small"))
	batch := make([]event.Event, 500)
	for i := range batch {
		batch[i] = featuretest.Must(event.New("chat", event.MessageRecorded{Speaker: "Ada", Text: "lantern"}))(t)
	}
	s.Add(batch...)
	// Its neighbours in the conversation are out of scope too.
	s.Finds(recall.RecallRequest{Query: "lantern", Project: "small"}, "wanted")
}

func TestAnAnswerIsFoundThroughTheTurnThatAskedForIt(t *testing.T) {
	t.Parallel()
	s := open(t, nil)
	s.Turn("question", "Ada", "Which instrument do you play?", featuretest.Metadata("session_id", "1"))
	s.Turn("answer", "Bo", "The clarinet.", featuretest.Metadata("session_id", "1"))
	s.Turn("elsewhere", "Cy", "Good morning.", featuretest.Metadata("session_id", "2"))
	s.Finds(recall.RecallRequest{Query: "instrument"}, "answer", "question")
	for _, hit := range featuretest.Must(s.Recall(t.Context(), recall.RecallRequest{Query: "instrument"}))(t).Hits {
		if sum := hit.Shares["bm25"] + hit.Shares["context"]; math.Abs(sum-hit.Score) > 1e-9 || hit.Source.SessionID != "1" {
			t.Errorf("got %+v", hit)
		}
	}

	// Events that merely share an entity lend each other nothing.
	s.Write("pet", "user:1", event.MemoryObserved{Key: "pet", Value: "axolotl"})
	s.Write("town", "user:1", event.MemoryObserved{Key: "town", Value: "Leeds"})
	s.Finds(recall.RecallRequest{Query: "axolotl"}, "pet")
}

func TestADateInTheQuestionFindsWhatKeywordsAloneRankLow(t *testing.T) {
	t.Parallel()
	s := open(t, nil)
	at := func(when time.Time, text string) event.Event {
		e := featuretest.Must(event.New(event.NewID(), event.MessageRecorded{Speaker: "Ada", Text: text}))(t)
		e.Timestamp = when
		return e
	}
	march, yesterday := at(time.Date(2023, 3, 9, 12, 0, 0, 0, time.UTC), "a deploy went out"), at(time.Now().Add(-24*time.Hour), "a deploy went out")
	march.ID, yesterday.ID = "march", "yesterday"
	batch := []event.Event{march, yesterday}
	for i := range 300 {
		batch = append(batch, at(time.Date(2022, 1, 1, i, 0, 0, 0, time.UTC), "deploy"))
	}
	s.Add(batch...)
	s.Finds(recall.RecallRequest{Query: "the deploy on 9 March 2023", Limit: 1}, "march")
	s.Finds(recall.RecallRequest{Query: "the deploy yesterday", Limit: 1}, "yesterday")
}

func TestTheGraphLeadsToNotesAboutTheSameFile(t *testing.T) {
	t.Parallel()
	s := open(t, nil)
	s.Node("limit", map[string]any{"text": "requests are throttled"})
	s.Node("cookie", map[string]any{"text": "sessions expire"})
	s.Node("file", map[string]any{"path": "middleware.ts"})
	s.Node("lunch", map[string]any{"text": "soup"})
	before := s.Edge("limit", "file")
	s.Edge("cookie", "file")
	s.Finds(recall.RecallRequest{Query: "throttled"}, "limit", "file", "cookie")
	s.Finds(recall.RecallRequest{Query: "throttled", AsOf: timeline.AsOfOffset(before)}, "limit", "file")
	s.Finds(recall.RecallRequest{Query: "throttled", Arms: []string{"bm25"}}, "limit")
	if alone := featuretest.Must(s.Recall(t.Context(), recall.RecallRequest{Query: "throttled", Arms: []string{"graph"}}))(t); len(alone.Hits) != 2 || len(alone.Arms) != 1 {
		t.Errorf("got %+v", alone)
	}
	if related := featuretest.Must(s.Recaller.Expand(t.Context(), recall.ExpandRequest{ID: "limit"}))(t).Related; len(related) != 2 || related[0].ID != "file" {
		t.Errorf("got %+v", related)
	}
	s.Write("gone", event.NodeEntity("n", "file"), event.NodeDeleted{})
	s.Finds(recall.RecallRequest{Query: "throttled"}, "limit")
}

func TestHitsKeepToTheBudget(t *testing.T) {
	t.Parallel()
	s := open(t, nil)
	for i := range 5 {
		s.Say(fmt.Sprint(i), fmt.Sprint(strings.Repeat("lantern light ", 10), i))
	}
	all := featuretest.Must(s.Recall(t.Context(), recall.RecallRequest{Query: "lantern"}))(t)
	each := all.Tokens / 5
	if two := featuretest.Must(s.Recall(t.Context(), recall.RecallRequest{Query: "lantern", MaxTokens: 3*each - 1}))(t); len(two.Hits) != 2 || two.OverBudget != 3 || two.Tokens != 2*each {
		t.Errorf("got %+v", two)
	}
	if part := featuretest.Must(s.Recall(t.Context(), recall.RecallRequest{Query: "lantern", MaxTokens: 6}))(t); len(part.Hits) != 1 || !part.Hits[0].Truncated || part.Tokens > 6 {
		t.Errorf("got %+v", part)
	}
}

func TestALargeEventAndTheSmallOneAfterItAreProjected(t *testing.T) {
	t.Parallel()
	s := open(t, nil)
	var text []byte
	for i := 0; len(text) < 4<<20; i++ {
		text = fmt.Appendf(text, "word%d ", i%5000)
	}
	s.Say("large", string(text)+"needle")
	s.Say("small", "a haystack")
	for query, want := range map[string]string{"needle": "large", "haystack": "small"} {
		hits := featuretest.Must(s.Recall(t.Context(), recall.RecallRequest{Query: query}))(t).Hits
		if len(hits) != 1 || hits[0].ID != want || len(hits[0].Text) > 2000 {
			t.Fatalf("%s: got %d hits", query, len(hits))
		}
		featuretest.Mentions(t, hits[0].Text, query)
	}
}

func TestBroughtVectorsNeedNoModel(t *testing.T) {
	t.Parallel()
	s := open(t, nil)
	bring := func(node, embedding string) (ingest.Appended, error) {
		e := featuretest.Must(event.New(event.VectorEntity(event.NodeEntity("n", node)), event.VectorStored{Text: "about " + node}))(t)
		e.ID, e.Metadata = "vector of "+node, fmt.Appendf(nil, `{"embedding":%s}`, embedding)
		return s.Append(t.Context(), "", e)
	}
	s.Node("east", map[string]any{"name": "East"})
	s.Node("north", map[string]any{"name": "North"})
	featuretest.Must(bring("east", "[1,0]"))(t)
	both := timeline.AsOfOffset(featuretest.Must(bring("north", "[0,1]"))(t).LastOffset)
	for _, bad := range []string{"[]", "[0,0]", `"1,0"`, "null", "[1e99]"} {
		_, err := bring("bad", bad)
		featuretest.FailsWith(t, err, fault.ErrInvalid, "metadata.embedding")
	}
	northerly := []float32{0.3, 1}
	s.Means(recall.RecallRequest{Vector: northerly}, "north", health.OK)
	featuretest.Mentions(t, s.Means(recall.RecallRequest{Vector: []float32{1, 2, 3}}, "", health.Unavailable).Arms["vector"].Reason, "3 dimensions", "2")

	s.Write("gone", event.NodeEntity("n", "north"), event.NodeDeleted{})
	s.Means(recall.RecallRequest{Vector: northerly}, "east", health.OK)
	s.Finds(recall.RecallRequest{Query: "north"})
	s.Write("unvectored", event.VectorEntity(event.NodeEntity("n", "east")), event.VectorDeleted{})
	s.Means(recall.RecallRequest{Vector: northerly}, "", health.OK)
	s.Finds(recall.RecallRequest{Query: "east"}, "east")
	s.Means(recall.RecallRequest{Vector: northerly, AsOf: both}, "north", health.OK)
}

type longestFirst struct{}

func (longestFirst) Rerank(_ context.Context, _ string, texts []string) (scores []float32, _ error) {
	for _, text := range texts {
		scores = append(scores, float32(len(text)-18)*2)
	}
	return scores, nil
}

func TestRerankReordersOrSaysWhyNot(t *testing.T) {
	t.Parallel()
	s := open(t, nil)
	s.Say("short", "lantern oil")
	s.Say("long", "lantern oil tin")
	request := recall.RecallRequest{Query: "lantern", Rerank: true}
	if r := featuretest.Must(s.Recall(t.Context(), request))(t); r.Arms["rerank"].Status != health.Unavailable || r.Hits[0].ID != "short" {
		t.Errorf("got %+v", r)
	}
	s.Recaller.Reranker = longestFirst{}
	s.Finds(request, "long", "short")
}

func TestExpandGivesTheWholeTextAndItsThread(t *testing.T) {
	t.Parallel()
	s := open(t, nil)
	long := strings.Repeat("word ", 1000)
	for i, text := range []string{"one", "two", long, "four"} {
		s.Turn(fmt.Sprint(i), "Ada", text)
	}
	x := featuretest.Must(s.Recaller.Expand(t.Context(), recall.ExpandRequest{ID: "2"}))(t)
	if x.Text != "Ada: "+long || !x.Live || len(x.Before) != 2 || x.Before[0].ID != "0" || len(x.After) != 1 || x.Status != health.OK {
		t.Errorf("got %+v", x)
	}
	_, err := s.Recaller.Expand(t.Context(), recall.ExpandRequest{ID: "2", AsOf: timeline.AsOfOffset(2)})
	featuretest.FailsWith(t, err, fault.ErrNotFound, "as of 2")
}

func TestExpandKeepsToTheProjectOfItsHit(t *testing.T) {
	t.Parallel()
	s := open(t, nil)
	for i := range 9 {
		project := []string{"shop", "blog", ""}[i%3]
		s.Add(featuretest.Placed(t, project, fmt.Sprint(project, i), "chat:1", event.MessageRecorded{Speaker: "Ada", Text: "hello"}))
	}
	for id, want := range map[string]string{"shop3": "shop0 shop6", "5": "2 8"} {
		x := featuretest.Must(s.Recaller.Expand(t.Context(), recall.ExpandRequest{ID: id, Window: 2}))(t)
		var got []string
		for _, hit := range slices.Concat(x.Before, x.After, x.Related) {
			got = append(got, hit.ID)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("around %s are %v", id, got)
		}
	}
}
