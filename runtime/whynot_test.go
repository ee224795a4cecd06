package runtime_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/memrt/memrt/internal/spool"
	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/capture"
	"github.com/memrt/memrt/runtime/event"
)

// lostAt holds a diagnosis to its reason, and to words of its detail or remedy.
func (s *store) lostAt(want runtime.Absence, expect string, request runtime.RecallRequest, words ...string) runtime.Diagnosis {
	s.t.Helper()
	d := must(s.WhyNot(s.t.Context(), runtime.WhyNotRequest{RecallRequest: request, Expect: expect}))(s.t)
	if d.Reason != want || d.Remedy == "" {
		s.t.Errorf("%q in %q: got %s (%s), want %s", expect, request.Query, d.Reason, d.Detail, want)
	}
	mentions(s.t, d.Detail+" "+d.Remedy, words...)
	return d
}

func TestWhyNotFollowsAMemoryThroughTheLog(t *testing.T) {
	t.Parallel()
	s := open(t)
	otter := runtime.RecallRequest{Query: "otter"}
	s.lostAt("never_captured", "an otter", otter)

	first := s.say("seen", "An  Otter swims")
	s.lostAt("delivered", "seen", otter, "rank 1")
	s.lostAt("no_match", "seen", runtime.RecallRequest{Query: "heron"}, "embedder")

	s.turn("far", "Bo", "an otter sleeps", metadata("project", "zoo"))
	if d := s.lostAt("out_of_scope", "far", runtime.RecallRequest{Query: "otter", Project: "farm", Types: []string{"agent.*"}, Since: time.Now().Add(time.Hour)}); !slices.Equal(d.Filters, []string{"project", "since"}) {
		t.Errorf("got %q", d.Filters)
	}
	s.lostAt("out_of_scope", "otter sleeps", runtime.RecallRequest{Query: "otter", AsOf: runtime.AsOfOffset(first)}, "as of offset 1")

	s.write("unseen", "chat:seen", event.MemoryRetracted{Key: event.TextKey, Supersedes: "seen"})
	s.lostAt("superseded", "seen", otter, `retracted by "unseen"`, "as of offset 2")
	s.lostAt("delivered", "seen", runtime.RecallRequest{Query: "otter", AsOf: runtime.AsOfOffset(2)})
	s.lostAt("delivered", "seen", runtime.RecallRequest{Query: "otter", IncludeHidden: true})
	if d := s.lostAt("delivered", "AN OTTER", otter); d.Matches != 2 || d.Memory.ID != "far" {
		t.Errorf("of %d matches, got %+v", d.Matches, d.Memory)
	}

	s.append(event.Event{ID: "mute", Type: "team.note", EntityID: "x", Payload: []byte(`{"body":"the otter bites"}`)})
	s.lostAt("not_indexed", "otter bites", otter, "payload.text")

	must(s.Forget(t.Context(), runtime.ForgetRequest{IDs: []string{"far"}}))(t)
	s.lostAt("forgotten", "far", otter)

	s.say("late", "otter")
	must(s.Remove(t.Context(), "bm25"))(t)
	s.lostAt("not_indexed", "late", otter, "bm25 cannot answer")
	must(s.Remove(t.Context(), "catalog"))(t)
	s.lostAt("not_indexed", "late", otter, "catalog")
}

func TestTheRemediesForLimitAndBudgetWork(t *testing.T) {
	t.Parallel()
	s := open(t)
	s.say("best", "otter otter")
	s.say("long", "otter "+strings.Repeat("swims ", 20))
	s.say("last", "otter "+strings.Repeat("dives ", 60))
	if d := s.lostAt("below_limit", "last", runtime.RecallRequest{Query: "otter", Limit: 2}, "Raise limit to 3"); d.Arms["bm25"].Rank != 3 {
		t.Errorf("got %+v", d.Arms)
	}
	var needed int
	d := s.lostAt("over_budget", "last", runtime.RecallRequest{Query: "otter", Limit: 3, MaxTokens: 10})
	must(fmt.Sscanf(d.Remedy, "Raise max_tokens to %d", &needed))(t)
	s.lostAt("over_budget", "last", runtime.RecallRequest{Query: "otter", Limit: 3, MaxTokens: needed - 1})
	s.lostAt("delivered", "last", runtime.RecallRequest{Query: "otter", Limit: 3, MaxTokens: needed})

	var crowd []event.Event
	for i := range 120 {
		crowd = append(crowd, must(event.New(fmt.Sprint(i), event.MessageRecorded{Speaker: "Bo", Text: "otter"}))(t))
	}
	s.append(crowd...)
	if arm := s.lostAt("below_limit", "last", runtime.RecallRequest{Query: "otter"}, "at least 100").Arms["bm25"]; arm.Rank != 0 || arm.Score == 0 {
		t.Errorf("past the arm's list, got %+v", arm)
	}
}

func TestWhyNotTellsOfAMissingEmbedding(t *testing.T) {
	t.Parallel()
	m := newModel("a", 16)
	s := open(t, embedder(m))
	s.say("cat", "the cat sleeps")
	s.say("bad", "the cat ate poison")
	s.sync()
	kitten := runtime.RecallRequest{Query: "kitten"}
	s.lostAt("delivered", "cat", kitten)
	s.lostAt("not_enriched", "bad", kitten, "cannot read that")
	m.down.Store(true)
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

func TestWhyNotTellsNothingOfOtherProjects(t *testing.T) {
	t.Parallel()
	s := open(t)
	for _, id := range []string{"secret", "erased"} {
		must(s.Remember(t.Context(), runtime.RememberRequest{ID: id, Project: "bank", Text: "vault code"}))(t)
	}
	must(s.Remember(t.Context(), runtime.RememberRequest{ID: "own", Project: "shop", Text: "vault of shoes"}))(t)
	must(s.Forget(t.Context(), runtime.ForgetRequest{IDs: []string{"erased"}}))(t)
	ask := func(expect string) string {
		request := runtime.WhyNotRequest{RecallRequest: runtime.RecallRequest{Query: "vault"}, Expect: expect}
		return string(must(json.Marshal(must(s.WhyNot(inProject(t, "shop"), request))(t)))(t))
	}
	nothing := ask("no such thing")
	mentions(t, nothing, `"never_captured"`, `"candidates":1`)
	mentions(t, ask("own"), `"delivered"`)
	for _, expect := range []string{"secret", "erased", "vault code"} {
		if got := ask(expect); got != nothing {
			t.Errorf("%q differs from what never was:\n%s\n%s", expect, got, nothing)
		}
	}
}
