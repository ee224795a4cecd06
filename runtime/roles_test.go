package runtime_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/memrt/memrt/internal/plugintest"
	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/featuretest"
)

// The variants of testdata/desk. Each takes a build and a compilation, so tests share them.
const (
	byTitle  = "desk/title/keywords"
	byBody   = "desk/body,password"
	rival    = "rival/body/keywords"
	namesake = "vector/"
)

func (s *store) installDesk(variant string, tenants ...string) (runtime.Installed, error) {
	return s.Install(s.t.Context(), runtime.InstallRequest{Module: plugintest.Build(s.t, "testdata/desk", variant), Tenants: tenants})
}

func ticket(id, title, body string) event.Event {
	return event.Event{ID: id, Type: "ticket.opened", EntityID: id, Payload: fmt.Appendf(nil, `{"title":%q,"body":%q,"password":"tr0ub4dor"}`, title, body)}
}

// hasArms holds a tenant's recall to its arms, each as its plugin and role.
func (s *store) hasArms(tenant, want string) {
	s.t.Helper()
	arms := must(s.Recall(s.t.Context(), runtime.RecallRequest{Tenant: tenant, Query: "cat"}))(s.t).Arms
	var got []string
	for _, name := range slices.Sorted(maps.Keys(arms)) {
		got = append(got, name+":"+string(arms[name].Role))
	}
	if strings.Join(got, " ") != want {
		s.t.Errorf("the arms of %q are %s, want %s", tenant, got, want)
	}
}

func TestARoleGoesToTheLatestInstallAndComesBack(t *testing.T) {
	t.Parallel()
	s := open(t)
	s.Add(ticket("t", "The cat is stuck", "on a boat"))
	installed := must(s.installDesk(byTitle, "default"))(t)
	if fmt.Sprint(installed.Roles, installed.Displaced, installed.Texts) != "[keywords] [bm25] [ticket.opened]" {
		t.Errorf("got %+v", installed)
	}
	must(s.installDesk(rival, "other"))(t)
	must(s.Remove(t.Context(), "bm25"))(t)
	must(s.Install(t.Context(), runtime.InstallRequest{Builtin: "bm25"}))(t)
	s.restart()
	s.hasArms("default", "desk:keywords graph:links vector:meaning")
	s.hasArms("other", "graph:links rival:keywords vector:meaning")
	s.hasArms("third", "bm25:keywords graph:links vector:meaning")
	if r := must(s.Recall(t.Context(), runtime.RecallRequest{Query: "cat", Arms: []string{"role:keywords"}}))(t); len(r.Hits) != 1 || r.Hits[0].Shares["desk"] == 0 {
		t.Errorf("got %+v", r)
	}
	answer := must(s.Query(t.Context(), runtime.QueryRequest{Plugin: "role:keywords", Query: "similar"}))(t)
	featuretest.Mentions(t, string(answer.Result), "The cat is stuck")
	_, err := s.Recall(t.Context(), runtime.RecallRequest{Query: "cat", Arms: []string{"bm25"}})
	featuretest.FailsWith(t, err, runtime.ErrInvalid, "the arms are desk, graph, vector")

	_, err = s.installDesk(rival, "default", "other")
	featuretest.FailsWith(t, err, runtime.ErrConflict, "rival gives recall text for ticket.opened, but desk does already")
	if installed := must(s.installDesk("late//keywords"))(t); !slices.Equal(installed.Displaced, []string{"bm25", "desk", "rival"}) {
		t.Errorf("got %+v", installed)
	}
	s.hasArms("default", "graph:links late:keywords vector:meaning")
	must(s.Remove(t.Context(), "late"))(t)
	s.hasArms("default", "desk:keywords graph:links vector:meaning")
	must(s.Remove(t.Context(), "desk"))(t)
	s.hasArms("default", "bm25:keywords graph:links vector:meaning")
}

func TestAPluginWithABuiltinsNameStandsInItsPlace(t *testing.T) {
	t.Parallel()
	s := open(t)
	s.Add(ticket("t", "The cat is stuck", "on a boat"))
	if installed := must(s.installDesk(namesake))(t); fmt.Sprint(installed.Roles, installed.Displaced) != "[meaning] []" {
		t.Errorf("got %+v", installed)
	}
	s.hasArms("default", "bm25:keywords graph:links vector:meaning")
	bound := runtime.WithCaller(t.Context(), runtime.Caller{Projects: []string{"shop"}})
	_, err := s.Query(bound, runtime.QueryRequest{Plugin: "vector", Query: "similar"})
	featuretest.FailsWith(t, err, runtime.ErrForbidden, "answers for the whole tenant")
	_, err = s.installDesk("vector//keywords")
	featuretest.FailsWith(t, err, runtime.ErrInvalid, "give it another name")
}

// bothFind holds the arms of keywords and of meaning to the text of their best hit. It is empty for no hit.
func (s *store) bothFind(word, synonym, want string) {
	s.t.Helper()
	for arm, query := range map[string]string{"role:keywords": word, "role:meaning": synonym} {
		r := must(s.Recall(s.t.Context(), runtime.RecallRequest{Query: query, Arms: []string{arm}, Types: []string{"ticket.*", "agent.memory.*"}, Limit: 1}))(s.t)
		got := ""
		if len(r.Hits) > 0 {
			got = r.Hits[0].Text
		}
		if got != want || slices.Collect(maps.Values(r.Arms))[0].Status != runtime.OK {
			s.t.Errorf("%s finds %q for %q, with %+v, want %q", arm, got, query, r.Arms, want)
		}
	}
}

func TestGivenTextIsRecalledAndFollowsItsPlugin(t *testing.T) {
	t.Parallel()
	m := featuretest.NewModel("a", 16)
	s := open(t, embedder(m))
	s.Add(ticket("one", "The cat is stuck", "on a boat"), ticket("two", "A boat is lost", "with a cat"))
	// These are enough for checkpoints, which a change of text must not reuse.
	var filler []event.Event
	for i := range 600 {
		filler = append(filler, event.Event{Type: "note", EntityID: fmt.Sprint(i), Payload: []byte(`{"text":"filler"}`)})
	}
	s.Add(filler...)
	s.bothFind("cat", "kitten", "")
	whyNot := runtime.WhyNotRequest{RecallRequest: runtime.RecallRequest{Query: "cat"}, Expect: "cat is stuck"}
	featuretest.Mentions(t, must(s.WhyNot(t.Context(), whyNot))(t).Detail, "has no recall text")
	s.sync()
	s.restart()
	for _, plugin := range []string{"catalog", "bm25", "vector"} {
		if len(s.checkpoints(plugin)) == 0 {
			t.Fatalf("%s has no checkpoint", plugin)
		}
	}

	must(s.installDesk(byTitle))(t)
	s.bothFind("cat", "kitten", "The cat is stuck")
	if d := must(s.WhyNot(t.Context(), whyNot))(t); d.Reason != runtime.AbsenceDelivered {
		t.Errorf("got %+v", d)
	}
	must(s.installDesk(byBody))(t)
	s.bothFind("cat", "kitten", "with a cat\n[redacted]")
	s.restart()
	s.bothFind("boat", "ship", "on a boat\n[redacted]")
	embedded := m.Documents.Load()
	must(s.Rollback(t.Context(), "desk"))(t)
	s.bothFind("cat", "kitten", "The cat is stuck")
	if embedded != 604 || m.Documents.Load() != embedded {
		t.Errorf("%d texts were embedded, and %d after the rollback", embedded, m.Documents.Load())
	}

	must(s.installDesk(byBody))(t)
	must(s.Correct(t.Context(), runtime.CorrectRequest{Supersedes: "one", Value: []byte(`"on a boat, since Monday"`)}))(t)
	s.bothFind("boat", "ship", "on a boat, since Monday")
	if hits := s.Hits(runtime.RecallRequest{Query: "boat", Types: []string{"ticket.*"}}); slices.Contains(hits, "one") {
		t.Errorf("the corrected ticket is among %q", hits)
	}
	s.restart()
	must(s.Remove(t.Context(), "desk"))(t)
	s.restart()
	if hits := s.Hits(runtime.RecallRequest{Query: "cat", Types: []string{"ticket.*"}, IncludeHidden: true}); hits != nil {
		t.Errorf("with no text, recall finds %q", hits)
	}
	if warnings := s.projection("bm25").Warnings; warnings != nil {
		t.Errorf("a change of text is no fault: %q", warnings)
	}
}

func TestADaemonEmbedsGivenTextUnasked(t *testing.T) {
	t.Parallel()
	s := open(t, embedder(featuretest.NewModel("a", 16)), eager)
	last := s.Add(ticket("t", "The cat is stuck", "on a boat"))
	s.sync()
	must(s.installDesk(byTitle))(t)
	page := must(s.Events(t.Context(), runtime.EventsRequest{Types: []string{event.TypeEmbeddingDerived}, Cursor: last, Wait: s.options.Wait}))(t)
	if page.Count != 1 {
		t.Errorf("got %+v", page)
	}
}
