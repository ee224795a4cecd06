package runtime_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/featuretest"
)

// plantedMark begins every made-up secret here, so that a part of one shows too.
const plantedMark = "q7Zx"

func plantedKey() string { return "gh" + "p_" + strings.Repeat(plantedMark+"4Kp9a", 4) }

func wantNoSecret(t *testing.T, what string, answer any, parts ...string) {
	t.Helper()
	text := string(must(json.Marshal(answer))(t))
	if strings.Contains(text, plantedMark) {
		t.Errorf("%s has a secret: %s", what, text)
	}
	featuretest.Mentions(t, text, parts...)
}

func TestEveryWayToMakeAMemoryLeavesItsSecretsOut(t *testing.T) {
	s, ctx := open(t), t.Context()
	said := "deploy with " + plantedKey() + " on Monday"
	evidence := []event.Evidence{{Reference: "https://wiki.example/page?token=" + plantedKey(), Version: "3"}}
	approval := runtime.ApproveRequest{ID: "rule", Name: "rotate-api-key", Kind: "procedure", Owner: "ops", Text: said, Evidence: evidence}
	for range 2 { // A retry must be known, though the log has other text.
		must(s.Remember(ctx, runtime.RememberRequest{ID: "note", Text: "admin login is a@b.io / " + plantedMark + "-Sun!2026 on Monday"}))(t)
		must(s.Observe(ctx, runtime.ObserveRequest{ID: "fact", EntityID: "db", Key: "password", Value: jsonText(plantedMark)}))(t)
		must(s.Observe(ctx, runtime.ObserveRequest{ID: "policy", EntityID: "wifi", Key: "password", Value: jsonText("it is rotated on Monday")}))(t)
		must(s.Correct(ctx, runtime.CorrectRequest{ID: "fix", Supersedes: "note", Value: jsonText(said)}))(t)
		must(s.Retract(ctx, runtime.RetractRequest{ID: "end", Supersedes: "fact", Reason: said}))(t)
		must(s.Propose(ctx, runtime.ProposeRequest{ID: "lesson", Text: said, Evidence: evidence}))(t)
		must(s.Decide(ctx, runtime.DecideRequest{ID: "choice", Action: said, Recall: &runtime.RecallRequest{Query: said}}))(t)
		must(s.Approve(ctx, approval))(t)
		node := runtime.NewNode{NodeType: "service", Properties: fmt.Appendf(nil, `{"name": "Monday", "password": %q}`, plantedMark)}
		must(s.ChangeGraph(ctx, runtime.GraphChange{ID: "node", AddNode: &node}))(t)
	}
	must(s.Approve(ctx, runtime.ApproveRequest{Name: approval.Name, Withdraw: true, Reason: said}))(t)
	for _, id := range []string{"note", "policy", "fix", "end", "lesson", "choice", "rule", "node"} {
		wantNoSecret(t, id, must(s.Event(ctx, "", id))(t), "Monday")
	}
	if s.holdsOnDisk(plantedMark) {
		t.Error("a secret is on disk")
	}
}

func TestRawAppendsStayExactAndReachNoPromptWithTheirSecrets(t *testing.T) {
	s, ctx := open(t), t.Context()
	add := func(id, entity string, payload event.Payload) {
		e := eventOfProject(t, "shop", entity, payload)
		e.ID = id
		s.Add(e)
	}
	// The index cuts a name inside the first key, and an excerpt would cut the second's armour off.
	name := "gateway " + strings.Repeat("and so on ", 6) + plantedKey()
	armour := "-----%s RSA PRIVATE" + " KEY-----\n"
	long := fmt.Sprintf(armour, "BEGIN") + strings.Repeat(strings.Repeat(plantedMark, 16)+"\n", 40) + fmt.Sprintf(armour, "END") + "signs for the gateway"
	add("node", "node:service:a", event.NodeCreated{ID: "a", NodeType: "service", Properties: map[string]any{"name": name, "domain": "edge", "password": plantedMark}})
	add("update", "node:service:a", event.NodeUpdated{Properties: map[string]any{"region": "north"}})
	add("message", "chat", event.MessageRecorded{Speaker: "Ada", Text: long})
	add("fact", "gateway", event.MemoryObserved{Key: "gateway password", Value: jsonText(plantedMark + " two")})

	wantNoSecret(t, "recall", must(s.Recall(ctx, runtime.RecallRequest{Query: "gateway", Explain: true}))(t), "north", "signs for the gateway", `"fact"`)
	wantNoSecret(t, "why", must(s.Why(ctx, runtime.WhyRequest{ID: "message"}))(t), "signs")
	wantNoSecret(t, "expand", must(s.Expand(ctx, runtime.ExpandRequest{ID: "update"}))(t).Text, "north")
	for _, tier := range []runtime.Tier{runtime.L1, runtime.L2} {
		wantNoSecret(t, string(tier), must(s.Context(ctx, runtime.ContextRequest{Tier: tier, Query: "gateway"}))(t), "and so on")
	}
	wantNoSecret(t, "a start", s.session("shop", "s1").deliver(""), "north", "edge")
	wantNoSecret(t, "a prompt", s.session("shop", "s2").deliver("what signs for the gateway?"), "signs for")
	featuretest.Mentions(t, string(must(s.Event(ctx, "", "node"))(t).Payload), plantedKey())
}
