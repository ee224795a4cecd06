package e2e_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
)

const statedReason = "We limit per token and not per IP address, because many customers share one NAT gateway."

// addRateLimiting is a session in which a test fails and then passes, among routine calls.
func (a agent) addRateLimiting(routineCalls int) {
	a.hook("UserPromptSubmit", fields{"prompt": "Add rate limiting to the public API"})
	a.hook("PostToolUse", fields{"tool_name": "Read", "tool_use_id": "read", "tool_input": fields{"file_path": a.cwd + "/src/auth/middleware.ts"},
		"tool_response": fields{"type": "text", "file": fields{"content": "export function authenticate(req) { return verify(req.headers.authorization) }"}}})
	a.hook("PostToolUse", fields{"tool_name": "Edit", "tool_use_id": "edit", "tool_response": fields{"userModified": false}, "tool_input": fields{
		"file_path": a.cwd + "/config/limits.yaml", "old_string": "rate_limit: off", "new_string": "rate_limit:\n  requests_per_minute: 100"}})
	a.hook("PostToolUseFailure", fields{"tool_name": "Bash", "tool_use_id": "fail", "tool_input": fields{"command": "npm test -- rate-limit"},
		"error": "Exit code 1\nFAIL rate limiting rejects the 101st request: expected 429, received 200\n  at config/limits.yaml"})
	a.hook("PostToolUse", bash("pass", "npm test -- rate-limit", "PASS rate limiting rejects the 101st request"))
	routine := []string{"git status --short src/page%d.tsx", "ls src/token%d", "grep -n limit src/list%d.ts", "npx eslint src/view%d.ts", "git log --oneline -%d"}
	for i := range routineCalls {
		a.hook("PostToolUse", bash(fmt.Sprint("routine", i), fmt.Sprintf(routine[i%len(routine)], i), "ok"))
	}
	a.hook("Stop", fields{"stop_hook_active": false, "last_assistant_message": "Rate limiting is in place. " + statedReason})
	a.hook("SessionEnd", fields{"reason": "prompt_input_exit"})
}

// recall returns the text of the best hits in the agent's own repository.
func (a agent) recall(query string, limit int) string {
	a.t.Helper()
	var recalled struct{ Hits []struct{ Text string } }
	must(a.t, json.Unmarshal([]byte(a.run("recall", query, "--project", ".", "--limit", fmt.Sprint(limit))), &recalled))
	var texts []string
	for _, hit := range recalled.Hits {
		texts = append(texts, hit.Text)
	}
	return strings.Join(texts, "\n")
}

func (a agent) wantRecall(query string, limit int, wants ...string) {
	a.t.Helper()
	found := a.recall(query, limit)
	for _, want := range wants {
		if !strings.Contains(found, want) {
			a.t.Errorf("%q did not recall %q, but\n%s", query, want, found)
		}
	}
	elsewhere := a
	elsewhere.cwd = newRepository(a.t)
	if leaked := elsewhere.recall(query, limit); leaked != "" {
		a.t.Errorf("another project recalled for %q:\n%s", query, leaked)
	}
}

func TestASessionIsRecalledAndDeliveredInItsProjectAlone(t *testing.T) {
	t.Parallel()
	a := newAgent(t).patient()
	a.addRateLimiting(500)
	a.wantRecall("rate limiting", 10, "expected 429", "PASS")
	a.wantRecall("limits.yaml", 10, "requests_per_minute", "expected 429")
	a.wantRecall("middleware.ts", 10, "src/auth/middleware.ts")
	a.wantRecall("Why did we limit per token?", 3, statedReason)
	if byName := a.run("recall", "rate limiting", "--project", "api"); !strings.Contains(byName, "expected 429") {
		t.Errorf("the repository's name recalled %s", byName)
	}

	a.session = "next week"
	if context := a.hook("SessionStart", fields{"source": "startup"}); !strings.Contains(strings.ToLower(context), "rate limiting") {
		t.Errorf("with no daemon, the next session began with %q", context)
	}
	elsewhere := a
	elsewhere.cwd = newRepository(t)
	if context := elsewhere.hook("SessionStart", fields{"source": "startup"}); strings.Contains(context, "limit") {
		t.Errorf("another project began with %q", context)
	}
	if a.run("forget", "--project", "."); a.onDisk("NAT gateway") {
		t.Error("a forgotten project is still on disk")
	}
}

func TestModelRecallsASessionByMeaning(t *testing.T) {
	withModel(t)
	a := newAgent(t).patient()
	a.addRateLimiting(500)
	a.run("sync")
	a.wantRecall("throttle abusive requests", 10, "requests_per_minute", "expected 429")
	a.wantRecall("rate limiting", 10, "expected 429")
	a.wantRecall("Why did we limit per token?", 3, statedReason)
}
