package forget_test

import (
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/memrt/memrt/internal/spool"
	"github.com/memrt/memrt/runtime/capture"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/eraser"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/featuretest"
	"github.com/memrt/memrt/runtime/internal/forget"
	"github.com/memrt/memrt/runtime/internal/reads"
	"github.com/memrt/memrt/runtime/internal/recall"
	"github.com/memrt/memrt/runtime/internal/spooler"
	"github.com/memrt/memrt/runtime/internal/storage"
	"github.com/memrt/memrt/runtime/internal/trust"
)

type fixture struct {
	*featuretest.Base
	service *forget.Service
}

func open(t *testing.T) *fixture {
	s := new(fixture)
	s.Base = featuretest.New(t, storage.Config{Dir: t.TempDir()}, func(b *featuretest.Base) {
		hooks := &spooler.Service{Directory: b.Log.Directory, Log: b.Log, Agent: b.Agent, Eraser: b.Eraser, Background: b.Background}
		b.Reads.Spool = hooks
		hooks.Start()
		s.service = &forget.Service{Log: b.Log, Eraser: b.Eraser, Ingest: b.Ingest, Reads: b.Reads, Agent: b.Agent, Spool: hooks, Background: b.Background}
	})
	return s
}

func (s *fixture) forget(request forget.ForgetRequest) eraser.Forgotten {
	s.T.Helper()
	return featuretest.Must(s.service.Forget(s.T.Context(), request))(s.T)
}

func TestForgettingANodeTakesItsEdges(t *testing.T) {
	t.Parallel()
	s := open(t)
	for _, id := range []string{"a", "b", "c"} {
		s.Write(id, event.NodeEntity("n", id), event.NodeCreated{ID: id, NodeType: "n"})
	}
	for _, id := range []string{"ab", "bc"} {
		s.Write(id, event.EdgeEntity(id), event.EdgeCreated{ID: id, Source: "node:n:" + id[:1], Target: "node:n:" + id[1:], Relation: "r"})
	}
	s.Write("unlink", "edge:ab", event.EdgeDeleted{})
	s.Write("drop", "node:n:c", event.NodeDeleted{})
	s.forget(forget.ForgetRequest{EntityID: "node:n:a"})
	s.WantEvents("b c bc unlink drop")
	s.forget(forget.ForgetRequest{IDs: []string{"c", "drop"}})
	s.WantEvents("b unlink")
	if held := featuretest.FilesWith(t, s.Storage.Dir, "node:n:a", "node:n:c"); held != nil {
		t.Fatalf("%v name the nodes", held)
	}
}

func TestAFilterNoLongerKnowsAForgottenValue(t *testing.T) {
	t.Parallel()
	s := open(t)
	s.JoinRecall(nil)
	version := func(id, eventType, metadata string) event.Event {
		return event.Event{
			ID: id, Type: eventType, EntityID: "node:n:a", Metadata: []byte(metadata),
			Payload: []byte(`{"id":"a","node_type":"n","properties":{"text":"word"}}`),
		}
	}
	s.Add(version("a", event.TypeNodeCreated, `{}`), version("b", event.TypeNodeUpdated, `{"tag":"xyzzy"}`), version("c", event.TypeNodeUpdated, `{}`))
	request := recall.RecallRequest{Query: "word", Filters: map[string]any{"tag": "xyzzy"}}
	s.Finds(request, "c")
	s.forget(forget.ForgetRequest{IDs: []string{"b"}})
	s.Finds(request)
}

func TestRetentionIsOneErasure(t *testing.T) {
	t.Parallel()
	s := open(t)
	s.Add(featuretest.Note("raw", `{}`), featuretest.Note("shaped", `{"derived_from":["raw"]}`),
		featuretest.Note("said", `{}`), featuretest.Note("summary", `{"derived_from":["said"]}`))
	for _, rule := range []forget.RetentionRule{
		{Type: "note.raw*", MaxAgeSeconds: 1, KeepDerived: true}, {Type: "note.said", MaxAgeSeconds: 1},
		{Type: "*", MaxAgeSeconds: 1, Route: event.RouteHook}, {Type: "note.shaped", MaxAgeSeconds: 3600},
	} {
		featuretest.Must(s.service.SetRetention(t.Context(), rule))(t)
	}
	time.Sleep(time.Second)
	s.Restart()
	featuretest.Must(s.service.Expire(t.Context(), forget.ExpireRequest{}))(t)
	s.WantEvents("shaped")
	if got := featuretest.Must(s.service.Receipts(t.Context(), ""))(t).Receipts; len(got) != 1 || got[0].Events != 3 || got[0].Cause != "retention" {
		t.Fatalf("got %+v", got)
	}
}

func TestALargeErasureHasOneReceipt(t *testing.T) {
	t.Parallel()
	s := open(t)
	const count = 20_001
	for batch := range slices.Chunk(slices.Repeat([]event.Event{featuretest.Item(1, "xyzzy")}, count), event.MaxBatchEvents) {
		s.Add(batch...)
	}
	s.forget(forget.ForgetRequest{All: true})
	s.WantEvents("")
	if got := featuretest.Must(s.service.Receipts(t.Context(), ""))(t).Receipts; len(got) != 1 || got[0].Events != count || featuretest.FilesWith(t, s.Storage.Dir, "xyzzy") != nil {
		t.Fatalf("got %+v and %v", got, featuretest.FilesWith(t, s.Storage.Dir, "xyzzy"))
	}
}

func TestForgettingARecordTakesTheTextThatItCopied(t *testing.T) {
	t.Parallel()
	s := open(t)
	featuretest.Must(s.Trust.Propose(t.Context(), trust.ProposeRequest{ID: "lesson", Text: "Say xyzzy first"}))(t)
	for _, r := range []trust.ApproveRequest{{ID: "r1", Lesson: "lesson", Kind: "procedure", Owner: "ops"}, {ID: "r2", Owner: "dev"}, {ID: "r3", Text: "Knock"}} {
		r.Name = "entry"
		featuretest.Must(s.Trust.Approve(t.Context(), r))(t)
	}
	s.forget(forget.ForgetRequest{IDs: []string{"r2"}})
	if got := featuretest.Must(s.Trust.Records(t.Context(), trust.RecordsRequest{}))(t); featuretest.FilesWith(t, s.Storage.Dir, "xyzzy") != nil || len(got.Lessons) != 0 || len(got.Records) != 1 {
		t.Fatalf("%v hold the text, and the records are %+v", featuretest.FilesWith(t, s.Storage.Dir, "xyzzy"), got)
	}
}

func TestARefusedObservationIsForgottenByItsID(t *testing.T) {
	t.Parallel()
	s := open(t)
	a := s.Session("shop", "s1")
	refused := a.Observation("refused", "sneeze", "xyzzy")
	featuretest.Check(t, spool.In(s.Storage.Dir).Add("", &refused))
	if _, err := s.service.Forget(t.Context(), forget.ForgetRequest{IDs: []string{"refused", "nosuch"}}); !errors.Is(err, fault.ErrNotFound) || featuretest.FilesWith(t, s.Storage.Dir, "xyzzy") == nil {
		t.Fatalf("with an unknown id, got %v, and %v hold it", err, featuretest.FilesWith(t, s.Storage.Dir, "xyzzy"))
	}
	s.forget(forget.ForgetRequest{IDs: []string{"refused"}})
	if featuretest.FilesWith(t, s.Storage.Dir, "xyzzy") != nil {
		t.Fatalf("%v hold it", featuretest.FilesWith(t, s.Storage.Dir, "xyzzy"))
	}
}

// summaries returns every version of the session's summary, as text.
func (s *fixture) summaries(entityID string) (text string) {
	s.T.Helper()
	for _, e := range featuretest.Must(s.Events(s.T.Context(), reads.EventsRequest{EntityID: entityID, Types: []string{event.TypeNodeCreated}}))(s.T).Events {
		text += string(e.Payload)
	}
	return text
}

func TestAForgottenSummaryGoesInEveryVersionAndStaysAway(t *testing.T) {
	t.Parallel()
	s := open(t)
	a := s.Session("shop", "s1")
	a.AddRateLimiting()
	middle := a.Summary()
	a.Report(a.Observation("more", capture.ClosingMessage, "The burst is now 20."))
	if dry := s.forget(forget.ForgetRequest{IDs: []string{middle.ID}, DryRun: true}); dry.Derived < 2 {
		t.Errorf("a dry run counts %+v", dry)
	}
	a.Report(a.Observation("yet more", capture.ClosingMessage, "The burst is now 25."))
	featuretest.Mentions(t, string(a.Summary().Payload), "now 25")

	s.forget(forget.ForgetRequest{IDs: []string{middle.ID}})
	s.Restart()
	a.Report(a.Observation("later", capture.ClosingMessage, "The burst is now 30."))
	if held := featuretest.FilesWith(t, s.Storage.Dir, "Session goal"); held != nil {
		t.Fatalf("%v hold a version: %s", held, s.summaries(middle.EntityID))
	}
	s.forget(forget.ForgetRequest{SessionID: "s1"})
	a.Report(a.Observation("anew", capture.ClosingMessage, "The cache is warm."))
	featuretest.Mentions(t, string(a.Summary().Payload), "The cache is warm")
}
