package runtime_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/memrt/memrt/internal/plugintest"
	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/featuretest"
)

func (s *store) forget(request runtime.ForgetRequest) runtime.Forgotten {
	s.t.Helper()
	return must(s.Forget(s.t.Context(), request))(s.t)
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
	before := s.Chatter()
	s.catchUp()
	s.restart()
	s.Chatter()
	s.Say("quiet", "xyzzy is the word")
	then := s.Say("loud", "plugh it is!")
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
	if kept := s.projection("hoarder"); kept.Checkpoint != before && kept.Checkpoint != 0 || kept.DeadLetters != 0 || len(s.checkpoints("hoarder")) != 1 {
		t.Errorf("got %+v and %v, want no dead letter, and the checkpoint from before", kept, s.checkpoints("hoarder"))
	}
	for _, step := range []func(){func() {}, s.restart, func() { must(s.Rollback(t.Context(), "hoarder"))(t) }} {
		step()
		shown := s.hoarded(runtime.AsOf{}) + s.hoarded(runtime.AsOfOffset(then-1)) +
			fmt.Sprint(must(s.PluginLog(t.Context(), runtime.ProjectionRequest{Plugin: "hoarder"}))(t), s.Hits(runtime.RecallRequest{Query: "xyzzy"}))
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
	s.Say("secret", "xyzzy")
	s.Chatter()
	s.catchUp()
	s.restart()
	copyFiles(t, saved, s.options.Dir, "projections")
	s.forget(runtime.ForgetRequest{EntityID: "chat:secret"})
	s.close()
	copyFiles(t, s.options.Dir, saved, "projections")
	s.restart()
	if ids, held := s.Hits(runtime.RecallRequest{Query: "xyzzy"}), s.filesWith("xyzzy"); ids != nil || held != nil {
		t.Fatalf("recall finds %v, and %v hold it", ids, held)
	}
}

func TestForgettingFollowsVectors(t *testing.T) {
	m := featuretest.NewModel("m", 4)
	s := open(t, embedder(m))
	node := event.NodeEntity("pet", "1")
	s.Write("made", node, event.NodeCreated{ID: "1", NodeType: "pet", Properties: map[string]any{"name": "Tom"}})
	s.Write("kind", node, event.NodeUpdated{Properties: map[string]any{"kind": "kitten"}})
	s.catchUp() // Or else the next update replaces it before it is embedded.
	s.Write("home", node, event.NodeUpdated{Properties: map[string]any{"home": "a ship"}})
	s.Say("other", "bread")
	s.catchUp()
	if got := s.forget(runtime.ForgetRequest{IDs: []string{"kind"}}); got.Types[event.TypeEmbeddingDerived] != 2 {
		t.Fatalf("got %+v, want the vectors of it and of the later update", got)
	}
	hit := s.Means(runtime.RecallRequest{Query: "boat"}, "home", runtime.OK).Hits[0]
	if hit.Text != "Tom\na ship" || m.Documents.Load() != 5 {
		t.Fatalf("got %q after %d embeddings", hit.Text, m.Documents.Load())
	}
}

func TestAVectorUnderWayIsNotStored(t *testing.T) {
	m := featuretest.NewModel("m", 4)
	s := open(t, embedder(m), eager)
	m.Stall.Lock()
	s.Say("secret", "kitten")
	for !slices.ContainsFunc(must(s.Activity(t.Context()))(t), func(w runtime.Work) bool { return w.Label == "embedding" }) {
		time.Sleep(time.Millisecond)
	}
	s.forget(runtime.ForgetRequest{IDs: []string{"secret"}})
	m.Stall.Unlock()
	s.catchUp()
	if page := must(s.Events(t.Context(), runtime.EventsRequest{Types: []string{event.TypeEmbeddingDerived}}))(t); page.Count != 0 {
		t.Fatalf("got %s", page.Events[0].Payload)
	}
}

func TestForgettingFollowsDerivation(t *testing.T) {
	s := open(t)
	summary := featuretest.Note("summary", `{"derived_from":[7,"b","a"]}`)
	s.Add(featuretest.Note("early", `{"derived_from":"summary"}`), featuretest.Note("a", `{"session_id":"s"}`), featuretest.Note("b", `{}`), summary)
	if from := must(s.Why(t.Context(), runtime.WhyRequest{ID: "early"}))(t).Subject.DerivedFrom; len(from) != 3 {
		t.Errorf("why follows derivation to %+v, and not as far as erasure does", from)
	}
	must(s.Append(t.Context(), "other", featuretest.Note("a", `{"session_id":"s"}`)))(t)
	if got := s.forget(runtime.ForgetRequest{SessionID: "s"}); got.Events != 1 || got.Derived != 2 {
		t.Fatalf("got %+v", got)
	}
	s.Add(summary)
	if _, err := s.Append(t.Context(), "", featuretest.Note("late", `{"derived_from":["a"]}`)); !errors.Is(err, runtime.ErrConflict) {
		t.Fatalf("got %v for an event derived from a forgotten one", err)
	}
	s.WantEvents("b")
	must(s.Event(t.Context(), "other", "a"))(t)
}
