package runtime_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
)

func (s *store) decideOn(id, query string) runtime.Decided {
	s.t.Helper()
	return must(s.Decide(s.t.Context(), runtime.DecideRequest{ID: id, Action: "act on it", Recall: &runtime.RecallRequest{Query: query}}))(s.t)
}

func (s *store) why(id string) runtime.Provenance {
	s.t.Helper()
	p := must(s.Why(s.t.Context(), runtime.WhyRequest{ID: id}))(s.t)
	if p.Status != runtime.OK {
		s.t.Fatalf("why %s: %s", id, p.Reason)
	}
	return p
}

// fates writes each trace as id:state, then >ending, >>latest and its timing.
func fates(traces ...runtime.Trace) string {
	var all []string
	for _, trace := range traces {
		text := fmt.Sprint(trace.ID, ":", trace.State)
		if trace.EndedBy != nil {
			text += ">" + trace.EndedBy.ID
		}
		if trace.Latest != nil {
			text += ">>" + trace.Latest.ID
		}
		all = append(all, strings.TrimSpace(text+" "+string(trace.Ended)))
	}
	return strings.Join(all, ", ")
}

func TestWhyShowsThatTheCorrectionCameAfterTheDecision(t *testing.T) {
	t.Parallel()
	s := open(t)
	s.write("concise", "user:42", event.MemoryObserved{Key: "response_style", Value: "concise"})
	decided := s.decideOn("reply", "response style")
	s.write("detailed", "user:42", event.MemoryCorrected{Key: "response_style", Value: "detailed", Supersedes: "concise"})

	for range 2 {
		s.finds(runtime.RecallRequest{Query: "response style"}, "detailed")
		s.finds(runtime.RecallRequest{Query: "response style", AsOf: runtime.AsOfOffset(decided.Offset)}, "concise")
		p := s.why("reply")
		if got := fates(p.Memories...); got != "concise:superseded>detailed after_decision" {
			t.Errorf("got %s", got)
		}
		if r := p.Recall; r.Request.Query != "response style" || r.Offset != 1 || !r.Replay.Same || !slices.Equal(r.Replay.Selected, []string{"concise"}) {
			t.Errorf("got %+v, replayed as %+v", r, r.Replay)
		}
		if used := s.why("concise").Decisions; len(used) != 1 || used[0].Decision.ID != "reply" || used[0].Ended != runtime.AfterDecision {
			t.Errorf("got %+v", used)
		}
		s.restart()
	}
	then := must(s.Why(t.Context(), runtime.WhyRequest{ID: "reply", AsOf: runtime.AsOfOffset(decided.Offset)}))(t)
	if got := fates(then.Memories...); got != "concise:current" {
		t.Errorf("as of the decision, got %s", got)
	}
}

func TestWhyTellsEveryFateOfAPlainWritersDecision(t *testing.T) {
	t.Parallel()
	s := open(t)
	s.write("first", "user", event.MemoryObserved{Key: "plan", Value: "free"})
	s.write("again", "user", event.MemoryObserved{Key: "plan", Value: "free"})
	s.write("paid", "user", event.MemoryCorrected{Key: "plan", Value: "paid", Supersedes: "again"})
	s.write("north", "user", event.MemoryObserved{Key: "region", Value: "north"})
	s.write("south", "user", event.MemoryObserved{Key: "region", Value: "south"})
	s.say("said", "hello")
	s.node("kept", map[string]any{"name": "a"})
	s.node("lost", map[string]any{"name": "b"})
	s.write("d", "d", event.DecisionRecorded{Action: "upsell", MemoryEventIDs: []string{"first", "north", "said", "kept", "lost", "never", "said"}})
	s.write("none", "user", event.MemoryRetracted{Key: "plan", Supersedes: "paid"})
	s.write("unsaid", "chat:said", event.MemoryRetracted{Key: event.TextKey, Supersedes: "said"})
	s.write("kept2", event.NodeEntity("n", "kept"), event.NodeUpdated{Properties: map[string]any{"name": "c"}})
	s.write("lost2", event.NodeEntity("n", "lost"), event.NodeUpdated{Properties: map[string]any{"name": "d"}})
	s.write("lost3", event.NodeEntity("n", "lost"), event.NodeDeleted{})

	p := s.why("d")
	want := "first:superseded>paid>>none before_decision, north:disputed, said:retracted>unsaid after_decision, " +
		"kept:superseded>kept2 after_decision, lost:deleted>lost2>>lost3 after_decision, never:unknown"
	if got := fates(p.Memories...); got != want || p.Recall != nil {
		t.Errorf("got  %s\nwant %s\nrecall %+v", got, want, p.Recall)
	}
	if p := s.why("said"); p.DecisionCount != 1 {
		t.Errorf("a memory that is named twice counts %d decisions", p.DecisionCount)
	}
}

func TestWhyFollowsDerivationThroughACycle(t *testing.T) {
	t.Parallel()
	s := open(t)
	for id, from := range map[string]string{"summary": `"note"`, "note": `"turn",7`, "turn": `"summary"`} {
		s.append(event.Event{ID: id, Type: "team.note", EntityID: id, Payload: []byte(`{"text":"x"}`), Metadata: []byte(`{"derived_from":[` + from + `]}`)})
	}
	var got []string
	for _, source := range s.why("summary").Subject.DerivedFrom {
		got = append(got, source.Event.ID+">"+source.Of)
	}
	if !slices.Equal(got, []string{"note>summary", "turn>note"}) {
		t.Errorf("got %q", got)
	}
}

func TestARetriedDecisionKeepsItsFirstSelection(t *testing.T) {
	t.Parallel()
	s := open(t)
	s.say("one", "act now")
	first := s.decideOn("d", "act")
	s.say("two", "act later")
	if again := s.decideOn("d", "act"); !again.Duplicate || again.Offset != first.Offset || len(again.Recalled.Hits) != 1 || again.Recalled.Hits[0].ID != "one" {
		t.Errorf("got %+v", again)
	}
	for _, other := range []runtime.DecideRequest{
		{ID: "d", Action: "act on it", Recall: &runtime.RecallRequest{Query: "now"}},
		{ID: "d", Action: "wait", Recall: &runtime.RecallRequest{Query: "act"}},
		{ID: "one", Action: "wait", Recall: &runtime.RecallRequest{Query: "act"}},
	} {
		if _, err := s.Decide(t.Context(), other); !errors.Is(err, runtime.ErrConflict) {
			t.Errorf("%+v: got %v", other, err)
		}
	}
}

func TestAReplayWithOtherArmsSaysHowItDiffers(t *testing.T) {
	t.Parallel()
	s := open(t)
	s.node("gateway", map[string]any{"name": "gateway"})
	s.node("ledger", map[string]any{"name": "ledger"})
	s.edge("gateway", "ledger")
	s.decideOn("d", "gateway")
	must(s.Remove(t.Context(), "graph"))(t)
	if r := s.why("d").Recall.Replay; r.Same || !slices.Equal(r.Missing, []string{"ledger"}) || r.Reason != "the graph arm was ok then and is unavailable now" {
		t.Errorf("got %+v", r)
	}
}

func TestForgettingAMemoryErasesTheQueryAndLeavesTheDecision(t *testing.T) {
	t.Parallel()
	s := open(t)
	s.say("diet", "I am vegetarian")
	s.decideOn("menu", "vegetarian zqxjquery")
	recorded := func() int {
		return must(s.Events(t.Context(), runtime.EventsRequest{Types: []string{"memrt.recall.recorded"}}))(t).Count
	}
	before := recorded()
	must(s.Forget(t.Context(), runtime.ForgetRequest{IDs: []string{"diet"}}))(t)
	if p := s.why("menu"); fates(p.Memories...) != "diet:forgotten" || !p.Recall.Forgotten || before != 1 || recorded() != 0 {
		t.Errorf("got %s with %+v; %d recalls before and %d after", fates(p.Memories...), p.Recall, before, recorded())
	}
	if p := s.why("diet"); p.Subject.State != runtime.StateForgotten || p.DecisionCount != 1 {
		t.Errorf("got %+v", p)
	}
}

func TestARetractionOfANodesEarlierEventEndsItsLatest(t *testing.T) {
	t.Parallel()
	s := open(t)
	s.node("v1", map[string]any{"name": "gateway"})
	s.write("v2", event.NodeEntity("n", "v1"), event.NodeUpdated{Properties: map[string]any{"state": "up"}})
	s.write("wrong", event.NodeEntity("n", "v1"), event.MemoryRetracted{Key: event.TextKey, Supersedes: "v1"})
	if got := fates(s.why("v2").Subject, s.why("wrong").Subject); got != "v2:retracted>wrong, wrong:current" {
		t.Errorf("got %s", got)
	}
}

func TestWhyNamesWhatFirstHidAnEventAndNeedsNoFactsPlugin(t *testing.T) {
	t.Parallel()
	s, node := open(t), event.NodeEntity("n", "v1")
	s.node("v1", map[string]any{"name": "gateway"})
	s.write("v2", node, event.NodeUpdated{Properties: map[string]any{"state": "up"}})
	s.write("left", node, event.MemoryCorrected{Key: event.TextKey, Value: "down", Supersedes: "v1"})
	s.write("right", node, event.MemoryCorrected{Key: event.TextKey, Value: "gone", Supersedes: "v1"})
	s.write("delete", node, event.NodeDeleted{})
	must(s.Remove(t.Context(), "facts"))(t)
	if got := fates(s.why("v2").Subject, s.why("right").Subject); got != "v2:superseded>left, right:disputed" {
		t.Errorf("got %s", got)
	}
}
