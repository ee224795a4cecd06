package writers

import (
	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
)

// dispute leaves one fact disputed, and one that an authority has settled.
func dispute(t *teller) {
	const service = "service:shop"
	agent := runtime.Attribution{Origin: "agent", Project: "shop", Agent: "release", SessionID: "s4"}
	tool := runtime.Attribution{Origin: "tool", Source: "deployer", SourceEventID: "job-88", SourceVersion: "2", Project: "shop"}
	for _, request := range []runtime.ObserveRequest{
		{ID: "region-eu", Key: "region", Value: []byte(`"eu-west"`), Attribution: agent},
		{ID: "region-us", Key: "region", Value: []byte(`"us-east"`), Attribution: agent},
		{ID: "said-deployed", Key: "deploy.state", Value: []byte(`"deployed"`), Attribution: agent},
		{ID: "rolled-back", Key: "deploy.state", Value: []byte(`"rolled back"`), Attribution: tool},
		{ID: "rolled-back-again", Key: "deploy.state", Value: []byte(`"rolled back"`), Attribution: tool},
		{ID: "replicas", Key: "replicas", Value: []byte(`2`), Attribution: tool},
	} {
		request.EntityID = service
		t.check(t.store.Observe(t.ctx, request))
	}
	t.check(t.store.Decide(t.ctx, runtime.DecideRequest{ID: "hold", Action: "Hold the announcement", MemoryEventIDs: []string{"rolled-back"}}))
	t.check(t.store.Correct(t.ctx, runtime.CorrectRequest{ID: "correct-replicas", Supersedes: "replicas", Value: []byte(`3`), Attribution: tool}))
	t.check(t.store.Retract(t.ctx, runtime.RetractRequest{ID: "retract-replicas", Supersedes: "correct-replicas", Reason: "It scales by itself now"}))

	t.check(t.store.SetAuthority(t.ctx, runtime.AuthorityRequest{Domain: "plan", Sources: []string{"crm"}}))
	t.check(t.store.RemoveAuthority(t.ctx, runtime.AuthorityRequest{Domain: "plan"}))
	t.check(t.store.SetAuthority(t.ctx, runtime.AuthorityRequest{Domain: "deploy", Sources: []string{"deployer"}}))
}

// approve leaves one lesson a candidate, and promotes and revises another.
func approve(t *teller) {
	t.in("s4", "release", "agent", "turn-2")
	t.write("lesson-canary", "lesson:lesson-canary", event.LessonProposed{Text: "A canary would have caught the failed release"})
	evidence := []event.Evidence{{EventID: "tool-migrate"}, {Reference: "docs/runbook.md", Version: "4f2c1e"}}
	t.check(t.store.Propose(t.ctx, runtime.ProposeRequest{ID: "lesson-drain", Text: "Drain the queue before a migration", Evidence: evidence}))
	t.check(t.store.Approve(t.ctx, runtime.ApproveRequest{ID: "migrations-1", Name: "migrations", Kind: "procedure", Owner: "platform", Lesson: "lesson-drain"}))
	t.check(t.store.Approve(t.ctx, runtime.ApproveRequest{ID: "migrations-2", Name: "migrations", Text: "Drain the queue, then lock the table"}))
}
