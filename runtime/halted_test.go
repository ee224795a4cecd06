package runtime_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/featuretest"
)

func TestAHaltedCatalogGivesNothingThatMayHaveEnded(t *testing.T) {
	t.Parallel()
	s := open(t)
	for _, name := range []string{"vector", "decisions", "runs"} {
		must(s.Remove(t.Context(), name))(t)
	}
	must(s.SetLimits(t.Context(), runtime.TenantLimits{Limits: runtime.Limits{PluginMemoryBytes: 16 << 20}}))(t)
	for _, id := range []string{"corrected", "retracted", "kept"} {
		must(s.Remember(t.Context(), runtime.RememberRequest{ID: id, Project: "shop", Text: "The staging database host is " + id + "-alder"}))(t)
	}
	s.Add(featuretest.Placed(t, "shop", "fact", "db", event.MemoryObserved{Key: "staging database host", Value: "fact-alder"}))
	for batch := 0; !s.projection("catalog").Halted; batch++ {
		events := make([]event.Event, 2000)
		for i := range events {
			events[i] = must(event.New(fmt.Sprint(batch, ":", i, strings.Repeat("x", 480)), event.MessageRecorded{Text: "noise"}))(t)
		}
		s.Add(events...)
	}
	must(s.Correct(t.Context(), runtime.CorrectRequest{Supersedes: "corrected", Value: []byte(`"The staging database host is birch"`)}))(t)
	must(s.Correct(t.Context(), runtime.CorrectRequest{Supersedes: "fact", Value: []byte(`"birch"`)}))(t)
	must(s.Retract(t.Context(), runtime.RetractRequest{Supersedes: "retracted"}))(t)

	const question = "What is the staging database host?"
	recalled := must(s.Recall(t.Context(), runtime.RecallRequest{Query: question, Arms: []string{"bm25"}}))(t)
	if arm := recalled.Arms["bm25"]; !arm.Halted || !strings.Contains(arm.Reason, "memrt limits") {
		t.Errorf("the arm is %+v", arm)
	}
	prompted, started := s.session("shop", "s1").deliver(question).Text, s.session("shop", "s2").deliver("").Text
	featuretest.Mentions(t, prompted, "halted", "memrt limits")
	featuretest.Mentions(t, started, "halted", "birch")
	for way, text := range map[string]string{
		"recall": fmt.Sprint(recalled.Hits), "a prompt": prompted, "a start": started,
	} {
		if strings.Count(text, "-alder") != 1 || !strings.Contains(text, "kept-alder") {
			t.Errorf("%s gave %s", way, text)
		}
	}
	if answer := must(s.Query(t.Context(), runtime.QueryRequest{Plugin: "catalog", Query: "allow"}))(t); answer.Status != runtime.Unavailable {
		t.Errorf("a query that lacks a correction is %s: %s", answer.Status, answer.Reason)
	}
}
