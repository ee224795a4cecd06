package runtime_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/featuretest"
)

func embedder(m *featuretest.Model) func(*runtime.Options) {
	return func(o *runtime.Options) { o.Embedder = m }
}

func (s *store) sync() runtime.Status {
	s.t.Helper()
	return must(s.Sync(s.t.Context(), runtime.StatusRequest{}))(s.t)
}

func TestEmbeddingsAreDerivedOnceAndNeverByARebuild(t *testing.T) {
	t.Parallel()
	m := featuretest.NewModel("a", 16)
	s := open(t, embedder(m))
	s.Say("cat", "the cat sleeps")
	boat := s.Say("boat", "the boat leaks")
	if status := must(s.Status(t.Context(), runtime.StatusRequest{}))(t); status.Embedding.Pending != 2 || status.Status != runtime.Partial || m.Documents.Load() != 0 {
		t.Errorf("before anyone asks: %+v", status.Embedding)
	}
	s.Means(runtime.RecallRequest{Query: "kitten"}, "cat", runtime.OK)

	s.close()
	if err := os.RemoveAll(filepath.Join(s.options.Dir, "projections")); err != nil {
		t.Fatal(err)
	}
	s.restart()
	must(s.Rebuild(t.Context(), "vector"))(t)
	s.Means(runtime.RecallRequest{Query: "ship"}, "boat", runtime.OK)
	if status := s.sync(); status.Status != runtime.OK || status.Events != 2 || m.Documents.Load() != 2 {
		t.Errorf("%d texts were embedded: %+v", m.Documents.Load(), status)
	}

	if page := must(s.Events(t.Context(), runtime.EventsRequest{}))(t); page.Count != 2 {
		t.Errorf("embeddings show among events: %+v", page)
	}
	var derived event.EmbeddingDerived
	page := must(s.Events(t.Context(), runtime.EventsRequest{Types: []string{"memrt.*"}}))(t)
	if err := json.Unmarshal(page.Events[1].Payload, &derived); err != nil || derived.SourceID != "boat" || derived.Model != "a" {
		t.Errorf("got %+v, %v", derived, err)
	}
	s.Add(event.Event{Type: "t", EntityID: "chat:boat", ExpectedOffset: &boat})
}

func TestAppendsDoNotWaitForTheModelAndRecallSaysWhatIsPending(t *testing.T) {
	t.Parallel()
	m := featuretest.NewModel("a", 16)
	s := open(t, embedder(m), eager)
	s.Say("cat", "the cat sleeps")
	s.sync()
	m.Stall.Lock()
	s.Say("boat", "the boat leaks")
	r := must(s.Recall(t.Context(), runtime.RecallRequest{Query: "boat", Wait: 2 * time.Second}))(t)
	m.Stall.Unlock()
	if featuretest.Mentions(t, r.Arms["vector"].Reason, "1 event is not embedded yet"); r.Arms["vector"].Status != runtime.Partial || r.Arms["bm25"].Hits != 1 {
		t.Errorf("got %+v", r)
	}
	s.Means(runtime.RecallRequest{Query: "ship"}, "boat", runtime.OK)
}

func TestADaemonWorksOffTheBacklogUnasked(t *testing.T) {
	t.Parallel()
	s := open(t)
	s.Say("cat", "the cat sleeps")
	s.options.Embedder, s.options.Lazy = featuretest.NewModel("a", 16), false
	s.restart()
	if page := must(s.Events(t.Context(), runtime.EventsRequest{Types: []string{"memrt.*"}, Wait: time.Minute}))(t); page.Count != 1 {
		t.Errorf("got %+v", page)
	}
}

func TestOneTextThatTheModelRefusesHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	s := open(t, embedder(featuretest.NewModel("a", 16)))
	offset := s.Say("bad", "poison")
	for i := range 10 {
		s.Say(fmt.Sprint(i), "filler")
	}
	s.Say("cat", "the cat sleeps")
	if status := s.sync(); status.Embedding.Pending != 1 {
		t.Errorf("got %+v", status.Embedding)
	}
	featuretest.Mentions(t, s.Means(runtime.RecallRequest{Query: "kitten"}, "cat", runtime.Partial).Arms["vector"].Reason, fmt.Sprint("offset ", offset), "cannot read that")
	s.Write("retraction", "chat:bad", event.MemoryRetracted{Key: "message", Supersedes: "bad"})
	if status := s.sync(); status.Status != runtime.OK {
		t.Errorf("once it is retracted: %+v", status.Embedding)
	}
}

func TestAModelsErrorGoesWithTheEventThatItMayQuote(t *testing.T) {
	t.Parallel()
	s := open(t, embedder(featuretest.NewModel("a", 16)))
	kept, forgotten := s.Say("kept", "poison"), s.Say("forgotten", "more poison")
	s.Say("cat", "the cat sleeps")
	featuretest.Mentions(t, s.sync().Embedding.Reason, fmt.Sprint("offset ", forgotten))
	must(s.Forget(t.Context(), runtime.ForgetRequest{IDs: []string{"forgotten"}}))(t)
	status := must(s.Status(t.Context(), runtime.StatusRequest{}))(t)
	if reason := status.Embedding.Reason; reason == "" || strings.Contains(reason, fmt.Sprint("offset ", forgotten)) {
		t.Errorf("the status says %q", reason)
	}
	featuretest.Mentions(t, s.sync().Embedding.Reason, fmt.Sprint("offset ", kept))
}

func TestATextForgottenMidwayGoesToTheModelNoMore(t *testing.T) {
	t.Parallel()
	// A refused call is halved down to one chunk, which is tried again.
	for sentence, wantCalls := range map[string]int64{"Nothing much happened then. ": 1, "Then more poison came. ": 8} {
		var s *store
		var calls atomic.Int64
		s = open(t, func(o *runtime.Options) {
			o.Embedder = featuretest.Watched{Embedder: featuretest.NewModel("a", 16), Called: func(texts []string) {
				if strings.Contains(texts[0], sentence) && calls.Add(1) == 1 {
					if _, err := s.Forget(t.Context(), runtime.ForgetRequest{IDs: []string{"long"}}); err != nil {
						t.Error(err)
					}
				}
			}}
		})
		s.Say("long", strings.Repeat(sentence, 9000))
		if status := s.sync(); calls.Load() != wantCalls || status.Embedding.Reason != "" {
			t.Errorf("the model was given %q %d times, and the status is %+v", sentence, calls.Load(), status.Embedding)
		}
	}
}
