package writers

import (
	"time"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/capture"
)

// hookSession reports what a coding agent's hooks would, which also gives the session its summary.
func hookSession(t *teller) {
	const makeTest = `{"command":"make test"}`
	observations := []capture.Observation{
		{ID: "hook-start", Kind: capture.SessionStart, Text: "startup"},
		{ID: "hook-prompt", Kind: capture.Prompt, Text: "Let the nightly export through the gateway"},
		{ID: "hook-edit", Kind: capture.ToolCall, Tool: "Edit", Input: []byte(`{"file_path":"/shop/exports/quota.go","old_string":"60","new_string":"600"}`)},
		{ID: "hook-failed", Kind: capture.ToolCall, Tool: "Bash", Input: []byte(makeTest), Text: "FAIL TestQuota", Failed: true},
		{ID: "hook-passed", Kind: capture.ToolCall, Tool: "Bash", Input: []byte(makeTest), Output: []byte(`{"stdout":"ok <private>42 s</private>"}`)},
		{ID: "hook-closing", Kind: capture.ClosingMessage, Text: "The export has a quota of its own, so that it cannot starve checkout."},
		{ID: "hook-end", Kind: capture.SessionEnd, Text: "exit"},
	}
	for i := range observations {
		t.now = t.now.Add(time.Minute)
		o := &observations[i]
		o.Session, o.Project, o.Agent, o.Root, o.Time = "s5", "shop", "coder", "/shop", t.now
	}
	try(t.store.Capture(t.ctx, runtime.CaptureRequest{Observations: observations}))(t)
}
