package recall_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/access"
	"github.com/memrt/memrt/runtime/internal/fate"
	"github.com/memrt/memrt/runtime/internal/featuretest"
	"github.com/memrt/memrt/runtime/internal/recall"
)

func TestAHitKeepsWhatIsVouchedForApartFromWhatIsClaimed(t *testing.T) {
	t.Parallel()
	s := open(t, nil)
	e := featuretest.Must(event.New("service", event.MemoryObserved{Key: "state", Value: "deployed"}))(t)
	e.ID, e.Metadata = "tool", []byte(`{"origin":"tool","source":"ci"}`)
	s.Add(e)
	e.ID, e.EntityID = "agent", "other"
	featuretest.Must(s.Append(access.WithCaller(t.Context(), access.Caller{Name: "bot"}), "", e))(t)

	got := map[string]string{}
	for _, hit := range featuretest.Must(s.Recall(t.Context(), recall.RecallRequest{Query: "deployed"}))(t).Hits {
		got[hit.ID] = fmt.Sprint(hit.Standing, "/", hit.Stamp.Source, "/", hit.Stamp.Writer, "/", hit.Source.Origin, "/", hit.RecordedAt.IsZero())
	}
	if want := map[string]string{"tool": "tool/ci//tool/false", "agent": "agent//bot/tool/false"}; !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestHiddenHitsSayWhatBecameOfThem(t *testing.T) {
	t.Parallel()
	s := open(t, nil)
	s.Write("old", "user", event.MemoryObserved{Key: "tea", Value: "green"})
	s.Write("new", "user", event.MemoryCorrected{Key: "tea", Value: "black", Supersedes: "old"})
	s.Say("said", "tea at five")
	s.Write("unsaid", "chat:said", event.MemoryRetracted{Key: event.TextKey, Supersedes: "said"})
	s.Node("pot", map[string]any{"name": "tea pot"})
	s.Write("pot2", event.NodeEntity("n", "pot"), event.NodeUpdated{Properties: map[string]any{"size": "big"}})
	s.Node("cup", map[string]any{"name": "tea cup"})
	s.Write("gone", event.NodeEntity("n", "cup"), event.NodeDeleted{})

	got := map[string]fate.State{}
	for _, hit := range featuretest.Must(s.Recall(t.Context(), recall.RecallRequest{Query: "tea", IncludeHidden: true}))(t).Hits {
		got[hit.ID] = hit.Hidden
	}
	want := map[string]fate.State{"old": "superseded", "new": "", "said": "retracted", "pot": "superseded", "pot2": "", "cup": "deleted"}
	if !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	s.Finds(recall.RecallRequest{Query: "tea", NodeType: "n"}, "pot2")
	s.Finds(recall.RecallRequest{Query: "tea", NodeType: "other"})
}

func TestDepthBoundsTheGraphArm(t *testing.T) {
	t.Parallel()
	s := open(t, nil)
	chain := []string{"alpha", "bravo", "charlie", "delta"}
	for i, name := range chain {
		s.Node(name, map[string]any{"name": name})
		if i > 0 {
			s.Edge(chain[i-1], name)
		}
	}
	for depth, found := range []int{3, 2, 3, 4} {
		s.Finds(recall.RecallRequest{Query: "alpha", NodeType: "n", Depth: depth}, chain[:found]...)
	}
}

func TestAnExplanationShowsRanksAndCuts(t *testing.T) {
	t.Parallel()
	s := open(t, nil)
	s.Say("best", "otter otter")
	s.Say("long", "otter "+strings.Repeat("swims ", 20))
	s.Say("last", "otter "+strings.Repeat("dives ", 60))
	x := featuretest.Must(s.Recall(t.Context(), recall.RecallRequest{Query: "otter", Limit: 2, MaxTokens: 10, Explain: true}))(t).Explanation
	var got []string
	for i, ranked := range x.Fused {
		got = append(got, fmt.Sprint(ranked.ID, ":", ranked.Ranks["bm25"], ":", ranked.Cut, ":", x.Arms["bm25"][i].ID))
	}
	if want := "best:1::best long:2:budget:long last:3:limit:last"; strings.Join(got, " ") != want || x.Candidates != 3 {
		t.Errorf("got %q of %d, want %q", got, x.Candidates, want)
	}
}

func TestAnExplanationListsTheIrrelevantBehindManyHits(t *testing.T) {
	t.Parallel()
	s := open(t, nil)
	for i := range 25 {
		s.Say(fmt.Sprint("hit", i), fmt.Sprint("river otter holt ", i))
	}
	s.Say("faint", "a river of traffic")
	x := featuretest.Must(s.Recall(t.Context(), recall.RecallRequest{Query: "river otter holt", Limit: 1, Explain: true}))(t).Explanation
	if len(x.Fused) != 21 || x.Irrelevant != 1 || len(x.LeftOut) != 1 {
		t.Fatalf("got %d ranked, and %d irrelevant: %+v", len(x.Fused), x.Irrelevant, x.LeftOut)
	}
	if got := x.LeftOut[0]; got.ID != "faint" || got.Rank != 26 || got.Cut != recall.CutByRelevance || got.Relevance >= x.MinRelevance || len(got.Features) == 0 {
		t.Errorf("got %+v", got)
	}
}
