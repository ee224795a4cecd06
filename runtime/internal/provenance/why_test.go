package provenance_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/access"
	"github.com/memrt/memrt/runtime/internal/curation"
	"github.com/memrt/memrt/runtime/internal/delivery"
	"github.com/memrt/memrt/runtime/internal/fate"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/featuretest"
	"github.com/memrt/memrt/runtime/internal/forget"
	"github.com/memrt/memrt/runtime/internal/graph"
	"github.com/memrt/memrt/runtime/internal/health"
	"github.com/memrt/memrt/runtime/internal/plugins"
	"github.com/memrt/memrt/runtime/internal/provenance"
	"github.com/memrt/memrt/runtime/internal/reads"
	"github.com/memrt/memrt/runtime/internal/recall"
	"github.com/memrt/memrt/runtime/internal/spooler"
	"github.com/memrt/memrt/runtime/internal/storage"
	"github.com/memrt/memrt/runtime/internal/timeline"
)

type fixture struct {
	*featuretest.Base
	provenance *provenance.Service
	plugins    *plugins.Service
	delivery   *delivery.Service
}

func open(t *testing.T) *fixture {
	s := new(fixture)
	s.Base = featuretest.New(t, storage.Config{}, func(b *featuretest.Base) {
		b.JoinRecall(nil)
		s.plugins = &plugins.Service{Log: b.Log, Engine: b.Engine, Setup: b.Setup, Reads: b.Reads, Eraser: b.Eraser, Background: b.Background}
		curator := &curation.Service{Log: b.Log, Ingest: b.Ingest, Reads: b.Reads}
		s.delivery = &delivery.Service{Log: b.Log, Ingest: b.Ingest, Reads: b.Reads, Curation: curator, Recall: b.Recaller, Vectors: b.Vectors}
		s.provenance = &provenance.Service{
			Log: b.Log, Ingest: b.Ingest, Reads: b.Reads, Recall: b.Recaller, Vectors: b.Vectors, Plugins: s.plugins, Agent: b.Agent, Delivery: s.delivery,
			Spool: &spooler.Service{Directory: b.Log.Directory, Log: b.Log, Agent: b.Agent, Eraser: b.Eraser, Background: b.Background},
		}
	})
	return s
}

// forget erases events by their ids.
func (s *fixture) forget(ids ...string) {
	s.T.Helper()
	forgetting := forget.Service{Log: s.Log, Eraser: s.Eraser, Ingest: s.Ingest, Reads: s.Reads, Agent: s.Agent, Spool: s.provenance.Spool, Background: s.Background}
	featuretest.Must(forgetting.Forget(s.T.Context(), forget.ForgetRequest{IDs: ids}))(s.T)
}

func (s *fixture) decideOn(id, query string) provenance.Decided {
	s.T.Helper()
	return featuretest.Must(s.provenance.Decide(s.T.Context(), provenance.DecideRequest{ID: id, Action: "act on it", Recall: &recall.RecallRequest{Query: query}}))(s.T)
}

func (s *fixture) why(id string) provenance.Provenance {
	s.T.Helper()
	p := featuretest.Must(s.provenance.Why(s.T.Context(), provenance.WhyRequest{ID: id}))(s.T)
	if p.Status != health.OK {
		s.T.Fatalf("why %s: %s", id, p.Reason)
	}
	return p
}

// fates writes each trace as id:state, then >ending, >>latest and its timing.
func fates(traces ...provenance.Trace) string {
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

func inProject(t *testing.T, project string) context.Context {
	return access.WithCaller(t.Context(), access.Caller{Name: project, Projects: []string{project}})
}

func TestWhyShowsThatTheCorrectionCameAfterTheDecision(t *testing.T) {
	t.Parallel()
	s := open(t)
	s.Write("concise", "user:42", event.MemoryObserved{Key: "response_style", Value: "concise"})
	decided := s.decideOn("reply", "response style")
	s.Write("detailed", "user:42", event.MemoryCorrected{Key: "response_style", Value: "detailed", Supersedes: "concise"})

	for range 2 {
		s.Finds(recall.RecallRequest{Query: "response style"}, "detailed")
		s.Finds(recall.RecallRequest{Query: "response style", AsOf: timeline.AsOfOffset(decided.Offset)}, "concise")
		p := s.why("reply")
		if got := fates(p.Memories...); got != "concise:superseded>detailed after_decision" {
			t.Errorf("got %s", got)
		}
		if r := p.Recall; r.Request.Query != "response style" || r.Offset != 1 || !r.Replay.Same || !slices.Equal(r.Replay.Selected, []string{"concise"}) {
			t.Errorf("got %+v, replayed as %+v", r, r.Replay)
		}
		if used := s.why("concise").Decisions; len(used) != 1 || used[0].Decision.ID != "reply" || used[0].Ended != provenance.AfterDecision {
			t.Errorf("got %+v", used)
		}
		s.Restart()
	}
	then := featuretest.Must(s.provenance.Why(t.Context(), provenance.WhyRequest{ID: "reply", AsOf: timeline.AsOfOffset(decided.Offset)}))(t)
	if got := fates(then.Memories...); got != "concise:current" {
		t.Errorf("as of the decision, got %s", got)
	}
}

func TestWhyTellsEveryFateOfAPlainWritersDecision(t *testing.T) {
	t.Parallel()
	s := open(t)
	s.Write("first", "user", event.MemoryObserved{Key: "plan", Value: "free"})
	s.Write("again", "user", event.MemoryObserved{Key: "plan", Value: "free"})
	s.Write("paid", "user", event.MemoryCorrected{Key: "plan", Value: "paid", Supersedes: "again"})
	s.Write("north", "user", event.MemoryObserved{Key: "region", Value: "north"})
	s.Write("south", "user", event.MemoryObserved{Key: "region", Value: "south"})
	s.Say("said", "hello")
	s.Node("kept", map[string]any{"name": "a"})
	s.Node("lost", map[string]any{"name": "b"})
	s.Write("d", "d", event.DecisionRecorded{Action: "upsell", MemoryEventIDs: []string{"first", "north", "said", "kept", "lost", "never", "said"}})
	s.Write("none", "user", event.MemoryRetracted{Key: "plan", Supersedes: "paid"})
	s.Write("unsaid", "chat:said", event.MemoryRetracted{Key: event.TextKey, Supersedes: "said"})
	s.Write("kept2", event.NodeEntity("n", "kept"), event.NodeUpdated{Properties: map[string]any{"name": "c"}})
	s.Write("lost2", event.NodeEntity("n", "lost"), event.NodeUpdated{Properties: map[string]any{"name": "d"}})
	s.Write("lost3", event.NodeEntity("n", "lost"), event.NodeDeleted{})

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

func TestWhyTellsWhatBecameOfADecision(t *testing.T) {
	t.Parallel()
	s := open(t)
	s.Say("said", "act now")
	s.decideOn("kept", "now")
	withdrawn := s.decideOn("withdrawn", "now")
	s.Write("undo", withdrawn.EntityID, event.MemoryRetracted{Key: event.TextKey, Supersedes: "withdrawn"})
	if used := s.why("said").Decisions; len(used) != 2 || used[0].State != fate.StateRetracted || used[1].State != fate.StateCurrent {
		t.Errorf("got %+v", used)
	}
	p := featuretest.Must(s.provenance.Why(t.Context(), provenance.WhyRequest{ID: "withdrawn", Brief: true}))(t)
	if p.Kind != "decision" || fates(p.Subject) != "withdrawn:retracted>undo" || len(p.Memories) > 0 || p.Recall != nil {
		t.Errorf("in brief, got %+v", p)
	}
}

func TestWhyFollowsDerivationThroughACycle(t *testing.T) {
	t.Parallel()
	s := open(t)
	for id, from := range map[string]string{"summary": `"note"`, "note": `"turn",7`, "turn": `"summary"`} {
		s.Add(event.Event{ID: id, Type: "team.note", EntityID: id, Payload: []byte(`{"text":"x"}`), Metadata: []byte(`{"derived_from":[` + from + `]}`)})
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
	s.Say("one", "act now")
	first := s.decideOn("d", "act")
	s.Say("two", "act later")
	if again := s.decideOn("d", "act"); !again.Duplicate || again.Offset != first.Offset || len(again.Recalled.Hits) != 1 || again.Recalled.Hits[0].ID != "one" {
		t.Errorf("got %+v", again)
	}
	for _, other := range []provenance.DecideRequest{
		{ID: "d", Action: "act on it", Recall: &recall.RecallRequest{Query: "now"}},
		{ID: "d", Action: "wait", Recall: &recall.RecallRequest{Query: "act"}},
		{ID: "one", Action: "wait", Recall: &recall.RecallRequest{Query: "act"}},
	} {
		if _, err := s.provenance.Decide(t.Context(), other); !errors.Is(err, fault.ErrConflict) {
			t.Errorf("%+v: got %v", other, err)
		}
	}
}

func TestAReplayWithOtherArmsSaysHowItDiffers(t *testing.T) {
	t.Parallel()
	s := open(t)
	s.Node("gateway", map[string]any{"name": "gateway"})
	s.Node("ledger", map[string]any{"name": "ledger"})
	s.Edge("gateway", "ledger")
	s.decideOn("d", "gateway")
	featuretest.Must(s.plugins.Remove(t.Context(), "graph"))(t)
	if r := s.why("d").Recall.Replay; r.Same || !slices.Equal(r.Missing, []string{"ledger"}) || r.Reason != "the graph arm was ok then and is unavailable now" {
		t.Errorf("got %+v", r)
	}
}

func TestForgettingAMemoryErasesTheQueryAndLeavesTheDecision(t *testing.T) {
	t.Parallel()
	s := open(t)
	s.Say("diet", "I am vegetarian")
	s.decideOn("menu", "vegetarian zqxjquery")
	recorded := func() int {
		return featuretest.Must(s.Events(t.Context(), reads.EventsRequest{Types: []string{"memrt.recall.recorded"}}))(t).Count
	}
	before := recorded()
	s.forget("diet")
	if p := s.why("menu"); fates(p.Memories...) != "diet:forgotten" || !p.Recall.Forgotten || before != 1 || recorded() != 0 {
		t.Errorf("got %s with %+v; %d recalls before and %d after", fates(p.Memories...), p.Recall, before, recorded())
	}
	if p := s.why("diet"); p.Subject.State != fate.StateForgotten || p.DecisionCount != 1 {
		t.Errorf("got %+v", p)
	}
}

func TestARetractionOfANodesEarlierEventEndsItsLatest(t *testing.T) {
	t.Parallel()
	s := open(t)
	s.Node("v1", map[string]any{"name": "gateway"})
	s.Write("v2", event.NodeEntity("n", "v1"), event.NodeUpdated{Properties: map[string]any{"state": "up"}})
	s.Write("wrong", event.NodeEntity("n", "v1"), event.MemoryRetracted{Key: event.TextKey, Supersedes: "v1"})
	if got := fates(s.why("v2").Subject, s.why("wrong").Subject); got != "v2:retracted>wrong, wrong:current" {
		t.Errorf("got %s", got)
	}
}

func TestWhyKeepsToTheCallersProjects(t *testing.T) {
	t.Parallel()
	s := open(t)
	for _, project := range []string{"shop", "bank"} {
		featuretest.Must(s.Graph.Remember(t.Context(), graph.RememberRequest{ID: project, Project: project, Text: "freeze in " + project}))(t)
		featuretest.Must(s.provenance.Decide(t.Context(), provenance.DecideRequest{ID: "wide-" + project, Project: project, Action: "wait", Recall: &recall.RecallRequest{Query: "freeze"}}))(t)
	}
	ctx := inProject(t, "shop")
	own := featuretest.Must(s.provenance.Decide(ctx, provenance.DecideRequest{ID: "own", Action: "wait", Recall: &recall.RecallRequest{Query: "freeze"}}))(t)
	if r := s.why("own").Recall.Replay; !slices.Equal(own.MemoryEventIDs, []string{"shop"}) || !r.Same {
		t.Errorf("selected %q, and the owner replays it as %+v", own.MemoryEventIDs, r)
	}
	featuretest.Must(s.provenance.Decide(t.Context(), provenance.DecideRequest{ID: "both", Project: "shop", Action: "wait", Recall: &recall.RecallRequest{Query: "bank"}}))(t)
	if p := featuretest.Must(s.provenance.Why(ctx, provenance.WhyRequest{ID: "both"}))(t); fates(p.Memories...) != "bank:unknown" || p.Recall.Replay.Status != health.Unavailable {
		t.Errorf("got %s, replayed as %+v", fates(p.Memories...), p.Recall.Replay)
	}
	if p := featuretest.Must(s.provenance.Why(ctx, provenance.WhyRequest{ID: "shop"}))(t); p.DecisionCount != 2 || s.why("shop").DecisionCount != 3 {
		t.Errorf("got %+v", p.Decisions)
	}
	if _, err := s.provenance.Why(ctx, provenance.WhyRequest{ID: "bank"}); !errors.Is(err, fault.ErrNotFound) {
		t.Errorf("another project's memory: got %v", err)
	}
	if _, err := s.provenance.Decide(ctx, provenance.DecideRequest{Action: "peek", MemoryEventIDs: []string{"bank"}}); !errors.Is(err, fault.ErrInvalid) {
		t.Errorf("a decision on another project's memory: got %v", err)
	}
}

func TestWhyNamesWhatFirstHidAnEventAndNeedsNoFactsPlugin(t *testing.T) {
	t.Parallel()
	s, node := open(t), event.NodeEntity("n", "v1")
	s.Node("v1", map[string]any{"name": "gateway"})
	s.Write("v2", node, event.NodeUpdated{Properties: map[string]any{"state": "up"}})
	s.Write("left", node, event.MemoryCorrected{Key: event.TextKey, Value: "down", Supersedes: "v1"})
	s.Write("right", node, event.MemoryCorrected{Key: event.TextKey, Value: "gone", Supersedes: "v1"})
	s.Write("delete", node, event.NodeDeleted{})
	featuretest.Must(s.plugins.Remove(t.Context(), "facts"))(t)
	if got := fates(s.why("v2").Subject, s.why("right").Subject); got != "v2:superseded>left, right:disputed" {
		t.Errorf("got %s", got)
	}
}
