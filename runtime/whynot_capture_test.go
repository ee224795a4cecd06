package runtime_test

import (
	"sync/atomic"
	"testing"
	"time"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
)

func TestWhyNotReadsWhatASessionWasGiven(t *testing.T) {
	t.Parallel()
	s := open(t)
	must(s.Remember(t.Context(), runtime.RememberRequest{Project: "shop", ID: "window", Text: "The deploy window is Tuesday"}))(t)
	for _, session := range []struct {
		id, prompt string
		maxTokens  int
		want       runtime.Absence
	}{
		{"roomy", "deploy window", 2000, "delivered"},
		{"tight", "deploy window", 5, "over_budget"},
		{"elsewhere", "rename the invoice column", 2000, "no_match"},
	} {
		must(s.Deliver(t.Context(), runtime.DeliverRequest{Project: "shop", Session: session.id, Prompt: session.prompt, MaxTokens: session.maxTokens, Wait: time.Minute}))(t)
		d := must(s.WhyNot(t.Context(), runtime.WhyNotRequest{RecallRequest: runtime.RecallRequest{Query: "deploy"}, Expect: "window", DeliveredTo: session.id}))(t)
		if d.Reason != session.want || (d.Delivery == nil) != (session.want == "no_match") {
			t.Errorf("%s: got %s (%s) with %+v", session.id, d.Reason, d.Detail, d.Delivery)
		}
	}
	if last := s.lostAt("delivered", "window", runtime.RecallRequest{Query: "deploy"}).Delivery; last.SessionID != "tight" || !last.Cut || last.MaxTokens != 5 {
		t.Errorf("the last delivery is %+v", last)
	}
}

func TestWhyNotTellsOfASummaryThatIsNotEnriched(t *testing.T) {
	t.Parallel()
	var up atomic.Bool
	a := agentSession{open(t, chatServer(t, up.Load)), "shop", "s1"}
	a.addRateLimiting()
	a.sync()
	throttled := runtime.RecallRequest{Query: "throttled", Arms: []string{"bm25"}, NodeType: "session"}
	a.lostAt("not_enriched", a.summary().ID, throttled, "the summariser failed")
	up.Store(true)
	a.sync()
	a.lostAt("delivered", a.summary().ID, throttled)
}

func TestWhyNotTakesACallsTwoEventsAsOne(t *testing.T) {
	t.Parallel()
	a := agentSession{open(t), "shop", "s1"}
	a.report(a.run("call", "make zeppelin", "built"))
	zeppelin := runtime.RecallRequest{Query: "zeppelin"}
	if d := a.lostAt("delivered", "call#raw", zeppelin); d.Memory.ID != "call" {
		t.Errorf("got %+v", d.Memory)
	}
	a.write("wrong", "session:s1", event.MemoryRetracted{Key: event.TextKey, Supersedes: "call"})
	a.lostAt("superseded", "call#raw", zeppelin, "retracted")
}
