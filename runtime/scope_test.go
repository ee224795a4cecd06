package runtime_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/featuretest"
)

func TestWhatInheritsAProjectDoesNotLeaveItWhenItsSourceIsForgotten(t *testing.T) {
	t.Parallel()
	s := open(t)
	correction := featuretest.Placed(t, "", "new", "user:1", event.MemoryCorrected{Key: "plan", Value: "platinum", Supersedes: "old"})
	s.Add(
		featuretest.Placed(t, "shop", "old", "user:1", event.MemoryObserved{Key: "plan", Value: "gold"}), correction,
		featuretest.Placed(t, "shop", "made", "node:host:db", event.NodeCreated{ID: "db", NodeType: "host", Properties: map[string]any{"name": "alder"}}),
		featuretest.Placed(t, "", "changed", "node:host:db", event.NodeUpdated{Properties: map[string]any{"name": "birchwood"}}),
	)
	if hit := must(s.Recall(t.Context(), runtime.RecallRequest{Query: "birchwood"}))(t).Hits[0]; hit.Source.Project != "shop" {
		t.Errorf("the update's hit is %+v", hit)
	}
	s.forget(runtime.ForgetRequest{IDs: []string{"old", "made"}})
	if got := s.Hits(runtime.RecallRequest{Query: "platinum", Project: "shop"}); !slices.Equal(got, []string{"new"}) {
		t.Errorf("the project has %v", got)
	}
	if retry := must(s.Append(t.Context(), "", correction))(t); retry.Duplicates != 1 {
		t.Errorf("a retry gave %+v", retry)
	}
	s.forget(runtime.ForgetRequest{Project: "shop"})
	if files := append(s.filesWith("platinum"), s.filesWith("birchwood")...); len(files) > 0 {
		t.Errorf("%v outlived the project", files)
	}
}

func TestANullOrEmptyProjectInheritsAsAnAbsentOneDoes(t *testing.T) {
	t.Parallel()
	s := open(t)
	update := featuretest.Placed(t, "", "changed", "node:note:db", event.NodeUpdated{Properties: map[string]any{"rack": "sevenfold"}})
	correction := featuretest.Placed(t, "", "new", "user:1", event.MemoryCorrected{Key: "plan", Value: "platinum", Supersedes: "old"})
	update.Metadata, correction.Metadata = []byte(`{"project":null}`), []byte(`{"project":"","agent":null}`)
	s.Add(
		featuretest.Placed(t, "shop", "made", "node:note:db", event.NodeCreated{ID: "db", NodeType: "note", Properties: map[string]any{"text": "alder"}}), update,
		featuretest.Placed(t, "shop", "old", "user:1", event.MemoryObserved{Key: "plan", Value: "gold"}), correction,
	)
	if got := s.Hits(runtime.RecallRequest{Query: "alder platinum", Project: "blog", OrNoProject: true}); len(got) > 0 {
		t.Errorf("another project is shown %v", got)
	}
	if retry := must(s.Append(t.Context(), "", correction))(t); retry.Duplicates != 1 {
		t.Errorf("a retry gave %+v", retry)
	}
	s.forget(runtime.ForgetRequest{Project: "shop"})
	if files := append(s.filesWith("platinum"), s.filesWith("sevenfold")...); len(files) > 0 {
		t.Errorf("%v outlived the project", files)
	}
}

func TestACorrectionThatAForgetOvertakesIsRefused(t *testing.T) {
	t.Parallel()
	s := open(t)
	s.Say("said", "The gate code is on the fridge")
	store := must(s.Admit(t.Context(), featuretest.Placed(t, "", "late", "chat:said", event.MemoryCorrected{Key: event.TextKey, Value: "moved", Supersedes: "said"})))(t)
	s.forget(runtime.ForgetRequest{EntityID: "chat:said"})
	featuretest.FailsWith(t, store(), runtime.ErrInvalid, "forgotten")
}

func TestAGlobalNoteIsShownInEveryProjectAndBelongsToNone(t *testing.T) {
	t.Parallel()
	s := open(t)
	for id, project := range map[string]string{"global": "", "own": "shop", "other": "blog"} {
		must(s.Remember(t.Context(), runtime.RememberRequest{ID: id, Project: project, Text: "Indent with tabs, says " + id}))(t)
	}
	s.Say("private", "I indent with tabs at home")
	marks := map[string]bool{}
	for _, hit := range must(s.Recall(t.Context(), runtime.RecallRequest{Query: "tabs", Project: "shop"}))(t).Hits {
		marks[hit.ID] = hit.Global
	}
	if fmt.Sprint(marks) != "map[global:true own:false]" {
		t.Errorf("recall gave %v", marks)
	}
	start := s.session("shop", "s1").deliver("").Text
	featuretest.Mentions(t, start, `, global, id "global"`, `reported, id "own"`)
	recent := must(s.Context(t.Context(), runtime.ContextRequest{Project: "shop"}))(t).Text
	featuretest.Mentions(t, recent, "Memories: 1.", `, global: "Indent with tabs, says global"`)

	bot := boundTo(t, "shop")
	hits := must(s.Recall(bot, runtime.RecallRequest{Query: "tabs", Project: "shop", OrNoProject: true}))(t).Hits
	told := must(s.Deliver(bot, runtime.DeliverRequest{Project: "shop", Session: "s2"}))(t).Delivered
	if len(hits) != 1 || !slices.Equal(told, []string{"own"}) {
		t.Errorf("a bound caller found %+v, and was told %v", hits, told)
	}
	s.forget(runtime.ForgetRequest{Project: "shop"})
	if got := s.Hits(runtime.RecallRequest{Query: "tabs", Project: "shop"}); !slices.Equal(got, []string{"global"}) {
		t.Errorf("after the project's forget: %v", got)
	}
}

func TestEachProjectHasItsOwnFactsAndRuns(t *testing.T) {
	t.Parallel()
	s := open(t)
	must(s.SetAuthority(t.Context(), runtime.AuthorityRequest{Domain: "billing", Sources: []string{"crm"}, Keys: []string{"plan"}}))(t)
	for _, by := range []runtime.Attribution{{Project: "shop"}, {Project: "wiki"}, {Project: "blog", Source: "crm"}} {
		must(s.Observe(t.Context(), runtime.ObserveRequest{ID: by.Project, EntityID: "user:1", Key: "plan", Value: fmt.Appendf(nil, `"%s-plan"`, by.Project), Attribution: by}))(t)
		s.Add(featuretest.Placed(t, by.Project, by.Project+"-run", "run:1", event.RunStarted{}))
	}
	if got := s.Hits(runtime.RecallRequest{Query: "plan", Project: "shop"}); !slices.Equal(got, []string{"shop"}) {
		t.Errorf("another project's authority leaves %v", got)
	}
	var all struct {
		Facts []struct{ Project, Status string }
	}
	current := runtime.QueryRequest{Plugin: "facts", Query: "current", Arguments: []byte(`{"entity_id":"user:1"}`)}
	must(0, json.Unmarshal(must(s.Query(t.Context(), current))(t).Result, &all))(t)
	if fmt.Sprint(all.Facts) != "[{blog current} {shop current} {wiki current}]" {
		t.Errorf("the facts are %v", all.Facts)
	}
	for _, request := range []runtime.QueryRequest{
		current, {Plugin: "runs", Query: "incomplete"}, {Plugin: "runs", Query: "incomplete", Arguments: []byte(`{"projects":null}`)},
		{Plugin: "facts", Query: "history", Arguments: []byte(`{"entity_id":"user:1","key":"plan","projects":["shop",""]}`)},
	} {
		if got := string(must(s.Query(boundTo(t, "shop"), request))(t).Result); !strings.Contains(got, `"shop`) || strings.Contains(got, "blog") || strings.Contains(got, "wiki") {
			t.Errorf("%s %s gave a bound caller %s", request.Query, request.Arguments, got)
		}
	}
	for _, arguments := range []string{`{"projects":[]}`, `{"projects":[""]}`} {
		if got := must(s.Query(boundTo(t, "shop"), runtime.QueryRequest{Plugin: "runs", Query: "incomplete", Arguments: []byte(arguments)}))(t); strings.Contains(string(got.Result), "run:1") {
			t.Errorf("%s gave %s", arguments, got.Result)
		}
	}
	_, err := s.Query(boundTo(t, "shop"), runtime.QueryRequest{Plugin: "runs", Query: "incomplete", Arguments: []byte(`{"projects":["blog"]}`)})
	featuretest.FailsWith(t, err, runtime.ErrForbidden, "blog")
}
