package runtime_test

import (
	"errors"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/memrt/memrt/internal/spool"
	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/capture"
	"github.com/memrt/memrt/runtime/event"
)

// summaries returns every version of the session's summary, as text.
func (a agentSession) summaries(entityID string) (text string) {
	a.t.Helper()
	for _, e := range must(a.Events(a.t.Context(), runtime.EventsRequest{EntityID: entityID, Types: []string{event.TypeNodeCreated}}))(a.t).Events {
		text += string(e.Payload)
	}
	return text
}

func TestAForgottenSummaryGoesInEveryVersionAndStaysAway(t *testing.T) {
	a := agentSession{open(t), "shop", "s1"}
	a.addRateLimiting()
	middle := a.summary()
	a.report(a.observation("more", capture.ClosingMessage, "The burst is now 20."))
	if dry := a.forget(runtime.ForgetRequest{IDs: []string{middle.ID}, DryRun: true}); dry.Derived < 2 {
		t.Errorf("a dry run counts %+v", dry)
	}
	a.report(a.observation("yet more", capture.ClosingMessage, "The burst is now 25."))
	wantAll(t, string(a.summary().Payload), "now 25")

	a.forget(runtime.ForgetRequest{IDs: []string{middle.ID}})
	a.restart()
	a.report(a.observation("later", capture.ClosingMessage, "The burst is now 30."))
	if held := a.filesWith("Session goal"); held != nil {
		t.Fatalf("%v hold a version: %s", held, a.summaries(middle.EntityID))
	}
	a.forget(runtime.ForgetRequest{SessionID: "s1"})
	a.report(a.observation("anew", capture.ClosingMessage, "The cache is warm."))
	wantAll(t, string(a.summary().Payload), "The cache is warm")
}

func TestASummaryIsWrittenAgainWithoutAForgottenStep(t *testing.T) {
	a := agentSession{open(t), "shop", "s1"}
	a.addRateLimiting()
	later := agentSession{a.store, "shop", "s2"}
	wantAll(t, later.deliver("").Text, "Add rate limiting")
	a.forget(runtime.ForgetRequest{IDs: []string{"goal"}})
	wantAll(t, later.deliver("").Text, "Rate limiting is in place")
	if held := a.filesWith("Add rate limiting"); held != nil {
		t.Fatalf("%v hold the prompt", held)
	}
}

func TestAnEndedStepLeavesItsSummaryAtOnce(t *testing.T) {
	a := agentSession{open(t), "shop", "s1"}
	a.report(a.observation("goal", capture.Prompt, "Port the quokka importer"), a.observation("closing", capture.ClosingMessage, "The wombat tests pass."))
	for _, step := range [][3]string{{"goal", "quokka", "wombat"}, {"closing", "wombat", "withdrawn"}} {
		must(a.Retract(runtime.ThroughMCP(t.Context()), runtime.RetractRequest{Supersedes: step[0]}))(t)
		if summary := a.summary(); strings.Contains(string(summary.Payload), step[1]) || !strings.Contains(string(summary.Payload), step[2]) || summary.Stamp.Route != event.RouteHook {
			t.Errorf("without %s the summary is %s, by the route %q", step[0], summary.Payload, summary.Stamp.Route)
		}
	}
}

func TestACorrectedSummaryStaysCorrected(t *testing.T) {
	a := agentSession{open(t), "shop", "s1"}
	a.addRateLimiting()
	earlier := a.summary()
	a.report(a.observation("more", capture.ClosingMessage, "The burst is now 20."))
	correction := runtime.CorrectRequest{ID: "mended", Supersedes: earlier.ID, Value: []byte(`"The session goal was a trial"`)}
	if _, err := a.Correct(t.Context(), correction); !errors.Is(err, runtime.ErrConflict) || !strings.Contains(err.Error(), a.summary().ID) {
		t.Fatalf("correcting an earlier version gave %v", err)
	}
	correction.Supersedes = a.summary().ID
	must(a.Correct(t.Context(), correction))(t)
	check := func(s *store, after string) {
		t.Helper()
		types := []string{event.TypeNodeCreated, event.TypeMemoryCorrected}
		if ids := s.recall(runtime.RecallRequest{Query: "goal", Types: types, Arms: []string{"bm25"}}); len(ids) != 1 || ids[0] != "mended" {
			t.Errorf("after %s, recall finds %v", after, ids)
		}
	}
	a.report(a.observation("later", capture.ClosingMessage, "The burst is now 30."))
	check(a.store, "another turn")
	must(a.Rebuild(t.Context(), "catalog"))(t)
	check(a.store, "a rebuild")

	moved := agentSession{open(t), "shop", "s1"}
	for request, err := range runtime.ImportBatches(runtime.Exported(t.Context(), a.Export, runtime.ExportRequest{})) {
		must(moved.Import(t.Context(), must(request, err)(t)))(t)
	}
	moved.report(moved.observation("elsewhere", capture.ClosingMessage, "The burst is now 40."))
	check(moved.store, "an export")
	a.forget(runtime.ForgetRequest{IDs: []string{"more"}})
	check(a.store, "forgetting a step of the corrected version")
}

func TestForgettingARecordTakesTheTextThatItCopied(t *testing.T) {
	s := open(t)
	must(s.Propose(t.Context(), runtime.ProposeRequest{ID: "lesson", Text: "Say xyzzy first"}))(t)
	for _, r := range []runtime.ApproveRequest{{ID: "r1", Lesson: "lesson", Kind: "procedure", Owner: "ops"}, {ID: "r2", Owner: "dev"}, {ID: "r3", Text: "Knock"}} {
		r.Name = "entry"
		must(s.Approve(t.Context(), r))(t)
	}
	s.forget(runtime.ForgetRequest{IDs: []string{"r2"}})
	if got := must(s.Records(t.Context(), runtime.RecordsRequest{}))(t); s.filesWith("xyzzy") != nil || len(got.Lessons) != 0 || len(got.Records) != 1 {
		t.Fatalf("%v hold the text, and the records are %+v", s.filesWith("xyzzy"), got)
	}
}

func TestADaemonExpiresRawToolOutputByDefault(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const day = 24 * time.Hour
		time.Sleep(day) // An observation is from after the first moment of 2000.
		a := agentSession{open(t), "shop", "s1"}
		a.addRateLimiting()
		a.write("own", "call:1", event.ToolObserved{Tool: "grep", Input: "x", Output: "no hook sent this"})
		a.options.Lazy = false
		// At 30 days and a half it has expired, but waits for others.
		for _, step := range []struct {
			pause    time.Duration
			receipts int
		}{{30*day + day/2, 0}, {day, 1}} {
			a.close()
			time.Sleep(step.pause)
			a.restart()
			time.Sleep(61 * time.Second)
			synctest.Wait()
			if got := must(a.Receipts(t.Context(), ""))(t).Receipts; len(got) != step.receipts || (a.filesWith("zanzibar") == nil) != (step.receipts == 1) {
				t.Fatalf("got %+v, and %v hold the output", got, a.filesWith("zanzibar"))
			}
		}
		for _, id := range []string{"own", "read", a.summary().ID} {
			must(a.Event(t.Context(), "", id))(t)
		}
	})
}

func TestARefusedObservationIsForgottenByItsID(t *testing.T) {
	a := agentSession{open(t), "shop", "s1"}
	refused := a.observation("refused", "sneeze", "xyzzy")
	must(0, spool.In(a.options.Dir).Add("", &refused))(t)
	if _, err := a.Forget(t.Context(), runtime.ForgetRequest{IDs: []string{"refused", "nosuch"}}); !errors.Is(err, runtime.ErrNotFound) || a.filesWith("xyzzy") == nil {
		t.Fatalf("with an unknown id, got %v, and %v hold it", err, a.filesWith("xyzzy"))
	}
	if a.forget(runtime.ForgetRequest{IDs: []string{"refused"}}); a.filesWith("xyzzy") != nil {
		t.Fatalf("%v hold it", a.filesWith("xyzzy"))
	}
}
