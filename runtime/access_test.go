package runtime_test

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/capture"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/featuretest"
)

var (
	readOnly     = runtime.Grant{Rights: []runtime.Right{runtime.RightRead}}
	readAndWrite = runtime.Grant{Rights: []runtime.Right{runtime.RightRead, runtime.RightWrite}}
)

func (s *store) as(grant runtime.Grant, projects ...string) context.Context {
	s.t.Helper()
	grant.Projects = projects
	ctx, _ := holding(s.t, s.Store, "", grant)
	return ctx
}

func (s *store) accepts(token runtime.NewToken) bool {
	s.t.Helper()
	_, done, err := s.Hosted().Access.Authenticate(s.t.Context(), token.Secret)
	if err == nil {
		done()
	} else if !errors.Is(err, runtime.ErrUnauthenticated) {
		s.t.Fatal(err)
	}
	return err == nil
}

func (s *store) listed(types ...string) []event.Event {
	s.t.Helper()
	return must(s.Events(s.t.Context(), runtime.EventsRequest{Types: types}))(s.t).Events
}

func eventOfProject(t *testing.T, project, entity string, payload event.Payload) event.Event {
	e := must(event.New(entity, payload))(t)
	e.ID, e.Metadata = event.NewID(), must(json.Marshal(map[string]string{"project": project}))(t)
	return e
}

func TestAWriterCannotTakeTheNamesOfTheRuntimesEvents(t *testing.T) {
	// Another store shows which names the runtime will want.
	model := open(t, embedder(featuretest.NewModel("a", 16)))
	model.Say("cat", "the cat sleeps")
	model.Write("fix", "chat:cat", event.MemoryCorrected{Key: event.TextKey, Value: "awake", Supersedes: "cat"})
	model.sync()
	model.forget(runtime.ForgetRequest{IDs: []string{"fix"}})
	vector, history := model.listed(event.TypeEmbeddingDerived)[0], model.listed()

	s := open(t)
	writer := s.as(readAndWrite)
	for _, name := range [][2]string{{vector.ID, "e"}, {history[1].ID, "e"}, {"memrt:erasure:key", "e"}, {"", vector.EntityID}, {"", "memrt:authority"}} {
		_, err := s.Append(writer, "", event.Event{ID: name[0], Type: "x", EntityID: name[1]})
		featuretest.FailsWith(t, err, runtime.ErrInvalid, `"memrt:"`)
	}
	_, err := s.Capture(writer, runtime.CaptureRequest{Observations: []capture.Observation{{ID: vector.ID, Kind: capture.SessionEnd, Session: "s", Project: "p"}}})
	featuretest.FailsWith(t, err, runtime.ErrInvalid, `"memrt:"`)
	s.Add(history...) // The owner can still append what was listed.
}

func TestAReaderLeavesNoMarkOnASession(t *testing.T) {
	s := open(t)
	reader, writer := s.as(readOnly), s.as(readAndWrite, "web")
	must(s.Remember(writer, runtime.RememberRequest{Text: "Deploys are frozen on Fridays"}))(t)
	s.Say("elsewhere", "of no project")
	start := runtime.DeliverRequest{Project: "web", Session: "s", PromptID: "elsewhere", Wait: s.options.Wait}
	featuretest.Mentions(t, must(s.Deliver(reader, start))(t).Reason, "not recorded", "write")
	featuretest.Mentions(t, must(s.Deliver(writer, start))(t).Text, "Fridays")
	if records := s.listed("memrt.delivery.*"); len(records) != 1 || strings.Contains(string(records[0].Metadata), "elsewhere") {
		t.Errorf("the records are %+v", records)
	}

	// The second call leaves the summary stale, for whoever syncs.
	for _, id := range []string{"a", "b"} {
		edit := capture.Observation{ID: id, Kind: capture.ToolCall, Session: "s", Project: "web", Tool: "Edit", Input: []byte(`{"file_path": "` + id + `.go"}`)}
		must(s.Capture(writer, runtime.CaptureRequest{Observations: []capture.Observation{edit}}))(t)
	}
	before := len(s.listed())
	must(s.Sync(runtime.ThroughMCP(reader), runtime.StatusRequest{}))(t)
	if written := s.listed()[before:]; len(written) == 0 || written[0].Stamp != (event.Stamp{Route: event.RouteHook}) {
		t.Errorf("a reader's sync wrote %+v", written)
	}
}

func TestAProjectCannotReachAnothersNodes(t *testing.T) {
	s := open(t)
	web := s.as(readAndWrite, "web")
	refused := func(entity string, payload event.Payload) string {
		t.Helper()
		_, err := s.Append(web, "", eventOfProject(t, "web", entity, payload))
		if !errors.Is(err, runtime.ErrForbidden) {
			t.Fatalf("a write to %s gave %v", entity, err)
		}
		return err.Error()
	}
	node := event.NodeCreated{ID: "n", NodeType: "note", Properties: map[string]any{"text": "a plan"}}

	edit := capture.Observation{ID: "o", Kind: capture.ToolCall, Session: "s", Project: "secret", Tool: "Edit", Input: []byte(`{"file_path": "merger.go"}`)}
	must(s.Capture(t.Context(), runtime.CaptureRequest{Observations: []capture.Observation{edit}}))(t)
	file := s.listed(event.TypeNodeCreated)[0].EntityID
	if touched, untouched := refused(file, node), refused(strings.Replace(file, "merger", "other", 1), node); touched != untouched {
		t.Errorf("a file that was touched gives %q, and another %q", touched, untouched)
	}

	created := eventOfProject(t, "web", "node:note:n", node)
	s.Add(created, eventOfProject(t, "secret", "node:note:n", event.NodeUpdated{Properties: map[string]any{"text": "moved"}}))
	refused("node:note:n", event.MemoryRetracted{Key: event.TextKey, Supersedes: created.ID})

	s.Add(event.Event{Type: event.TypeVectorStored, EntityID: "vec:doc", Metadata: []byte(`{"project": "secret", "embedding": [1, 0]}`)})
	refused("doc", node)
}

func TestATenantIsNotToldWhyTheModelFailed(t *testing.T) {
	m := featuretest.NewModel("a", 16)
	s := open(t, embedder(m))
	reader := s.as(readOnly)
	s.Say("bad", "poison")
	s.Say("cat", "the cat sleeps")
	for _, down := range []bool{false, true} {
		m.Down.Store(down)
		for _, reason := range []string{
			must(s.Sync(reader, runtime.StatusRequest{}))(t).Embedding.Reason,
			must(s.Recall(reader, runtime.RecallRequest{Query: "kitten"}))(t).Arms["vector"].Reason,
		} {
			if featuretest.Mentions(t, reason, "an admin of the whole store"); strings.Contains(reason, "cannot read") || strings.Contains(reason, "is down") {
				t.Errorf("a tenant's token was told %q", reason)
			}
		}
	}
}

// lineage returns three admins, each made by the one before.
func (s *store) lineage() (tokens []runtime.NewToken) {
	ctx := s.t.Context()
	for range 3 {
		made := must(s.CreateToken(ctx, runtime.TokenRequest{Name: "admin", Grant: runtime.Grant{Rights: adminRight}}))(s.t)
		next, done, err := s.Hosted().Access.Authenticate(s.t.Context(), made.Secret)
		ctx, tokens = must(next, err)(s.t), append(tokens, made)
		s.t.Cleanup(done)
	}
	return tokens
}

func TestACascadeRevokesEveryDescendantAndABackupKeepsThat(t *testing.T) {
	s := open(t)
	leaked, kept := s.lineage(), s.lineage()
	must(s.RevokeToken(t.Context(), runtime.TokenLookup{Token: kept[0].ID}))(t)
	must(s.RevokeToken(t.Context(), runtime.TokenLookup{Token: leaked[1].ID}))(t)
	must(s.RevokeToken(t.Context(), runtime.TokenLookup{Token: leaked[0].ID, Cascade: true}))(t)
	for _, s := range []*store{s, restored(t, s.backup(), nil)} {
		if s.accepts(leaked[0]) || s.accepts(leaked[2]) || s.accepts(kept[0]) || !s.accepts(kept[1]) || !s.Hosted().Access.NeedsToken() {
			t.Errorf("the tokens are %+v", must(s.Tokens(t.Context(), ""))(t))
		}
	}
}

func TestKafkaDaemonsShareTokensAndRevocations(t *testing.T) {
	t.Parallel()
	a, b := pair(t)
	tokens := a.lineage()
	ctx, done, err := b.Hosted().Access.Authenticate(t.Context(), tokens[2].Secret)
	if err != nil || !b.Hosted().Access.NeedsToken() {
		t.Fatalf("a token that another daemon has just made gave %v", err)
	}
	defer done()
	must(a.RevokeToken(t.Context(), runtime.TokenLookup{Token: tokens[0].ID, Cascade: true}))(t)
	if b.Hosted().Setup.KeepCurrent(t.Context()); !errors.Is(context.Cause(ctx), runtime.ErrUnauthenticated) {
		t.Errorf("after its revocation elsewhere, a call has %v", context.Cause(ctx))
	}

	// A daemon that has yet to hear of a revocation would let this through.
	late := must(b.CreateToken(context.WithoutCancel(ctx), runtime.TokenRequest{Name: "late", Grant: readOnly}))(t)
	if b.accepts(late) {
		t.Error("a token that was made after its maker's revocation works")
	}
}

func openForAccess(t *testing.T, dir string) *runtime.Store {
	t.Helper()
	store, err := runtime.Open(t.Context(), runtime.Options{Dir: dir, InMemory: dir == "", Lazy: true})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { store.Close() })
	return store
}

// holding makes a token, and returns a context that has it.
func holding(t *testing.T, store *runtime.Store, tenant string, grant runtime.Grant) (context.Context, runtime.NewToken) {
	t.Helper()
	made, err := store.CreateToken(t.Context(), runtime.TokenRequest{Tenant: tenant, Name: "holder", Grant: grant})
	if err != nil {
		t.Fatal(err)
	}
	ctx, done, err := store.Hosted().Access.Authenticate(t.Context(), made.Secret)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(done)
	return ctx, made
}

var adminRight = []runtime.Right{runtime.RightAdmin}

func TestATenantsPluginMemoryBindsThatTenantAtOnce(t *testing.T) {
	store := openForAccess(t, "")
	graph := func(tenant string) runtime.Health {
		t.Helper()
		answer, err := store.Query(t.Context(), runtime.QueryRequest{Tenant: tenant, Plugin: "graph", Query: "stats"})
		if err != nil {
			t.Fatal(err)
		}
		return answer.Status
	}
	limit := func(bytes uint64) {
		t.Helper()
		if _, err := store.SetLimits(t.Context(), runtime.TenantLimits{Tenant: "small", Limits: runtime.Limits{PluginMemoryBytes: bytes}}); err != nil {
			t.Fatal(err)
		}
	}
	graph("small")
	limit(16 << 20)
	for range 40 {
		for _, tenant := range []string{"small", "large"} {
			if _, err := store.Remember(t.Context(), runtime.RememberRequest{Tenant: tenant, Text: strings.Repeat("x", 500_000)}); err != nil {
				t.Fatal(err)
			}
		}
	}
	if small, large := graph("small"), graph("large"); small == runtime.OK || large != runtime.OK {
		t.Errorf("the limited tenant is %s, and the other %s", small, large)
	}
	if limit(0); graph("small") != runtime.OK {
		t.Error("lifting the limit did not let the projection go on")
	}
}
