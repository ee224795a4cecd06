package browsertest_test

import (
	"encoding/json"
	"fmt"
	"time"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/capture"
)

// turn reports a session of one prompt as a hook does, with an edit of each file.
func (d *daemon) turn(project, session string, ago time.Duration, prompt, answer string, files ...string) {
	d.t.Helper()
	observations := []capture.Observation{{Kind: capture.Prompt, Text: prompt}}
	for _, file := range files {
		input := fmt.Sprintf(`{"file_path": "/src/%s", "old_string": "", "new_string": "// changed"}`, file)
		observations = append(observations, capture.Observation{Kind: capture.ToolCall, Tool: "Edit", Input: json.RawMessage(input), Output: d.quote("ok")})
	}
	observations = append(observations, capture.Observation{Kind: capture.ClosingMessage, Text: answer})
	for i := range observations {
		o := &observations[i]
		o.ID, o.Session, o.Project, o.Agent, o.Root, o.Time = fmt.Sprint(session, "-", i), session, project, "claude-code", "/src", time.Now().Add(-ago)
	}
	_, err := d.Capture(d.t.Context(), runtime.CaptureRequest{Observations: observations})
	check(d.t, err)
}

func (d *daemon) noteIn(project, id, text string) {
	d.t.Helper()
	_, err := d.Remember(d.t.Context(), runtime.RememberRequest{ID: id, Project: project, Text: text, Origin: "user"})
	check(d.t, err)
}

func (d *daemon) factIn(project, id, entity, key, value string) {
	d.t.Helper()
	_, err := d.Observe(d.t.Context(), runtime.ObserveRequest{
		ID: id, EntityID: entity, Key: key, Value: json.RawMessage(value), Attribution: runtime.Attribution{Project: project, Origin: "tool"},
	})
	check(d.t, err)
}

func (d *daemon) converse(user, messages string) {
	d.t.Helper()
	_, err := d.AddMemories(d.t.Context(), runtime.AddMemoriesRequest{UserID: user, Messages: runtime.ChatMessages(messages)})
	check(d.t, err)
}

// checkoutProject is a week of work on one project, beside a little on another.
func (d *daemon) checkoutProject() {
	const day = 24 * time.Hour
	ctx, checkout := d.t.Context(), runtime.Attribution{Project: "checkout"}
	d.noteIn("website", "drafts", "Drafts live under content/next")
	_, err := d.Approve(ctx, runtime.ApproveRequest{
		Name: "migrations", Kind: "procedure", Owner: "platform", Project: "checkout", Text: "Run a migration on staging before it is merged.",
	})
	check(d.t, err)
	_, err = d.Propose(ctx, runtime.ProposeRequest{Text: "Freeze the clock in tests of refunds, which fail around midnight.", Attribution: checkout})
	check(d.t, err)
	d.factIn("checkout", "eu", "queue", "region", `"eu-west-1"`)
	d.factIn("checkout", "us", "queue", "region", `"us-east-1"`)
	d.turn("checkout", "s1", 6*day, "Add rate limiting to the API", "Each token now gets 60 requests a minute, and then a 429.", "api/limit.go")
	d.turn("checkout", "s2", day, "Make the payment webhook safe to retry. Never log card numbers.",
		"A webhook is now stored under its event id, so a retry changes nothing.", "payments/webhook.go")
	d.noteIn("checkout", "staging", "Staging is reset every Sunday night, so keep no test data there.")
	_, err = d.Pin(ctx, runtime.PinRequest{ID: "staging"})
	check(d.t, err)
	d.factIn("checkout", "old", "database", "version", `"Postgres 15"`)
	_, err = d.Correct(ctx, runtime.CorrectRequest{ID: "new", Supersedes: "old", Value: d.quote("Postgres 17"), Attribution: runtime.Attribution{Origin: "user"}})
	check(d.t, err)
}
