package writers

import (
	"time"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/capture"
	"github.com/memrt/memrt/runtime/event"
)

const customer = "user:42"

// in sets the metadata of an agent's session.
func (t *teller) in(session, agent, origin, sourceEventID string) {
	t.metadata = map[string]any{
		"source": "conversation", "source_event_id": sourceEventID, "source_version": "1",
		"session_id": session, "correlation_id": "trace-" + session, "project": "shop", "agent": agent, "origin": origin,
	}
}

func converse(t *teller) {
	t.in("s1", "support", "user", "turn-1")
	t.write("ask-refund", "session:s1", event.MessageRecorded{Speaker: "user", Text: "Checkout charged my card twice. Can I have a refund? Keep it short."})
	t.in("s1", "support", "agent", "ask-refund")
	t.write("style", customer, event.MemoryObserved{Key: "response_style", Value: "concise", Confidence: new(0.82)})
	t.write("plan", customer, event.MemoryObserved{Key: "plan", Value: "basic"})
	t.write("contact", customer, event.MemoryObserved{Key: "contact", Value: "phone", Confidence: new(0.4)})
	t.write("grant-refund", "session:s1", event.DecisionRecorded{Action: "Refund the second charge", MemoryEventIDs: []string{"style", "plan"}, Model: "planner-2"})
	t.write("confirm-refund", "session:s1", event.MessageRecorded{Speaker: "assistant", Text: "Refunded. It will reach your card in three days."})

	t.in("s2", "support", "user", "turn-1")
	t.write("ask-limit", "session:s2", event.MessageRecorded{Speaker: "user", Text: "Why do I hit rate limiting? I am on the pro plan now. And never phone me."})
	t.in("s2", "support", "agent", "ask-limit")
	t.write("correct-plan", customer, event.MemoryCorrected{Key: "plan", Value: "pro", Supersedes: "plan"})
	t.write("retract-contact", customer, event.MemoryRetracted{Key: "contact", Supersedes: "contact", Reason: "The user asked not to be phoned"})
	t.write("raise-limit", "session:s2", event.DecisionRecorded{Action: "Raise the rate limit", MemoryEventIDs: []string{"correct-plan"}})

	// A value is any JSON, and a reader that takes it for a string should hear of it.
	t.metadata = nil
	t.write("limits", "account:7", event.MemoryObserved{Key: "limits", Value: map[string]any{"requests_per_minute": 600}})
	t.write("seats", "account:7", event.MemoryObserved{Key: "seats", Value: 12})
	t.write("trial", "account:7", event.MemoryObserved{Key: "on_trial", Value: true})
	t.write("correct-seats", "account:7", event.MemoryCorrected{Key: "seats", Value: 15, Supersedes: "seats"})
	t.write("retract-trial", "account:7", event.MemoryRetracted{Key: "on_trial", Supersedes: "trial"})
}

// deploy leaves one run completed, one failed and one under way, at a step that was restarted.
func deploy(t *teller) {
	t.in("s3", "release", "agent", "turn-1")
	t.write("start-1", "run:deploy-1", event.RunStarted{IdempotencyKey: "deploy-1"})
	t.write("start-1-test", "run:deploy-1", event.RunStarted{IdempotencyKey: "deploy-1-test", Step: "test"})
	t.in("s3", "release", "tool", "call-1")
	t.write("tool-test", "run:deploy-1", event.ToolObserved{Tool: "shell", Input: map[string]any{"command": "make test"}, Output: "All 212 tests passed"})
	t.in("s3", "release", "agent", "turn-2")
	t.write("end-1-test", "run:deploy-1", event.RunCompleted{IdempotencyKey: "deploy-1-test", Step: "test"})
	t.write("end-1", "run:deploy-1", event.RunCompleted{})

	t.write("start-2", "run:deploy-2", event.RunStarted{})
	t.write("start-2-migrate", "run:deploy-2", event.RunStarted{IdempotencyKey: "deploy-2-migrate", Step: "migrate"})
	t.in("s3", "release", "tool", "call-2")
	t.write("tool-migrate", "run:deploy-2", event.ToolObserved{
		Tool: "migrate", Input: "orders", Output: map[string]any{"error": "The orders table is locked", "exit_code": 1}, Failed: true,
	})
	t.in("s3", "release", "agent", "turn-3")
	t.write("fail-2-migrate", "run:deploy-2", event.RunFailed{IdempotencyKey: "deploy-2-migrate", Step: "migrate"})
	t.write("fail-2", "run:deploy-2", event.RunFailed{})

	t.write("start-3", "run:deploy-3", event.RunStarted{IdempotencyKey: "deploy-3"})
	t.write("start-3-test", "run:deploy-3", event.RunStarted{Step: "test"})
	t.write("restart-3-test", "run:deploy-3", event.RunStarted{Step: "test"})
}

// ticket stands for the types that teams add, which memrt knows nothing of.
type ticket struct {
	Text     string `json:"text"`
	Priority int    `json:"priority"`
}

func (ticket) EventType() string { return "support.ticket.opened" }

func fileTickets(t *teller) {
	t.metadata = map[string]any{"source": "helpdesk", "project": "helpdesk"}
	t.write("ticket-1", "ticket:1", ticket{Text: "Rate limiting rejects the nightly export", Priority: 2})
	t.in("s2", "support", "user", "turn-2")
	t.write("ticket-2", "ticket:2", ticket{Text: "The invoice for März shows the wrong address", Priority: 3})
}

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
		{ID: "hook-rule", Kind: capture.Prompt, Text: "Never raise a quota without a test."},
		{ID: "hook-end", Kind: capture.SessionEnd, Text: "exit"},
	}
	for i := range observations {
		t.now = t.now.Add(time.Minute)
		o := &observations[i]
		o.Session, o.Project, o.Agent, o.Root, o.Time = "s5", "shop", "coder", "/shop", t.now
	}
	t.check(t.store.Capture(t.ctx, runtime.CaptureRequest{Observations: observations}))
	t.check(t.store.Pin(t.ctx, runtime.PinRequest{ID: "hook-closing"}))
	t.check(t.store.Unpin(t.ctx, runtime.PinRequest{ID: "hook-closing"}))
}
