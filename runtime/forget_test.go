package runtime_test

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/memrt/memrt/internal/plugintest"
	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
)

func (s *store) forget(request runtime.ForgetRequest) runtime.Forgotten {
	s.t.Helper()
	return must(s.Forget(s.t.Context(), request))(s.t)
}

// filesWith lists the files that hold any of some texts. No file in a data
// directory compresses what events hold.
func (s *store) filesWith(texts ...string) (paths []string) {
	s.t.Helper()
	must(0, filepath.WalkDir(s.options.Dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		data, _ := os.ReadFile(path) // A checkpoint may be gone by now.
		if slices.ContainsFunc(texts, func(text string) bool { return bytes.Contains(data, []byte(text)) }) {
			paths = append(paths, strings.TrimPrefix(path, s.options.Dir))
		}
		return nil
	}))(s.t)
	return paths
}

// chatter writes enough for a checkpoint.
func (s *store) chatter() uint64 {
	s.t.Helper()
	events := make([]event.Event, 300)
	for i := range events {
		events[i] = must(event.New("chat", event.MessageRecorded{Speaker: "Bo", Text: fmt.Sprint("filler ", i)}))(s.t)
	}
	return s.append(events...)
}

func (s *store) catchUp() { must(s.Sync(s.t.Context(), runtime.StatusRequest{}))(s.t) }

func (s *store) hoarded(asOf runtime.AsOf) string {
	s.t.Helper()
	return string(must(s.Query(s.t.Context(), runtime.QueryRequest{Plugin: "hoarder", Query: "all", AsOf: asOf}))(s.t).Result)
}

func TestForgottenIsGoneFromAPluginThatKnowsNothingOfIt(t *testing.T) {
	s := open(t)
	install := func(version string) {
		must(s.Install(t.Context(), runtime.InstallRequest{Module: plugintest.Build(t, "testdata/hoarder", version), Force: true}))(t)
	}
	install("1")
	before := s.chatter()
	s.catchUp()
	s.restart()
	s.chatter()
	s.say("quiet", "xyzzy is the word")
	then := s.say("loud", "plugh it is!")
	s.catchUp()
	install("2") // The checkpoints of 1 stay, for a rollback.
	s.catchUp()
	s.restart()
	for _, secret := range []string{"xyzzy", "plugh"} {
		if held := s.filesWith(secret); len(held) < 4 {
			t.Fatalf("only %v hold %s: the log, bm25 and both versions should", held, secret)
		}
	}
	if !strings.Contains(s.hoarded(runtime.AsOfOffset(then-1)), "xyzzy") {
		t.Fatal("the past lacks the secret")
	}

	if got := s.forget(runtime.ForgetRequest{IDs: []string{"quiet", "loud"}}); got.Events != 2 {
		t.Fatalf("got %+v", got)
	}
	if held := s.filesWith("xyzzy", "plugh", "chat:quiet"); held != nil {
		t.Errorf("%v still hold it", held)
	}
	if kept := s.projection("hoarder"); kept.Checkpoint != before && kept.Checkpoint != 0 || kept.DeadLetters != 0 || len(s.checkpoints("bm25")) != 1 {
		t.Errorf("got %+v and %v, want no dead letter, and the checkpoint from before", kept, s.checkpoints("bm25"))
	}
	for _, step := range []func(){func() {}, s.restart, func() { must(s.Rollback(t.Context(), "hoarder"))(t) }} {
		step()
		shown := s.hoarded(runtime.AsOf{}) + s.hoarded(runtime.AsOfOffset(then-1)) +
			fmt.Sprint(must(s.PluginLog(t.Context(), runtime.ProjectionRequest{Plugin: "hoarder"}))(t), s.recall(runtime.RecallRequest{Query: "xyzzy"}))
		if strings.Contains(shown, "xyzzy") || strings.Contains(shown, "quiet") || strings.Count(shown, `"filler 299"`) != 4 {
			t.Fatalf("got %.200s", shown[len(shown)-200:])
		}
	}
}

// copyFiles copies part of a data directory over the same part of another.
func copyFiles(t *testing.T, to, from, part string) {
	t.Helper()
	must(0, errors.Join(os.RemoveAll(filepath.Join(to, part)), os.CopyFS(filepath.Join(to, part), os.DirFS(filepath.Join(from, part)))))(t)
}

func TestAnOldCheckpointBringsNothingBack(t *testing.T) {
	s, saved := open(t), t.TempDir()
	s.say("secret", "xyzzy")
	s.chatter()
	s.catchUp()
	s.restart()
	copyFiles(t, saved, s.options.Dir, "projections")
	s.forget(runtime.ForgetRequest{EntityID: "chat:secret"})
	s.close()
	copyFiles(t, s.options.Dir, saved, "projections")
	s.restart()
	if ids, held := s.recall(runtime.RecallRequest{Query: "xyzzy"}), s.filesWith("xyzzy"); ids != nil || held != nil {
		t.Fatalf("recall finds %v, and %v hold it", ids, held)
	}
}

func TestForgettingFollowsVectors(t *testing.T) {
	m := newModel("m", 4)
	s := open(t, embedder(m))
	node := event.NodeEntity("pet", "1")
	s.write("made", node, event.NodeCreated{ID: "1", NodeType: "pet", Properties: map[string]any{"name": "Tom"}})
	s.write("kind", node, event.NodeUpdated{Properties: map[string]any{"kind": "kitten"}})
	s.write("home", node, event.NodeUpdated{Properties: map[string]any{"home": "a ship"}})
	s.say("other", "bread")
	s.catchUp()
	if got := s.forget(runtime.ForgetRequest{IDs: []string{"kind"}}); got.Types[event.TypeEmbeddingDerived] != 2 {
		t.Fatalf("got %+v, want the vectors of it and of the later update", got)
	}
	hit := s.means(runtime.RecallRequest{Query: "boat"}, "home", runtime.OK).Hits[0]
	if hit.Text != "Tom\na ship" || m.documents.Load() != 5 {
		t.Fatalf("got %q after %d embeddings", hit.Text, m.documents.Load())
	}
}

func TestAVectorUnderWayIsNotStored(t *testing.T) {
	m := newModel("m", 4)
	s := open(t, embedder(m), eager)
	m.stall.Lock()
	s.say("secret", "kitten")
	for !slices.ContainsFunc(must(s.Activity(t.Context()))(t), func(w runtime.Work) bool { return w.Label == "embedding" }) {
		time.Sleep(time.Millisecond)
	}
	s.forget(runtime.ForgetRequest{IDs: []string{"secret"}})
	m.stall.Unlock()
	s.catchUp()
	if page := must(s.Events(t.Context(), runtime.EventsRequest{Types: []string{event.TypeEmbeddingDerived}}))(t); page.Count != 0 {
		t.Fatalf("got %s", page.Events[0].Payload)
	}
}

func withMetadata(id, metadata string) event.Event {
	return event.Event{ID: id, Type: "note." + id, EntityID: id, Payload: []byte(`{"text":"word"}`), Metadata: []byte(metadata)}
}

func (s *store) wantEvents(want string) {
	s.t.Helper()
	var ids []string
	for _, e := range must(s.Events(s.t.Context(), runtime.EventsRequest{}))(s.t).Events {
		ids = append(ids, e.ID)
	}
	if got := strings.Join(ids, " "); got != want {
		s.t.Fatalf("the events are %q, want %q", got, want)
	}
}

func TestForgettingFollowsDerivation(t *testing.T) {
	s := open(t)
	summary := withMetadata("summary", `{"derived_from":[7,"b","a"]}`)
	s.append(withMetadata("early", `{"derived_from":"summary"}`), withMetadata("a", `{"session_id":"s"}`), withMetadata("b", `{}`), summary)
	if from := must(s.Why(t.Context(), runtime.WhyRequest{ID: "early"}))(t).Subject.DerivedFrom; len(from) != 3 {
		t.Errorf("why follows derivation to %+v, and not as far as erasure does", from)
	}
	must(s.Append(t.Context(), "other", withMetadata("a", `{"session_id":"s"}`)))(t)
	if got := s.forget(runtime.ForgetRequest{SessionID: "s"}); got.Events != 1 || got.Derived != 2 {
		t.Fatalf("got %+v", got)
	}
	s.append(summary)
	if _, err := s.Append(t.Context(), "", withMetadata("late", `{"derived_from":["a"]}`)); !errors.Is(err, runtime.ErrConflict) {
		t.Fatalf("got %v for an event derived from a forgotten one", err)
	}
	s.wantEvents("b")
	must(s.Event(t.Context(), "other", "a"))(t)
}

func TestForgettingANodeTakesItsEdges(t *testing.T) {
	s := open(t)
	for _, id := range []string{"a", "b", "c"} {
		s.write(id, event.NodeEntity("n", id), event.NodeCreated{ID: id, NodeType: "n"})
	}
	for _, id := range []string{"ab", "bc"} {
		s.write(id, event.EdgeEntity(id), event.EdgeCreated{ID: id, Source: "node:n:" + id[:1], Target: "node:n:" + id[1:], Relation: "r"})
	}
	s.write("unlink", "edge:ab", event.EdgeDeleted{})
	s.write("drop", "node:n:c", event.NodeDeleted{})
	s.forget(runtime.ForgetRequest{EntityID: "node:n:a"})
	s.wantEvents("b c bc unlink drop")
	s.forget(runtime.ForgetRequest{IDs: []string{"c", "drop"}})
	s.wantEvents("b unlink")
	if held := s.filesWith("node:n:a", "node:n:c"); held != nil {
		t.Fatalf("%v name the nodes", held)
	}
}

func TestRetentionIsOneErasure(t *testing.T) {
	s := open(t)
	s.append(withMetadata("raw", `{}`), withMetadata("shaped", `{"derived_from":["raw"]}`),
		withMetadata("said", `{}`), withMetadata("summary", `{"derived_from":["said"]}`))
	for _, rule := range []runtime.RetentionRule{
		{Type: "note.raw*", MaxAgeSeconds: 1, KeepDerived: true}, {Type: "note.said", MaxAgeSeconds: 1},
		{Type: "*", MaxAgeSeconds: 1, Route: event.RouteHook}, {Type: "note.shaped", MaxAgeSeconds: 3600},
	} {
		must(s.SetRetention(t.Context(), rule))(t)
	}
	time.Sleep(time.Second)
	s.restart()
	must(s.Expire(t.Context(), runtime.ExpireRequest{}))(t)
	s.wantEvents("shaped")
	if got := must(s.Receipts(t.Context(), ""))(t).Receipts; len(got) != 1 || got[0].Events != 3 || got[0].Cause != "retention" {
		t.Fatalf("got %+v", got)
	}
}

func TestALargeErasureHasOneReceipt(t *testing.T) {
	s := open(t)
	const count = 20_001
	for batch := range slices.Chunk(slices.Repeat([]event.Event{item(1, "xyzzy")}, count), event.MaxBatchEvents) {
		s.append(batch...)
	}
	s.forget(runtime.ForgetRequest{All: true})
	s.wantEvents("")
	if got := must(s.Receipts(t.Context(), ""))(t).Receipts; len(got) != 1 || got[0].Events != count || s.filesWith("xyzzy") != nil {
		t.Fatalf("got %+v and %v", got, s.filesWith("xyzzy"))
	}
}
