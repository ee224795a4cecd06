package runtime_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/capture"
	"github.com/memrt/memrt/runtime/event"
)

// agentSession reports one session as a host would.
type agentSession struct {
	*store
	project, id string
}

func (a agentSession) observation(id string, kind capture.Kind, text string) capture.Observation {
	return capture.Observation{ID: id, Kind: kind, Session: a.id, Project: a.project, Agent: "coder", Root: "/src/" + a.id, Text: text}
}

func (a agentSession) call(id, tool string, input map[string]any, output any) capture.Observation {
	o := a.observation(id, capture.ToolCall, "")
	o.Tool, o.Input, o.Output = tool, must(json.Marshal(input))(a.t), must(json.Marshal(output))(a.t)
	return o
}

func (a agentSession) read(id, file, content string) capture.Observation {
	return a.call(id, "Read", map[string]any{"file_path": "/src/" + a.id + "/" + file}, map[string]any{"type": "text", "file": map[string]any{"content": content}})
}

func (a agentSession) run(id, command, stdout string) capture.Observation {
	return a.call(id, "Bash", map[string]any{"command": command}, map[string]any{"stdout": stdout, "stderr": "", "interrupted": false})
}

func (a agentSession) report(observations ...capture.Observation) runtime.Captured {
	a.t.Helper()
	return must(a.Capture(a.t.Context(), runtime.CaptureRequest{Observations: observations}))(a.t)
}

func (a agentSession) deliver(prompt string) runtime.Delivery {
	a.t.Helper()
	return must(a.Deliver(a.t.Context(), runtime.DeliverRequest{Project: a.project, Session: a.id, Prompt: prompt, Wait: 5 * time.Minute}))(a.t)
}

// summary returns the session's newest summary, or an empty event.
func (a agentSession) summary() event.Event {
	a.t.Helper()
	for _, e := range must(a.Events(a.t.Context(), runtime.EventsRequest{Types: []string{event.TypeNodeCreated}, Reverse: true, Limit: 1000}))(a.t).Events {
		if strings.HasPrefix(e.EntityID, "node:session:") && strings.Contains(string(e.Metadata), fmt.Sprintf(`"session_id":%q`, a.id)) {
			return e
		}
	}
	return event.Event{}
}

// addRateLimiting reads the middleware, edits a configuration, fails a test and passes it.
func (a agentSession) addRateLimiting() {
	failed := a.run("failed", "go test ./internal/auth", "")
	failed.Failed, failed.Output, failed.Text = true, nil, "Exit code 1\n--- FAIL: TestBurst (0.01s)\n    middleware_test.go:41: got status 200, want 429\nFAIL"
	for _, o := range []capture.Observation{
		a.observation("start", capture.SessionStart, "startup"),
		a.observation("goal", capture.Prompt, "Add rate limiting to the API"),
		a.read("read", "internal/auth/middleware.go", "package auth\n\nfunc RequireBearer(next http.Handler) http.Handler {\n"+strings.Repeat("\tnext.ServeHTTP(w, r)\n", 40)+"// zanzibar\n}"),
		a.call("edit", "Edit", map[string]any{"file_path": "/src/" + a.id + "/config/gateway.yaml", "old_string": "", "new_string": "rate_limit:\n  per_minute: 60\n  burst: 10"}, "ok"),
		failed,
		a.run("passed", "go test ./internal/auth", "ok  \tshop/internal/auth\t0.02s"),
		a.observation("closing", capture.ClosingMessage, "Rate limiting is in place: a client gets 429 after 60 requests a minute. "+
			"I limited per token rather than per address, because whole offices share one address behind NAT."),
	} {
		a.report(o)
	}
}

func (s *store) holdsOnDisk(text string) (found bool) {
	s.t.Helper()
	err := filepath.WalkDir(s.options.Dir, func(path string, entry os.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			found = found || strings.Contains(string(must(os.ReadFile(path))(s.t)), text)
		}
		return err
	})
	return must(found, err)(s.t)
}

func wantAll(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%s", part, text)
		}
	}
}

func TestObservationsAreShapedAndStamped(t *testing.T) {
	a := agentSession{open(t), "shop", "s1"}
	a.addRateLimiting()
	for id, want := range map[string][]string{
		"goal":     {`"standing":"user"`, `"route":"hook"`, `"type":"prompt"`, `"concepts":["rate","limiting","api"]`},
		"read":     {`"standing":"tool"`, `"derived_from":["read#raw"]`, `"title":"Read internal/auth/middleware.go"`, "Declares RequireBearer", `"importance":2`},
		"read#raw": {`"standing":"tool"`, `"route":"hook"`, `"event_type":"agent.tool.observed"`, "zanzibar"},
		"edit":     {`"type":"file_edit"`, `"files":["config/gateway.yaml"]`, "per_minute: 60"},
		"failed":   {`"failed":true`, `"type":"test"`, `"text":"Failed: Run go test`, "want 429", `"importance":8`},
		"passed":   {`"failed":false`, `"text":"Succeeded: Run go test`},
		"closing":  {`"stamp":{"route":"hook"}`, `"facts":["I limited per token`},
	} {
		wantAll(t, string(must(json.Marshal(must(a.Event(t.Context(), "", id))(t)))(t)), want...)
	}
	wantAll(t, string(a.summary().Payload), `"goal":"Add rate limiting to the API"`, `"files":["config/gateway.yaml","internal/auth/middleware.go"]`,
		"want 429 FAIL), which later succeeded", `"outcome":"Rate limiting is in place`, `"enriched":false`)

	own := a.call("own", "mcp__memrt__prime_recall", map[string]any{"text": "limits"}, "nothing")
	got := a.report(a.observation("goal", capture.Prompt, "other words"), own, a.observation("hidden", capture.Prompt, "<private>all of it"))
	if got != (runtime.Captured{Duplicates: 1, Skipped: 2}) {
		t.Errorf("a repeat, a call of memrt and a private prompt gave %+v", got)
	}
	bound := runtime.WithCaller(t.Context(), runtime.Caller{Name: "bot", Projects: []string{"shop"}})
	must(a.Capture(bound, runtime.CaptureRequest{Observations: []capture.Observation{a.observation("claimed", capture.Prompt, "Ship it")}}))(t)
	if e := must(a.Event(t.Context(), "", "claimed"))(t); e.Standing() != event.StandingAgent {
		t.Errorf("a caller with no right to it got the standing %s", e.Standing())
	}
	if _, err := a.Deliver(bound, runtime.DeliverRequest{Project: "blog", Session: "s"}); !errors.Is(err, runtime.ErrForbidden) {
		t.Errorf("a delivery of another project gave %v", err)
	}
}

func TestOneMalformedObservationStoresNone(t *testing.T) {
	a := agentSession{open(t), "shop", "s1"}
	for field, spoil := range map[string]func(*capture.Observation){
		"id":      func(o *capture.Observation) { o.ID = "" },
		"kind":    func(o *capture.Observation) { o.Kind = "sneeze" },
		"session": func(o *capture.Observation) { o.Session = "a\nb" },
		"project": func(o *capture.Observation) { o.Project = strings.Repeat("p", 2000) },
		"time":    func(o *capture.Observation) { o.Time = time.Now().AddDate(1, 0, 0) },
		"tool":    func(o *capture.Observation) { o.Kind = capture.ToolCall },
	} {
		batch := []capture.Observation{a.observation("good", capture.Prompt, "hello"), a.observation("bad", capture.Prompt, "hello")}
		spoil(&batch[1])
		_, err := a.Capture(t.Context(), runtime.CaptureRequest{Observations: batch})
		if refusal, ok := errors.AsType[*event.Error](err); !ok || refusal.Index != 1 || !strings.Contains(err.Error(), "'s "+field) {
			t.Errorf("a bad %s gave %v", field, err)
		}
	}
	if _, err := a.Event(t.Context(), "", "good"); !errors.Is(err, runtime.ErrNotFound) {
		t.Errorf("the good one: %v", err)
	}
}

func TestParallelCallsOnOneFileAreAllKeptOnce(t *testing.T) {
	a := agentSession{open(t), "shop", "s1"}
	var calls sync.WaitGroup
	for i := range 16 {
		calls.Go(func() {
			if _, err := a.Capture(t.Context(), runtime.CaptureRequest{Observations: []capture.Observation{a.read(fmt.Sprint(i/2), "main.go", "package main")}}); err != nil {
				t.Error(err)
			}
		})
	}
	calls.Wait()
	for eventType, want := range map[string]int{"agent.observation.shaped": 8, event.TypeEdgeCreated: 1} {
		if got := must(a.Events(t.Context(), runtime.EventsRequest{Types: []string{eventType}}))(t).Events; len(got) != want {
			t.Errorf("%d events of %s, want %d", len(got), eventType, want)
		}
	}
}

func TestSecretsNeverReachTheDisk(t *testing.T) {
	secret := "gh" + "p_" + strings.Repeat("q7Zx4K", 6)
	message := func(id string) event.Event {
		e := must(event.New("chat:1", event.MessageRecorded{Speaker: "Ada", Text: "use " + secret}))(t)
		e.ID = id
		return e
	}
	a := agentSession{open(t), "shop", "s1"}
	a.report(a.run("hook", "env", "TOKEN is "+secret))
	must(a.Append(runtime.ThroughMCP(t.Context()), "", message("mcp")))(t)
	must(a.Remember(t.Context(), runtime.RememberRequest{ID: "note", Text: "deploy with <private>" + secret[4:] + "</private>"}))(t)
	a.options.Capture.RedactAppends = true
	a.restart()
	a.append(message("raw"), message("raw"))
	for _, id := range []string{"hook", "hook#raw", "mcp", "note", "raw"} {
		wantAll(t, string(must(a.Event(t.Context(), "", id))(t).Metadata), `"redacted":true`)
	}
	if a.holdsOnDisk(secret[4:]) {
		t.Error("the secret is on disk")
	}
	a.options.Capture.RedactAppends = false
	a.restart()
	if a.append(message("plain")); !a.holdsOnDisk(secret) {
		t.Error("a plain append was changed")
	}
}

func TestForgettingASessionLeavesAnotherWhole(t *testing.T) {
	s := open(t)
	kept, gone := agentSession{s, "shop", "kept"}, agentSession{s, "shop", "gone"}
	kept.addRateLimiting()
	gone.report(gone.observation("g1", capture.Prompt, "Rate the quokka importer"), gone.read("g2", "internal/auth/middleware.go", "package auth"),
		gone.read("g3", "zoo/quokka.go", "package zoo"), gone.observation("g4", capture.ClosingMessage, "The quokka importer is sound."))
	index := func() string {
		return must(s.Context(t.Context(), runtime.ContextRequest{Tier: runtime.L2, Project: "shop"}))(t).Index
	}
	wantAll(t, index(), `"zoo" (1): "zoo/quokka.go"`, `"internal/auth" (1)`, `"quokka"`, `"sessions" (2)`)
	wantAll(t, agentSession{s, "shop", "later"}.deliver("").Text, "quokka")

	must(s.Forget(t.Context(), runtime.ForgetRequest{SessionID: "gone"}))(t)
	wantAll(t, index(), `"internal/auth" (1): "internal/auth/middleware.go"`, `"rate"`, `"sessions" (1)`, `"sessions" -> "internal/auth" (1)`)
	if s.holdsOnDisk("quokka") {
		t.Error("something of the session is left")
	}
	must(s.Forget(t.Context(), runtime.ForgetRequest{IDs: []string{"read"}}))(t)
	if s.holdsOnDisk("zanzibar") {
		t.Error("forgetting a call left its raw output")
	}
	kept.report(kept.read("again", "internal/auth/middleware.go", "package auth"), kept.observation("end", capture.SessionEnd, "exit"))
	wantAll(t, index(), `"sessions" -> "internal/auth" (1)`)
}

func TestAnOverruledSummaryStaysSo(t *testing.T) {
	for _, payload := range []func(id string) event.Payload{
		func(id string) event.Payload { return event.MemoryRetracted{Key: event.TextKey, Supersedes: id} },
		func(id string) event.Payload {
			return event.MemoryCorrected{Key: event.TextKey, Value: "It was a trial", Supersedes: id}
		},
	} {
		a := agentSession{open(t), "shop", "s1"}
		a.addRateLimiting()
		before := a.summary()
		a.report(a.observation("more", capture.ClosingMessage, "The burst is now 20."))
		summary := a.summary()
		if summary.ID == before.ID || !strings.Contains(string(summary.Payload), "The burst is now 20") {
			t.Fatalf("the summary was not refreshed: %s", summary.Payload)
		}
		a.write("overruled", summary.EntityID, payload(summary.ID))
		a.restart()
		a.report(a.observation("later", capture.ClosingMessage, "The burst is now 30."))
		// With no time for the catalog, and then with it.
		for _, wait := range []time.Duration{time.Nanosecond, time.Minute} {
			start := must(a.Deliver(t.Context(), runtime.DeliverRequest{Project: "shop", Session: wait.String(), Wait: wait}))(t)
			if a.summary().ID != summary.ID || slices.ContainsFunc(start.Delivered, func(id string) bool { return id != "overruled" }) || strings.Contains(start.Text, "Session goal") {
				t.Errorf("the summary came back:\n%s", start.Text)
			}
		}
	}
}

func TestExpiryTakesRawOutputAndKeepsItsShape(t *testing.T) {
	a := agentSession{open(t), "shop", "s1"}
	a.addRateLimiting()
	must(a.SetRetention(t.Context(), runtime.RetentionRule{Type: event.TypeToolObserved, Route: event.RouteHook, MaxAgeSeconds: 1, KeepDerived: true}))(t)
	time.Sleep(1100 * time.Millisecond)
	if expired := must(a.Expire(t.Context(), runtime.ExpireRequest{}))(t); expired.Events != 4 || expired.Derived != 0 || a.holdsOnDisk("zanzibar") {
		t.Errorf("expiry took %+v", expired)
	}
	a.report(a.observation("more", capture.ClosingMessage, "The burst is now 20."))
	wantAll(t, agentSession{a.store, "shop", "s2"}.deliver("RequireBearer").Text, "Declares RequireBearer", "The burst is now 20")
}
