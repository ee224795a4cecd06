package runtime_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"sync/atomic"

	"github.com/memrt/memrt/internal/spool"
	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/capture"
	"github.com/memrt/memrt/runtime/internal/featuretest"
)

// lostAt holds a diagnosis to its reason, and to words of its detail or remedy.
func (s *store) lostAt(want runtime.Absence, expect string, request runtime.RecallRequest, words ...string) runtime.Diagnosis {
	s.t.Helper()
	d := must(s.WhyNot(s.t.Context(), runtime.WhyNotRequest{RecallRequest: request, Expect: expect}))(s.t)
	if d.Reason != want || d.Remedy == "" {
		s.t.Errorf("%q in %q: got %s (%s), want %s", expect, request.Query, d.Reason, d.Detail, want)
	}
	featuretest.Mentions(s.t, d.Detail+" "+d.Remedy, words...)
	return d
}

func TestWhyNotTellsOfAMissingEmbedding(t *testing.T) {
	t.Parallel()
	m := featuretest.NewModel("a", 16)
	s := open(t, embedder(m))
	s.Say("cat", "the cat sleeps")
	s.Say("bad", "the cat ate poison")
	s.sync()
	kitten := runtime.RecallRequest{Query: "kitten"}
	s.lostAt("delivered", "cat", kitten)
	s.lostAt("not_enriched", "bad", kitten, "cannot read that")
	m.Down.Store(true)
	s.lostAt("not_enriched", "cat", kitten, "the model is down")
}

func TestWhyNotLooksInTheSpool(t *testing.T) {
	t.Parallel()
	s := open(t)
	hooks := spool.In(s.options.Dir)
	add := func(o capture.Observation) {
		if err := hooks.Add("", &o); err != nil {
			t.Fatal(err)
		}
	}
	add(capture.Observation{ID: "bad", Kind: capture.Prompt, Session: "s", Project: "p", Text: "feed the otter", Time: time.Now().Add(100 * time.Hour)})
	s.restart()
	s.lostAt("rejected", "bad", runtime.RecallRequest{Query: "otter"}, "clock")
	s.lostAt("rejected", "feed the otter", runtime.RecallRequest{Query: "otter"}, `"bad"`)

	// A file where rejected observations go stops the spool at the next that is refused.
	s.close()
	rejected := filepath.Join(hooks.Dir(), "rejected")
	if err := errors.Join(os.RemoveAll(rejected), os.WriteFile(rejected, nil, 0o600)); err != nil {
		t.Fatal(err)
	}
	add(capture.Observation{ID: "nameless", Kind: capture.Prompt})
	add(capture.Observation{ID: "good", Kind: capture.Prompt, Session: "s", Project: "p", Text: "wash the otter"})
	s.restart()
	otter := runtime.RecallRequest{Query: "otter", Types: []string{"agent.*"}}
	s.lostAt("spooled", "good", otter, "memrt sync")
	if d := s.lostAt("never_captured", "other", otter); d.Status != runtime.Partial {
		t.Errorf("with a spool that cannot be read, got %+v", d)
	}
	if err := os.Remove(rejected); err != nil {
		t.Fatal(err)
	}
	s.sync()
	s.lostAt("delivered", "good", otter)
}

func TestWhyNotTellsOfASummaryThatIsNotEnriched(t *testing.T) {
	t.Parallel()
	var up atomic.Bool
	a := open(t, chatServer(t, up.Load)).session("shop", "s1")
	a.AddRateLimiting()
	a.sync()
	throttled := runtime.RecallRequest{Query: "throttled", Arms: []string{"bm25"}, NodeType: "session"}
	a.lostAt("not_enriched", a.Summary().ID, throttled, "the summariser failed")
	up.Store(true)
	a.sync()
	a.lostAt("delivered", a.Summary().ID, throttled)
}
