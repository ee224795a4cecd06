package runtime_test

import (
	"fmt"
	"slices"
	"testing"

	"context"
	"time"

	"github.com/memrt/memrt/internal/plugintest"
	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/internal/featuretest"
)

func TestACustomArmJoinsAndCannotBreakScopeOrRecall(t *testing.T) {
	t.Parallel()
	s := open(t)
	s.Turn("public", "Ada", "plain words", featuretest.Metadata("project", "p"))
	s.Say("private", "other words")
	must(s.Install(t.Context(), runtime.InstallRequest{Module: plugintest.Build(t, "testdata/arm", "")}))(t)
	recalled := must(s.Recall(t.Context(), runtime.RecallRequest{Query: "unmatched", Project: "p"}))(t)
	if len(recalled.Hits) != 1 || recalled.Hits[0].ID != "public" || recalled.Hits[0].Shares["everything"] == 0 {
		t.Errorf("got %+v", recalled)
	}
	recalled = must(s.Recall(t.Context(), runtime.RecallRequest{Query: "panic words"}))(t)
	if arm := recalled.Arms["everything"]; arm.Status != runtime.Unavailable || len(recalled.Hits) != 2 {
		t.Errorf("got %+v", recalled)
	}
	_, err := s.Recall(t.Context(), runtime.RecallRequest{Query: "x", Arms: []string{"bm52"}})
	featuretest.FailsWith(t, err, runtime.ErrInvalid, "bm25, everything, graph, vector")
}

func TestEvaluateScoresEachArm(t *testing.T) {
	t.Parallel()
	s := open(t, embedder(featuretest.NewModel("a", 16)))
	s.Say("cat", "the cat sleeps")
	s.Say("boat", "the boat leaks")
	e := must(s.Evaluate(t.Context(), runtime.EvalRequest{Cutoffs: []int{1}, Questions: []runtime.LabelledQuestion{
		{Query: "boat", Evidence: []string{"boat", "never stored"}},
		{Query: "kitten", Evidence: []string{"cat"}},
	}}))(t)
	var got []string
	for _, score := range e.Scores {
		got = append(got, fmt.Sprint(score.Name, score.Recall, score.MRR))
	}
	if want := "[bm25[0.25] 0.5 graph[0] 0 vector[0.75] 1 fused[0.75] 1]"; fmt.Sprint(got) != want || len(e.Unknown) != 1 {
		t.Errorf("got %v and %v, want %v", got, e.Unknown, want)
	}
	perfect := must(s.Evaluate(t.Context(), runtime.EvalRequest{Questions: slices.Repeat([]runtime.LabelledQuestion{{Query: "boat", Evidence: []string{"boat"}}}, 10)}))(t)
	if got := perfect.Scores[0]; got.Recall[0] != 1 || got.MRR != 1 {
		t.Errorf("got %+v", got)
	}
	_, err := s.Evaluate(t.Context(), runtime.EvalRequest{Tenant: "other", Questions: []runtime.LabelledQuestion{{Query: "boat", Evidence: []string{"boat"}}}})
	featuretest.FailsWith(t, err, runtime.ErrNotFound, "none of the evidence")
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
	s.Say("best", "otter otter")
	s.Say("next", "an otter swims by")
	r := must(s.Recall(t.Context(), runtime.RecallRequest{Query: "otter", Limit: 1, Rerank: true, Explain: true, Wait: time.Minute}))(t)
	if r.Arms["bm25"].Hits != 2 || len(r.Hits) != 1 || r.Hits[0].ID != "next" || len(r.Explanation.Arms["bm25"]) != 1 {
		t.Errorf("got %+v", r)
	}
}
