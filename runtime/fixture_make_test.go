package runtime_test

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/memrt/memrt/internal/spool"
	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/capture"
	"github.com/memrt/memrt/runtime/event"
)

var (
	fixtureDir    = flag.String("make-fixture", "", "a new directory that TestMakeFixture is to fill")
	fixturePlugin = flag.String("fixture-plugin", "", "a release build of sdk/conformance/testdata/rust, for TestMakeFixture")
)

// TestMakeFixture has this build write a store, a backup and their answers.
func TestMakeFixture(t *testing.T) {
	if *fixtureDir == "" {
		t.Skip("docs/internals/testing.md says how to make the fixture of a new format")
	}
	s := open(t, embedder(fixtureModel()), fixtureExtractor(t).option)
	s.writeMemories()
	s.writeClaims()
	s.writeCuration()
	s.writeUsers()
	s.writePlugins(must(os.ReadFile(*fixturePlugin))(t))
	f := fixture{Secret: s.writeAccess()}
	s.sync()
	backup := s.backup()
	f.Answers = must(json.Marshal(s.fixtureAnswers(f.Secret)))(t)
	s.close()
	prompt := capture.Observation{ID: "spooled", Kind: capture.Prompt, Project: "shop", Session: "s", Text: spooledText}
	must(0, spool.In(s.options.Dir).Add("hooks", &prompt))(t)

	// One checkpoint is enough, so the replaced version's goes.
	must(0, os.RemoveAll(filepath.Join(s.options.Dir, "projections", fmt.Sprintf("trail.%.8x", sha256.Sum256(trail(t, 0))))))(t)
	must(0, os.Mkdir(*fixtureDir, 0o750))(t) // A fixture is never replaced.
	for _, part := range []string{"log", "projections", "spool"} {
		copyFiles(t, filepath.Join(*fixtureDir, "data"), s.options.Dir, part)
	}
	must(0, errors.Join(
		os.WriteFile(filepath.Join(*fixtureDir, "backup.zst"), backup, 0o600),
		os.WriteFile(filepath.Join(*fixtureDir, "answers.json"), append(must(json.MarshalIndent(f, "", " "))(t), '\n'), 0o600),
	))(t)
}

func (s *store) writeMemories() {
	t, ctx := s.t, s.t.Context()
	s.Say("kitten", "The kitten sleeps by the stove.")
	s.Say("boat", "The boat leaves at noon.")
	a := s.session("shop", "first")
	a.Report(
		a.Observation("start", capture.SessionStart, "startup"),
		a.Observation("goal", capture.Prompt, "Add rate limiting to the API"),
		a.Run("tested", "go test ./internal/auth", "ok"),
		a.Observation("closing", capture.ClosingMessage, "Rate limiting is in place: a client gets 429 after 60 requests a minute."),
		a.Observation("end", capture.SessionEnd, "exit"),
	)
	s.sync()
	must(s.Deliver(ctx, runtime.DeliverRequest{Project: "shop", Session: "second"}))(t)
	s.decideOn("decision", "when does the boat leave")
	const century = 100 * 365 * 24 * 3600 // Or else the default rule would change the answers in a month.
	must(s.SetRetention(ctx, runtime.RetentionRule{Type: "agent.tool.observed", Route: "hook", MaxAgeSeconds: century}))(t)
}

// writeClaims ends by forgetting a correction, which leaves a stand-in.
func (s *store) writeClaims() {
	t, ctx := s.t, s.t.Context()
	must(s.SetAuthority(ctx, runtime.AuthorityRequest{Domain: "deploy", Sources: []string{"deployer"}}))(t)
	s.observeState("pending", "pending", byDeployer)
	must(s.Correct(ctx, runtime.CorrectRequest{ID: "forgotten", Supersedes: "pending", Value: jsonText("failed"), Attribution: byDeployer}))(t)
	must(s.Observe(ctx, runtime.ObserveRequest{ID: "region", EntityID: "shop", Key: "deploy.region", Value: jsonText("north"), Attribution: byDeployer}))(t)
	must(s.Propose(ctx, runtime.ProposeRequest{ID: "lesson", Text: "Deploy on Mondays."}))(t)
	must(s.Approve(ctx, runtime.ApproveRequest{Name: "deploy-day", Kind: "procedure", Lesson: "lesson", Owner: "platform"}))(t)
	s.forget(runtime.ForgetRequest{IDs: []string{"forgotten"}})
}

// writeCuration leaves one pin that has passed to a correction, and one that was taken away.
func (s *store) writeCuration() {
	t, ctx := s.t, s.t.Context()
	a := s.session("shop", "third")
	a.Report(a.Observation("rule", capture.Prompt, "Never edit gen/ by hand."))
	rules := runtime.Document{Name: "AGENTS.md", Path: "AGENTS.md", Text: "# Style\n\nIndent with tabs.\n"}
	must(s.ImportMarkdown(ctx, runtime.ImportMarkdownRequest{Project: "shop", Documents: []runtime.Document{rules}}))(t)
	must(s.Remember(ctx, runtime.RememberRequest{ID: "freeze", Text: "Deploys freeze on Fridays.", Project: "shop"}))(t)
	for _, id := range []string{"freeze", "region"} {
		must(s.Pin(ctx, runtime.PinRequest{ID: id}))(t)
	}
	must(s.Unpin(ctx, runtime.PinRequest{ID: "region"}))(t)
	must(s.Correct(ctx, runtime.CorrectRequest{ID: "thursdays", Supersedes: "freeze", Value: jsonText("Deploys freeze on Thursdays.")}))(t)
	must(s.Append(ctx, "", leaseEvent()))(t)
}

// leaseEvent has each field of the envelope that format 1 lacks.
func leaseEvent() event.Event {
	from := time.Date(2024, 5, 1, 0, 0, 0, 0, time.UTC)
	return event.Event{ID: "lease", Type: "lease.signed", EntityID: "lease:1", ValidFrom: from, ValidTo: from.AddDate(1, 0, 0), ExpectedVersion: new(uint64(0))}
}

// writeUsers has a memory, a session and a whole user erased.
func (s *store) writeUsers() {
	t, ctx := s.t, s.t.Context()
	ana := s.speaker("ana")
	must(s.AddMemories(ctx, keyedCall))(t)
	pet, erased := ana.says("pet=cat"), ana.says("car=red")
	ana.says(unreadableText)
	must(s.AddMemories(ctx, runtime.AddMemoriesRequest{UserID: "ana", SessionID: "erased", Messages: runtime.ChatMessages(`"job=baker"`)}))(t)
	s.speaker("erased").says("city=Lima")
	s.sync()
	must(s.CorrectMemory(ctx, runtime.CorrectMemoryRequest{UserID: "ana", ID: pet, Text: "pet=dog"}))(t)
	must(s.DeleteMemory(ctx, runtime.DeleteMemoryRequest{UserID: "ana", ID: erased}))(t)
	must(s.DeleteMemories(ctx, runtime.DeleteMemoriesRequest{UserID: "ana", SessionID: "erased"}))(t)
	must(s.DeleteMemories(ctx, runtime.DeleteMemoriesRequest{UserID: "erased"}))(t)
	ana.sync()
}

func (s *store) writePlugins(conformance []byte) {
	t, ctx := s.t, s.t.Context()
	for _, eventType := range []string{"trail.noted", "trail.gone"} {
		schema := `{"type":"object","required":["text"],"properties":{"text":{"type":"string"}}}`
		must(s.SetSchema(ctx, runtime.SchemaRequest{EventType: eventType, Schema: []byte(schema)}))(t)
	}
	must(s.RemoveSchema(ctx, "trail.gone"))(t)
	must(s.Remove(ctx, "runs"))(t)
	must(s.Install(ctx, runtime.InstallRequest{Builtin: "runs"}))(t)

	notes := []event.Event{trailEvent("rejected", "e", "!")}
	for i := range checkpointEvents {
		notes = append(notes, trailEvent(fmt.Sprint(i), "e", fmt.Sprint(i)))
	}
	must(s.Append(ctx, "trail", notes...))(t)
	for n := range 2 {
		must(s.Install(ctx, runtime.InstallRequest{Module: trail(t, n), Tenants: []string{"trail"}, Force: true}))(t)
	}
	must(s.Dismiss(ctx, runtime.DeadLetterRequest{Tenant: "trail", Plugin: "trail"}))(t)

	must(s.Install(ctx, runtime.InstallRequest{Module: conformance, Tenants: []string{"sdk"}, Force: true}))(t)
	for _, e := range [][2]string{
		{"scalars", `{"flag":true,"small":-128,"byte":255,"signed":-9223372036854775808,"unsigned":18446744073709551615,"single":-2.5,
			"double":0.1,"text":"é","blob":"AP8=","at":"2024-05-08T13:56:01.5Z","level":"very_high","raw":{"a":[1,null]}}`},
		{"nested", `{"é":"last","Z":"first","pair":[-1,2],"points":[{"x":1,"y":2}],"groups":{"a":["one",null]}}`},
		{"presence", `{"either":null}`}, {"parts", `{"legacy":{"team":"platform"}}`}, {"other", `{}`}, {"word", `{"word":"reject"}`}, {"word", `{"word":"after"}`},
	} {
		must(s.Append(ctx, "sdk", event.Event{Type: e[0], EntityID: "thing", Payload: []byte(e[1])}))(t)
	}
	letter := runtime.DeadLetterRequest{Tenant: "sdk", Plugin: "conformance", Offset: 6}
	must(s.Skip(ctx, letter))(t)
	must(s.Retry(ctx, letter))(t)
	must(s.Skip(ctx, letter))(t)
}

func (s *store) writeAccess() (secret string) {
	t, ctx := s.t, s.t.Context()
	grant := runtime.Grant{Rights: []runtime.Right{runtime.RightRead}, Projects: []string{"shop"}}
	revoked := must(s.CreateToken(ctx, runtime.TokenRequest{Name: "revoked", Grant: grant}))(t)
	must(s.RevokeToken(ctx, runtime.TokenLookup{Token: revoked.Name}))(t)
	must(s.SetLimits(ctx, runtime.TenantLimits{Tenant: "default", Limits: runtime.Limits{RequestsPerSecond: 1000, Burst: 2000}}))(t)
	return must(s.CreateToken(ctx, runtime.TokenRequest{Name: "reader", Grant: grant}))(t).Secret
}

func (s *store) decideOn(id, query string) runtime.Decided {
	s.t.Helper()
	return must(s.Decide(s.t.Context(), runtime.DecideRequest{ID: id, Action: "act on it", Recall: &runtime.RecallRequest{Query: query}}))(s.t)
}
