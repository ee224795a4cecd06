package featuretest

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/memrt/memrt/runtime/capture"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/agent"
	"github.com/memrt/memrt/runtime/internal/reads"
)

// Session reports one session of a coding agent, as its host would.
type Session struct {
	Project, ID string
	driver      Driver
}

// Session names a session, and reports nothing yet.
func (d Driver) Session(project, id string) Session { return Session{project, id, d} }

// Observation makes one that is not a call.
func (a Session) Observation(id string, kind capture.Kind, text string) capture.Observation {
	return capture.Observation{ID: id, Kind: kind, Session: a.ID, Project: a.Project, Agent: "coder", Root: "/src/" + a.ID, Text: text}
}

// Call makes the observation of a tool's call.
func (a Session) Call(id, tool string, input map[string]any, output any) capture.Observation {
	o := a.Observation(id, capture.ToolCall, "")
	o.Tool, o.Input, o.Output = tool, Must(json.Marshal(input))(a.driver.T), Must(json.Marshal(output))(a.driver.T)
	return o
}

// Read makes the call that reads a file.
func (a Session) Read(id, file, content string) capture.Observation {
	return a.Call(id, "Read", map[string]any{"file_path": "/src/" + a.ID + "/" + file}, map[string]any{"type": "text", "file": map[string]any{"content": content}})
}

// Run makes the call that runs a command.
func (a Session) Run(id, command, stdout string) capture.Observation {
	return a.Call(id, "Bash", map[string]any{"command": command}, map[string]any{"stdout": stdout, "stderr": "", "interrupted": false})
}

// Report captures observations.
func (a Session) Report(observations ...capture.Observation) agent.Captured {
	t := a.driver.T
	t.Helper()
	return Must(a.driver.Calls.Capture(t.Context(), agent.CaptureRequest{Observations: observations}))(t)
}

// Summary returns the session's newest summary, or an empty event.
func (a Session) Summary() event.Event {
	t := a.driver.T
	t.Helper()
	nodes := reads.EventsRequest{Types: []string{event.TypeNodeCreated}, Reverse: true, Limit: 1000}
	for _, e := range Must(a.driver.Calls.Events(t.Context(), nodes))(t).Events {
		if strings.HasPrefix(e.EntityID, "node:session:") && strings.Contains(string(e.Metadata), fmt.Sprintf(`"session_id":%q`, a.ID)) {
			return e
		}
	}
	return event.Event{}
}

// AddRateLimiting reads the middleware, edits a configuration, fails a test and passes it.
func (a Session) AddRateLimiting() {
	failed := a.Run("failed", "go test ./internal/auth", "")
	failed.Failed, failed.Output, failed.Text = true, nil, "Exit code 1\n--- FAIL: TestBurst (0.01s)\n    middleware_test.go:41: got status 200, want 429\nFAIL"
	for _, o := range []capture.Observation{
		a.Observation("start", capture.SessionStart, "startup"),
		a.Observation("goal", capture.Prompt, "Add rate limiting to the API"),
		a.Read("read", "internal/auth/middleware.go", "package auth\n\nfunc RequireBearer(next http.Handler) http.Handler {\n"+strings.Repeat("\tnext.ServeHTTP(w, r)\n", 40)+"// zanzibar\n}"),
		a.Call("edit", "Edit", map[string]any{"file_path": "/src/" + a.ID + "/config/gateway.yaml", "old_string": "", "new_string": "rate_limit:\n  per_minute: 60\n  burst: 10"}, "ok"),
		failed,
		a.Run("passed", "go test ./internal/auth", "ok  \tshop/internal/auth\t0.02s"),
		a.Observation("closing", capture.ClosingMessage, "Rate limiting is in place: a client gets 429 after 60 requests a minute. "+
			"I limited per token rather than per address, because whole offices share one address behind NAT."),
	} {
		a.Report(o)
	}
}
