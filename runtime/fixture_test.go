package runtime_test

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/internal/featuretest"
)

const (
	spooledText    = "Left by a hook."
	unreadableText = "The model cannot read this."
)

var keyedCall = runtime.AddMemoriesRequest{
	UserID: "ana", SessionID: "chat", IdempotencyKey: "first", Metadata: runtime.MemoryMetadata{"topic": []byte(`"home"`)},
	Messages: runtime.ChatMessages(`[{"role":"user","content":"city=Oslo"},{"role":"assistant","content":"Noted."}]`),
}

// fixture is answers.json: what the build that wrote a store answered from it.
type fixture struct {
	// Secret is that of a token, which opens nothing but the fixture.
	Secret  string          `json:"secret"`
	Answers json.RawMessage `json:"answers"`
}

func fixtureModel() *featuretest.Model { return featuretest.NewModel("topics", 16) }

func fixtureExtractor(t *testing.T) *factFinder {
	return &factFinder{t: t, before: func(_ context.Context, message string) (string, error) {
		return map[string]string{unreadableText: "not JSON"}[message], nil
	}}
}

// fixtureAnswers asks about every kind of stored event. It leaves out what a
// better built-in plugin may change, such as scores.
func (s *store) fixtureAnswers(secret string) map[string]any {
	t, ctx := s.t, s.t.Context()
	holder, done, err := s.Hosted().Access.Authenticate(ctx, secret)
	must(0, err)(t)
	defer done()
	answers := map[string]any{
		"events":      s.eventDigests(),
		"plugins":     slices.DeleteFunc(must(s.Plugins(ctx))(t), func(p runtime.Plugin) bool { return p.Builtin }),
		"schemas":     slices.DeleteFunc(must(s.Schemas(ctx))(t), func(schema runtime.Schema) bool { return schema.Builtin }),
		"tokens":      must(s.Tokens(ctx, ""))(t),
		"holder":      runtime.TokenOf(holder),
		"limits":      must(s.Limits(ctx, "default"))(t),
		"authorities": must(s.Authorities(ctx, runtime.AuthoritiesRequest{}))(t),
		"retention":   must(s.Retention(ctx, ""))(t),
		"records":     must(s.Records(ctx, runtime.RecordsRequest{}))(t),
		"receipts":    must(s.Receipts(ctx, ""))(t),
		"selected":    s.why("decision").Recall.Selected,
		"by keyword":  s.Hits(runtime.RecallRequest{Query: "stove", Arms: []string{"bm25"}})[0],
		"by meaning":  s.Means(runtime.RecallRequest{Query: "ship"}, "boat", runtime.OK).Hits[0].ID,
		"resent":      must(s.Append(ctx, "", trailEvent("forgotten", "shop", "again")))(t).Appended,
		"users":       s.userAnswers(),
		"curated":     s.curatedAnswers(),
		"valid":       must(s.Events(ctx, runtime.EventsRequest{EntityID: leaseEvent().EntityID}))(t).Events,
		"fates":       []runtime.State{s.why("pending").Subject.State, s.why("region").Subject.State},
	}
	for name, q := range map[string]runtime.QueryRequest{
		"trail":        {Tenant: "trail", Plugin: "trail", Query: "state"},
		"trail as of":  {Tenant: "trail", Plugin: "trail", Query: "state", AsOf: runtime.AsOfOffset(100)},
		"sdk scalars":  {Tenant: "sdk", Plugin: "conformance", Query: "scalars"},
		"sdk nested":   {Tenant: "sdk", Plugin: "conformance", Query: "nested"},
		"sdk notes":    {Tenant: "sdk", Plugin: "conformance", Query: "notes"},
		"sdk envelope": {Tenant: "sdk", Plugin: "conformance", Query: "envelopes"},
		"sdk allow":    {Tenant: "sdk", Plugin: "conformance", Query: "allowed", Arguments: []byte(`{"offsets":[1,2,3,4,5,6,7,8]}`)},
	} {
		answer := must(s.Query(ctx, q))(t)
		answers[name] = map[string]any{"result": answer.Result, "status": answer.Status, "dead_letters": answer.DeadLetters}
	}
	return answers
}

// userAnswers has each user's memories and erasures, and what a retry of keyedCall stores.
func (s *store) userAnswers() map[string]any {
	t, ctx, answers := s.t, s.t.Context(), map[string]any{}
	users := must(s.Users(ctx, runtime.UsersRequest{}))(t).Users
	for _, user := range users {
		u := s.speaker(user.UserID)
		answers[u.id] = map[string]any{
			"memories": must(s.UserMemories(ctx, runtime.UserMemoriesRequest{UserID: u.id}))(t).Memories,
			"receipts": must(s.Receipts(u.ctx, ""))(t),
			"resent":   must(s.AddMemories(ctx, keyedCall))(t),
		}
	}
	answers["all"] = users
	answers["erased"] = map[string]any{"receipts": must(s.Receipts(s.speaker("erased").ctx, ""))(t)}
	return answers
}

// curatedAnswers has the pinned memories, the rules and the imported notes.
func (s *store) curatedAnswers() []runtime.ListedMemory {
	return slices.DeleteFunc(must(s.List(s.t.Context(), runtime.ListRequest{}))(s.t).Memories, func(m runtime.ListedMemory) bool {
		return !m.Pinned && m.Kind != "rule" && m.File == ""
	})
}

// eventDigests has a line for each event of the default tenant and its users.
func (s *store) eventDigests() (lines []string) {
	for _, e := range s.exported(runtime.ExportRequest{}) {
		sum := sha256.Sum256(fmt.Appendln(nil, e.EntityID, e.Payload, e.Metadata, e.Timestamp.UnixNano(), e.RecordedAt.UnixNano(),
			e.Stamp.Standing, e.Stamp.Source, e.Stamp.Writer, e.Stamp.Route))
		lines = append(lines, fmt.Sprintf("%d %s %s %x", e.Offset, e.Type, e.ID, sum[:6]))
	}
	return lines
}

func exactJSON(t *testing.T, data []byte) (value any) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	must(0, decoder.Decode(&value))(t)
	return value
}

// wantAtLeast compares JSON values. An object may have gained members.
func wantAtLeast(t *testing.T, path string, got, want any) {
	t.Helper()
	switch want := want.(type) {
	case map[string]any:
		members, _ := got.(map[string]any)
		for name := range want {
			wantAtLeast(t, path+"."+name, members[name], want[name])
		}
	case []any:
		elements, _ := got.([]any)
		if len(elements) != len(want) {
			t.Errorf("%s is %v, want %v", path, got, want)
			return
		}
		for i := range want {
			wantAtLeast(t, fmt.Sprint(path, ".", i), elements[i], want[i])
		}
	default:
		if got != want {
			t.Errorf("%s is %v, want %v", path, got, want)
		}
	}
}

func (s *store) wantFixture(dir string, m *featuretest.Model, extractor *factFinder) {
	var f fixture
	must(0, json.Unmarshal(must(os.ReadFile(filepath.Join(dir, "answers.json")))(s.t), &f))(s.t)
	wantAtLeast(s.t, "answers", exactJSON(s.t, must(json.Marshal(s.fixtureAnswers(f.Secret)))(s.t)), exactJSON(s.t, f.Answers))
	if verified := must(s.Verify(s.t.Context()))(s.t); m.Documents.Load() != 0 || !verified.OK {
		s.t.Errorf("%d texts were embedded again, and verify finds %q", m.Documents.Load(), verified.Problems)
	}
	// A sync tries again what the model could not read, and the marks spare it the rest.
	must(s.Sync(s.speaker("ana").ctx, runtime.StatusRequest{}))(s.t)
	if again := slices.DeleteFunc(extractor.shown, func(text string) bool { return text == unreadableText }); len(again) > 0 {
		s.t.Errorf("the model was shown %q again", again)
	}
	s.Say("new", "The store still takes writes.")
	s.forget(runtime.ForgetRequest{IDs: []string{"kitten"}})
	if held := s.filesWith("stove"); held != nil {
		s.t.Errorf("%q hold a forgotten event", held)
	}
}

// If this fails, mend the code. A fixture is what users have on their disks.
func TestEveryFormatStillOpens(t *testing.T) {
	t.Parallel()
	dirs := must(filepath.Glob("testdata/format*"))(t)
	if len(dirs) == 0 {
		t.Fatal("there is no fixture")
	}
	for _, dir := range dirs {
		t.Run(filepath.Base(dir)+"/data", func(t *testing.T) {
			m, extractor := fixtureModel(), fixtureExtractor(t)
			s := open(t, embedder(m), extractor.option, func(o *runtime.Options) { must(0, os.CopyFS(o.Dir, os.DirFS(filepath.Join(dir, "data"))))(t) })
			featuretest.Mentions(t, string(must(s.Event(t.Context(), "hooks", "spooled"))(t).Payload), spooledText)
			s.wantFixture(dir, m, extractor)
		})
		t.Run(filepath.Base(dir)+"/backup", func(t *testing.T) {
			m, extractor := fixtureModel(), fixtureExtractor(t)
			restored(t, must(os.ReadFile(filepath.Join(dir, "backup.zst")))(t), nil, embedder(m), extractor.option).wantFixture(dir, m, extractor)
		})
	}
}

func (s *store) why(id string) runtime.Provenance {
	s.t.Helper()
	p := must(s.Why(s.t.Context(), runtime.WhyRequest{ID: id}))(s.t)
	if p.Status != runtime.OK {
		s.t.Fatalf("why %s: %s", id, p.Reason)
	}
	return p
}
