package runtime_test

import (
	"context"
	"fmt"
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
)

func TestAHitKeepsWhatIsVouchedForApartFromWhatIsClaimed(t *testing.T) {
	t.Parallel()
	s := open(t)
	e := must(event.New("service", event.MemoryObserved{Key: "state", Value: "deployed"}))(t)
	e.ID, e.Metadata = "tool", []byte(`{"origin":"tool","source":"ci"}`)
	s.append(e)
	e.ID, e.EntityID = "agent", "other"
	must(s.Append(runtime.WithCaller(t.Context(), runtime.Caller{Name: "bot"}), "", e))(t)

	got := map[string]string{}
	for _, hit := range must(s.Recall(t.Context(), runtime.RecallRequest{Query: "deployed"}))(t).Hits {
		got[hit.ID] = fmt.Sprint(hit.Standing, "/", hit.Stamp.Source, "/", hit.Stamp.Writer, "/", hit.Source.Origin, "/", hit.RecordedAt.IsZero())
	}
	if want := map[string]string{"tool": "tool/ci//tool/false", "agent": "agent//bot/tool/false"}; !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestHiddenHitsSayWhatBecameOfThem(t *testing.T) {
	t.Parallel()
	s := open(t)
	s.write("old", "user", event.MemoryObserved{Key: "tea", Value: "green"})
	s.write("new", "user", event.MemoryCorrected{Key: "tea", Value: "black", Supersedes: "old"})
	s.say("said", "tea at five")
	s.write("unsaid", "chat:said", event.MemoryRetracted{Key: event.TextKey, Supersedes: "said"})
	s.node("pot", map[string]any{"name": "tea pot"})
	s.write("pot2", event.NodeEntity("n", "pot"), event.NodeUpdated{Properties: map[string]any{"size": "big"}})
	s.node("cup", map[string]any{"name": "tea cup"})
	s.write("gone", event.NodeEntity("n", "cup"), event.NodeDeleted{})

	got := map[string]runtime.State{}
	for _, hit := range must(s.Recall(t.Context(), runtime.RecallRequest{Query: "tea", IncludeHidden: true}))(t).Hits {
		got[hit.ID] = hit.Hidden
	}
	want := map[string]runtime.State{"old": "superseded", "new": "", "said": "retracted", "pot": "superseded", "pot2": "", "cup": "deleted"}
	if !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	s.finds(runtime.RecallRequest{Query: "tea", NodeType: "n"}, "pot2")
	s.finds(runtime.RecallRequest{Query: "tea", NodeType: "other"})
}

func TestDepthBoundsTheGraphArm(t *testing.T) {
	t.Parallel()
	s := open(t)
	chain := []string{"alpha", "bravo", "charlie", "delta"}
	for i, name := range chain {
		if s.node(name, map[string]any{"name": name}); i > 0 {
			s.edge(chain[i-1], name)
		}
	}
	for depth, found := range []int{3, 2, 3, 4} {
		s.finds(runtime.RecallRequest{Query: "alpha", NodeType: "n", Depth: depth}, chain[:found]...)
	}
}

func TestAnExplanationShowsRanksAndCuts(t *testing.T) {
	t.Parallel()
	s := open(t)
	s.say("best", "otter otter")
	s.say("long", "otter "+strings.Repeat("swims ", 20))
	s.say("last", "otter "+strings.Repeat("dives ", 60))
	x := must(s.Recall(t.Context(), runtime.RecallRequest{Query: "otter", Limit: 2, MaxTokens: 10, Explain: true}))(t).Explanation
	var got []string
	for i, ranked := range x.Fused {
		got = append(got, fmt.Sprint(ranked.ID, ":", ranked.Ranks["bm25"], ":", ranked.Cut, ":", x.Arms["bm25"][i].ID))
	}
	if want := "best:1::best long:2:budget:long last:3:limit:last"; strings.Join(got, " ") != want || x.Candidates != 3 {
		t.Errorf("got %q of %d, want %q", got, x.Candidates, want)
	}
}

// erasing is a reranker that forgets an event, between its ranking and its reading.
type erasing struct {
	store **store
	id    string
}

func (r erasing) Rerank(ctx context.Context, _ string, texts []string) ([]float32, error) {
	_, err := (*r.store).Forget(ctx, runtime.ForgetRequest{IDs: []string{r.id}})
	return make([]float32, len(texts)), err
}

func TestACandidateErasedDuringARecallGivesWayToTheNext(t *testing.T) {
	t.Parallel()
	var s *store
	s = open(t, func(o *runtime.Options) { o.Reranker = erasing{&s, "best"} })
	s.say("best", "otter otter")
	s.say("next", "an otter swims by")
	r := must(s.Recall(t.Context(), runtime.RecallRequest{Query: "otter", Limit: 1, Rerank: true, Explain: true, Wait: time.Minute}))(t)
	if r.Arms["bm25"].Hits != 2 || len(r.Hits) != 1 || r.Hits[0].ID != "next" || len(r.Explanation.Arms["bm25"]) != 1 {
		t.Errorf("got %+v", r)
	}
}
