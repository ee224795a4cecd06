package runtime_test

import (
	"errors"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/capture"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/featuretest"
)

func TestASummaryIsWrittenAgainWithoutAForgottenStep(t *testing.T) {
	a := open(t).session("shop", "s1")
	a.AddRateLimiting()
	later := a.session("shop", "s2")
	featuretest.Mentions(t, later.deliver("").Text, "Add rate limiting")
	a.forget(runtime.ForgetRequest{IDs: []string{"goal"}})
	featuretest.Mentions(t, later.deliver("").Text, "Rate limiting is in place")
	if held := a.filesWith("Add rate limiting"); held != nil {
		t.Fatalf("%v hold the prompt", held)
	}
}

func TestACorrectedSummaryStaysCorrected(t *testing.T) {
	a := open(t).session("shop", "s1")
	a.AddRateLimiting()
	earlier := a.Summary()
	a.Report(a.Observation("more", capture.ClosingMessage, "The burst is now 20."))
	correction := runtime.CorrectRequest{ID: "mended", Supersedes: earlier.ID, Value: []byte(`"The session goal was a trial"`)}
	if _, err := a.Correct(t.Context(), correction); !errors.Is(err, runtime.ErrConflict) || !strings.Contains(err.Error(), a.Summary().ID) {
		t.Fatalf("correcting an earlier version gave %v", err)
	}
	correction.Supersedes = a.Summary().ID
	must(a.Correct(t.Context(), correction))(t)
	check := func(s *store, after string) {
		t.Helper()
		types := []string{event.TypeNodeCreated, event.TypeMemoryCorrected}
		if ids := s.Hits(runtime.RecallRequest{Query: "goal", Types: types, Arms: []string{"bm25"}}); len(ids) != 1 || ids[0] != "mended" {
			t.Errorf("after %s, recall finds %v", after, ids)
		}
	}
	a.Report(a.Observation("later", capture.ClosingMessage, "The burst is now 30."))
	check(a.store, "another turn")
	must(a.Rebuild(t.Context(), "catalog"))(t)
	check(a.store, "a rebuild")

	moved := open(t).session("shop", "s1")
	for request, err := range runtime.ImportBatches(runtime.Exported(t.Context(), a.Export, runtime.ExportRequest{})) {
		must(moved.Import(t.Context(), must(request, err)(t)))(t)
	}
	moved.Report(moved.Observation("elsewhere", capture.ClosingMessage, "The burst is now 40."))
	check(moved.store, "an export")
	a.forget(runtime.ForgetRequest{IDs: []string{"more"}})
	check(a.store, "forgetting a step of the corrected version")
}

func TestADaemonExpiresRawToolOutputByDefault(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const day = 24 * time.Hour
		time.Sleep(day) // An observation is from after the first moment of 2000.
		a := open(t).session("shop", "s1")
		a.AddRateLimiting()
		a.Write("own", "call:1", event.ToolObserved{Tool: "grep", Input: "x", Output: "no hook sent this"})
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
		for _, id := range []string{"own", "read", a.Summary().ID} {
			must(a.Event(t.Context(), "", id))(t)
		}
	})
}
