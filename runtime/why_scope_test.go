package runtime_test

import (
	"context"
	"errors"
	"slices"
	"testing"

	"github.com/memrt/memrt/runtime"
)

func inProject(t *testing.T, project string) context.Context {
	return runtime.WithCaller(t.Context(), runtime.Caller{Name: project, Projects: []string{project}})
}

func TestWhyKeepsToTheCallersProjects(t *testing.T) {
	t.Parallel()
	s := open(t)
	for _, project := range []string{"shop", "bank"} {
		must(s.Remember(t.Context(), runtime.RememberRequest{ID: project, Project: project, Text: "freeze in " + project}))(t)
		must(s.Decide(t.Context(), runtime.DecideRequest{ID: "wide-" + project, Project: project, Action: "wait", Recall: &runtime.RecallRequest{Query: "freeze"}}))(t)
	}
	ctx := inProject(t, "shop")
	own := must(s.Decide(ctx, runtime.DecideRequest{ID: "own", Action: "wait", Recall: &runtime.RecallRequest{Query: "freeze"}}))(t)
	if r := s.why("own").Recall.Replay; !slices.Equal(own.MemoryEventIDs, []string{"shop"}) || !r.Same {
		t.Errorf("selected %q, and the owner replays it as %+v", own.MemoryEventIDs, r)
	}
	must(s.Decide(t.Context(), runtime.DecideRequest{ID: "both", Project: "shop", Action: "wait", Recall: &runtime.RecallRequest{Query: "bank"}}))(t)
	if p := must(s.Why(ctx, runtime.WhyRequest{ID: "both"}))(t); fates(p.Memories...) != "bank:unknown" || p.Recall.Replay.Status != runtime.Unavailable {
		t.Errorf("got %s, replayed as %+v", fates(p.Memories...), p.Recall.Replay)
	}
	if p := must(s.Why(ctx, runtime.WhyRequest{ID: "shop"}))(t); p.DecisionCount != 2 || s.why("shop").DecisionCount != 3 {
		t.Errorf("got %+v", p.Decisions)
	}
	if _, err := s.Why(ctx, runtime.WhyRequest{ID: "bank"}); !errors.Is(err, runtime.ErrNotFound) {
		t.Errorf("another project's memory: got %v", err)
	}
	if _, err := s.Decide(ctx, runtime.DecideRequest{Action: "peek", MemoryEventIDs: []string{"bank"}}); !errors.Is(err, runtime.ErrInvalid) {
		t.Errorf("a decision on another project's memory: got %v", err)
	}
}
