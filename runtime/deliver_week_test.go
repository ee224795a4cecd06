package runtime_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/capture"
)

func TestAWeekOfWorkAnswersOnlyThePromptsThatItBearsOn(t *testing.T) {
	s := open(t)
	a := agentSession{s, "shop", "monday"}
	a.addRateLimiting()
	a.report(
		a.observation("ask-commit", capture.Prompt, "great, commit it"),
		a.run("commit", "git commit -a", "[main 1a2b3c] 3 files changed"), a.run("status", "git status", "On branch main"),
		a.observation("committed", capture.ClosingMessage, "Committed as 1a2b3c."),
		a.observation("ask-slow", capture.Prompt, "Why is the checkout slow?"),
		a.call("plan", "TodoWrite", map[string]any{"todos": []any{map[string]any{"content": "Profile the checkout"}}}, "ok"),
		a.call("helper", "Task", map[string]any{"subagent_type": "Explore", "description": "Find slow queries"}, "cart/store.go queries once for each checkout item"),
		a.read("readme", "README.md", "An online shop. A user logs in with an email. Each request that has an error is handled."),
		a.observation("fast", capture.ClosingMessage, "The checkout was slow from loading products singly. They are now batched."),
	)
	wantAll(t, string(a.summary().Payload), `"earlier_outcome":"Rate limiting is in place`, `"last_request":"Why is the checkout slow?"`, `"outcome":"The checkout was slow`)

	note := must(s.Remember(t.Context(), runtime.RememberRequest{Project: "shop", Text: "Sign every commit"}))(t).ID
	for prompt, want := range map[string][]string{
		"run the tests": nil, "git status": nil, "fix the failing test": nil, "commit it": {note},
		"Create a user profile page with an email field": nil, "Refactor the error handling in the request parser": nil,
		"The webhook signature is failing in production": nil,
		"the checkout is slow again":                     {"fast", "helper"}, "TestBurst is failing": {"failed"},
	} {
		got := agentSession{s, "shop", prompt}.deliver(prompt)
		steps := slices.DeleteFunc(got.Delivered, func(id string) bool { return want != nil && strings.HasPrefix(id, "summary:") })
		if slices.Sort(steps); !slices.Equal(steps, want) {
			t.Errorf("%q wants %q, and got:\n%s", prompt, want, got.Text)
		}
	}
}
