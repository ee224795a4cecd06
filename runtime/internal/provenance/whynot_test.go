package provenance_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/delivery"
	"github.com/memrt/memrt/runtime/internal/featuretest"
	"github.com/memrt/memrt/runtime/internal/graph"
	"github.com/memrt/memrt/runtime/internal/provenance"
	"github.com/memrt/memrt/runtime/internal/recall"
	"github.com/memrt/memrt/runtime/internal/timeline"
)

// lostAt holds a diagnosis to its reason, and to words of its detail or remedy.
func (s *fixture) lostAt(want provenance.Absence, expect string, request recall.RecallRequest, words ...string) provenance.Diagnosis {
	s.T.Helper()
	d := featuretest.Must(s.provenance.WhyNot(s.T.Context(), provenance.WhyNotRequest{RecallRequest: request, Expect: expect}))(s.T)
	if d.Reason != want || d.Remedy == "" {
		s.T.Errorf("%q in %q: got %s (%s), want %s", expect, request.Query, d.Reason, d.Detail, want)
	}
	featuretest.Mentions(s.T, d.Detail+" "+d.Remedy, words...)
	return d
}

func TestWhyNotFollowsAMemoryThroughTheLog(t *testing.T) {
	t.Parallel()
	s := open(t)
	otter := recall.RecallRequest{Query: "otter"}
	s.lostAt("never_captured", "an otter", otter)

	first := s.Say("seen", "An  Otter swims")
	s.lostAt("delivered", "seen", otter, "rank 1")
	s.lostAt("no_match", "seen", recall.RecallRequest{Query: "heron"}, "embedder")

	s.Turn("far", "Bo", "an otter sleeps", featuretest.Metadata("project", "zoo"))
	if d := s.lostAt("out_of_scope", "far", recall.RecallRequest{Query: "otter", Project: "farm", Types: []string{"agent.*"}, Since: time.Now().Add(time.Hour)}); !slices.Equal(d.Filters, []string{"project", "since"}) {
		t.Errorf("got %q", d.Filters)
	}
	s.lostAt("out_of_scope", "otter sleeps", recall.RecallRequest{Query: "otter", AsOf: timeline.AsOfOffset(first)}, "as of offset 1")

	s.Write("unseen", "chat:seen", event.MemoryRetracted{Key: event.TextKey, Supersedes: "seen"})
	s.lostAt("superseded", "seen", otter, `retracted by "unseen"`, "as of offset 2")
	s.lostAt("delivered", "seen", recall.RecallRequest{Query: "otter", AsOf: timeline.AsOfOffset(2)})
	s.lostAt("delivered", "seen", recall.RecallRequest{Query: "otter", IncludeHidden: true})
	if d := s.lostAt("delivered", "AN OTTER", otter); d.Matches != 2 || d.Memory.ID != "far" {
		t.Errorf("of %d matches, got %+v", d.Matches, d.Memory)
	}

	s.Add(event.Event{ID: "mute", Type: "team.note", EntityID: "x", Payload: []byte(`{"body":"the otter bites"}`)})
	s.lostAt("not_indexed", "otter bites", otter, "payload.text")

	s.forget("far")
	s.lostAt("forgotten", "far", otter)

	s.Say("late", "otter")
	featuretest.Must(s.plugins.Remove(t.Context(), "bm25"))(t)
	s.lostAt("not_indexed", "late", otter, "bm25 cannot answer")
	featuretest.Must(s.plugins.Remove(t.Context(), "catalog"))(t)
	s.lostAt("not_indexed", "late", otter, "catalog")
}

func TestWhyNotNamesRelevanceAndCopies(t *testing.T) {
	t.Parallel()
	s := open(t)
	s.Say("first", "the otter swims upstream")
	s.Say("copy", "the otter swims upstream")
	s.lostAt("delivered", "first", recall.RecallRequest{Query: "otter"}, "same text")
	request := recall.RecallRequest{Query: "otter habitat and diet", MinRelevance: new(0.9)}
	d := s.lostAt("below_relevance", "copy", request)
	featuretest.Must(fmt.Sscanf(strings.TrimSuffix(d.Remedy, "."), "Use more of its words, or lower `min_relevance` to %f", request.MinRelevance))(t)
	s.lostAt("delivered", "copy", request)
}

func TestTheRemediesForLimitAndBudgetWork(t *testing.T) {
	t.Parallel()
	s := open(t)
	s.Say("best", "otter otter")
	s.Say("long", "otter "+strings.Repeat("swims ", 20))
	s.Say("last", "otter "+strings.Repeat("dives ", 60))
	if d := s.lostAt("below_limit", "last", recall.RecallRequest{Query: "otter", Limit: 2}, "Raise `limit` to 3"); d.Arms["bm25"].Rank != 3 {
		t.Errorf("got %+v", d.Arms)
	}
	var needed int
	d := s.lostAt("over_budget", "last", recall.RecallRequest{Query: "otter", Limit: 3, MaxTokens: 10})
	featuretest.Must(fmt.Sscanf(d.Remedy, "Raise `max_tokens` to %d", &needed))(t)
	s.lostAt("over_budget", "last", recall.RecallRequest{Query: "otter", Limit: 3, MaxTokens: needed - 1})
	s.lostAt("delivered", "last", recall.RecallRequest{Query: "otter", Limit: 3, MaxTokens: needed})

	var crowd []event.Event
	for i := range 120 {
		crowd = append(crowd, featuretest.Must(event.New(fmt.Sprint(i), event.MessageRecorded{Speaker: "Bo", Text: fmt.Sprint("otter ", i)}))(t))
	}
	s.Add(crowd...)
	if arm := s.lostAt("below_limit", "last", recall.RecallRequest{Query: "otter"}, "at least 100").Arms["bm25"]; arm.Rank != 0 || arm.Score == 0 {
		t.Errorf("past the arm's list, got %+v", arm)
	}
}

func TestWhyNotTellsNothingOfOtherProjects(t *testing.T) {
	t.Parallel()
	s := open(t)
	for _, id := range []string{"secret", "erased"} {
		featuretest.Must(s.Graph.Remember(t.Context(), graph.RememberRequest{ID: id, Project: "bank", Text: "vault code"}))(t)
	}
	featuretest.Must(s.Graph.Remember(t.Context(), graph.RememberRequest{ID: "own", Project: "shop", Text: "vault of shoes"}))(t)
	s.forget("erased")
	ask := func(expect string) string {
		request := provenance.WhyNotRequest{RecallRequest: recall.RecallRequest{Query: "vault"}, Expect: expect}
		return string(featuretest.Must(json.Marshal(featuretest.Must(s.provenance.WhyNot(inProject(t, "shop"), request))(t)))(t))
	}
	nothing := ask("no such thing")
	featuretest.Mentions(t, nothing, `"never_captured"`, `"candidates":1`)
	featuretest.Mentions(t, ask("own"), `"delivered"`)
	for _, expect := range []string{"secret", "erased", "vault code"} {
		if got := ask(expect); got != nothing {
			t.Errorf("%q differs from what never was:\n%s\n%s", expect, got, nothing)
		}
	}
}

func TestWhyNotReadsWhatASessionWasGiven(t *testing.T) {
	t.Parallel()
	s := open(t)
	featuretest.Must(s.Graph.Remember(t.Context(), graph.RememberRequest{Project: "shop", ID: "window", Text: "The deploy window is Tuesday"}))(t)
	for _, session := range []struct {
		id, prompt string
		maxTokens  int
		want       provenance.Absence
	}{
		{"roomy", "deploy window", 2000, "delivered"},
		{"tight", "deploy window", 5, "over_budget"},
		{"elsewhere", "rename the invoice column", 2000, "no_match"},
	} {
		featuretest.Must(s.delivery.Deliver(t.Context(), delivery.DeliverRequest{Project: "shop", Session: session.id, Prompt: session.prompt, MaxTokens: session.maxTokens, Wait: time.Minute}))(t)
		d := featuretest.Must(s.provenance.WhyNot(t.Context(), provenance.WhyNotRequest{RecallRequest: recall.RecallRequest{Query: "deploy"}, Expect: "window", DeliveredTo: session.id}))(t)
		if d.Reason != session.want || (d.Delivery == nil) != (session.want == "no_match") {
			t.Errorf("%s: got %s (%s) with %+v", session.id, d.Reason, d.Detail, d.Delivery)
		}
	}
	if last := s.lostAt("delivered", "window", recall.RecallRequest{Query: "deploy"}).Delivery; last.SessionID != "tight" || !last.Cut || last.MaxTokens != 5 {
		t.Errorf("the last delivery is %+v", last)
	}
}

func TestWhyNotTakesACallsTwoEventsAsOne(t *testing.T) {
	t.Parallel()
	s := open(t)
	a := s.Session("shop", "s1")
	a.Report(a.Run("call", "make zeppelin", "built"))
	zeppelin := recall.RecallRequest{Query: "zeppelin"}
	if d := s.lostAt("delivered", "call#raw", zeppelin); d.Memory.ID != "call" {
		t.Errorf("got %+v", d.Memory)
	}
	s.Write("wrong", "session:s1", event.MemoryRetracted{Key: event.TextKey, Supersedes: "call"})
	s.lostAt("superseded", "call#raw", zeppelin, "retracted")
}
