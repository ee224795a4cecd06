package agent_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/memrt/memrt/runtime/capture"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/access"
	"github.com/memrt/memrt/runtime/internal/agent"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/featuretest"
	"github.com/memrt/memrt/runtime/internal/reads"
	"github.com/memrt/memrt/runtime/internal/storage"
	"github.com/memrt/memrt/runtime/internal/trust"
)

func TestObservationsAreShapedAndStamped(t *testing.T) {
	t.Parallel()
	s := featuretest.New(t, storage.Config{})
	a := s.Session("shop", "s1")
	a.AddRateLimiting()
	for id, want := range map[string][]string{
		"goal":     {`"standing":"user"`, `"route":"hook"`, `"type":"prompt"`, `"concepts":["rate","limiting","api"]`},
		"read":     {`"standing":"tool"`, `"derived_from":["read#raw"]`, `"title":"Read internal/auth/middleware.go"`, "Declares RequireBearer", `"importance":2`},
		"read#raw": {`"standing":"tool"`, `"route":"hook"`, `"event_type":"agent.tool.observed"`, "zanzibar"},
		"edit":     {`"type":"file_edit"`, `"files":["config/gateway.yaml"]`, "per_minute: 60"},
		"failed":   {`"failed":true`, `"type":"test"`, `"text":"Failed: Run go test`, "want 429", `"importance":8`},
		"passed":   {`"failed":false`, `"text":"Succeeded: Run go test`},
		"closing":  {`"stamp":{"route":"hook"}`, `"facts":["I limited per token`},
	} {
		featuretest.Mentions(t, string(featuretest.Must(json.Marshal(featuretest.Must(s.Reads.Event(t.Context(), "", id))(t)))(t)), want...)
	}
	featuretest.Mentions(t, string(a.Summary().Payload), `"goal":"Add rate limiting to the API"`, `"files":["config/gateway.yaml","internal/auth/middleware.go"]`,
		"want 429 FAIL), which later succeeded", `"outcome":"Rate limiting is in place`, `"enriched":false`)

	own := a.Call("own", "mcp__memrt__prime_recall", map[string]any{"text": "limits"}, "nothing")
	got := a.Report(a.Observation("goal", capture.Prompt, "other words"), own, a.Observation("hidden", capture.Prompt, "<private>all of it"))
	if got != (agent.Captured{Duplicates: 1, Skipped: 2}) {
		t.Errorf("a repeat, a call of memrt and a private prompt gave %+v", got)
	}
	bound := access.WithCaller(t.Context(), access.Caller{Name: "bot", Projects: []string{"shop"}})
	featuretest.Must(s.Capture(bound, agent.CaptureRequest{Observations: []capture.Observation{a.Observation("claimed", capture.Prompt, "Ship it")}}))(t)
	if e := featuretest.Must(s.Reads.Event(t.Context(), "", "claimed"))(t); e.Standing() != event.StandingAgent {
		t.Errorf("a caller with no right to it got the standing %s", e.Standing())
	}
}

func TestOneMalformedObservationStoresNone(t *testing.T) {
	t.Parallel()
	s := featuretest.New(t, storage.Config{})
	a := s.Session("shop", "s1")
	for field, spoil := range map[string]func(*capture.Observation){
		"id":      func(o *capture.Observation) { o.ID = "" },
		"kind":    func(o *capture.Observation) { o.Kind = "sneeze" },
		"session": func(o *capture.Observation) { o.Session = "a\nb" },
		"project": func(o *capture.Observation) { o.Project = strings.Repeat("p", 2000) },
		"time":    func(o *capture.Observation) { o.Time = time.Now().AddDate(1, 0, 0) },
		"tool":    func(o *capture.Observation) { o.Kind = capture.ToolCall },
	} {
		batch := []capture.Observation{a.Observation("good", capture.Prompt, "hello"), a.Observation("bad", capture.Prompt, "hello")}
		spoil(&batch[1])
		_, err := s.Capture(t.Context(), agent.CaptureRequest{Observations: batch})
		if refusal, ok := errors.AsType[*event.Error](err); !ok || refusal.Index != 1 || !strings.Contains(err.Error(), "'s "+field) {
			t.Errorf("a bad %s gave %v", field, err)
		}
	}
	if _, err := s.Reads.Event(t.Context(), "", "good"); !errors.Is(err, fault.ErrNotFound) {
		t.Errorf("the good one: %v", err)
	}
}

func TestParallelCallsOnOneFileAreAllKeptOnce(t *testing.T) {
	t.Parallel()
	s := featuretest.New(t, storage.Config{})
	a := s.Session("shop", "s1")
	var calls sync.WaitGroup
	for i := range 16 {
		calls.Go(func() {
			if _, err := s.Capture(t.Context(), agent.CaptureRequest{Observations: []capture.Observation{a.Read(fmt.Sprint(i/2), "main.go", "package main")}}); err != nil {
				t.Error(err)
			}
		})
	}
	calls.Wait()
	for eventType, want := range map[string]int{"agent.observation.shaped": 8, event.TypeEdgeCreated: 1} {
		if got := featuretest.Must(s.Events(t.Context(), reads.EventsRequest{Types: []string{eventType}}))(t).Events; len(got) != want {
			t.Errorf("%d events of %s, want %d", len(got), eventType, want)
		}
	}
}

func TestAnEndedStepLeavesItsSummaryAtOnce(t *testing.T) {
	t.Parallel()
	s := featuretest.New(t, storage.Config{})
	a := s.Session("shop", "s1")
	a.Report(a.Observation("goal", capture.Prompt, "Port the quokka importer"), a.Observation("closing", capture.ClosingMessage, "The wombat tests pass."))
	for _, step := range [][3]string{{"goal", "quokka", "wombat"}, {"closing", "wombat", "withdrawn"}} {
		featuretest.Must(s.Trust.Retract(access.ThroughMCP(t.Context()), trust.RetractRequest{Supersedes: step[0]}))(t)
		if summary := a.Summary(); strings.Contains(string(summary.Payload), step[1]) || !strings.Contains(string(summary.Payload), step[2]) || summary.Stamp.Route != event.RouteHook {
			t.Errorf("without %s the summary is %s, by the route %q", step[0], summary.Payload, summary.Stamp.Route)
		}
	}
}
