package runtime_test

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/featuretest"
	"github.com/memrt/memrt/runtime/provider"
)

func jsonText(text string) json.RawMessage { return fmt.Appendf(nil, "%q", text) }

var byDeployer = runtime.Attribution{Origin: "tool", Source: "deployer"}

func (s *store) observeState(id, value string, by runtime.Attribution) uint64 {
	s.t.Helper()
	return must(s.Observe(s.t.Context(), runtime.ObserveRequest{ID: id, EntityID: "shop", Key: "deploy.state", Value: jsonText(value), Attribution: by}))(s.t).Offset
}

// wantState checks the fact that observeState writes, as "status value… [overruled…]".
func (s *store) wantState(asOf runtime.AsOf, want string) {
	s.t.Helper()
	type claim struct{ Value string }
	var result struct {
		Facts []struct {
			Status, Value     string
			Claims, Overruled []claim
		}
	}
	answer := must(s.Query(s.t.Context(), runtime.QueryRequest{Plugin: "facts", Query: "current", Arguments: []byte(`{"entity_id":"shop"}`), AsOf: asOf}))(s.t)
	if err := json.Unmarshal(answer.Result, &result); err != nil || answer.Status != runtime.OK {
		s.t.Fatal(answer, err)
	}
	got := ""
	for _, f := range result.Facts {
		values := []string{f.Value}
		for _, c := range f.Claims {
			values = append(values, c.Value)
		}
		slices.Sort(values)
		got += fmt.Sprint(f.Status, " ", strings.TrimSpace(strings.Join(values, " ")), " ", f.Overruled)
	}
	if got != want {
		s.t.Errorf("as of %q the fact is %q, want %q", asOf, got, want)
	}
}

func (s *store) wantRecalled(request runtime.RecallRequest, want ...string) {
	s.t.Helper()
	if got := s.Reachable(request); !slices.Equal(got, want) {
		s.t.Errorf("recall of %q as of %q gave %v, want %v", request.Query, request.AsOf, got, want)
	}
}

func TestACorrectedOrRetractedNoteLeavesTheGraphAndEveryArm(t *testing.T) {
	s, ctx := open(t, func(o *runtime.Options) { o.Embedder = onePoint{} }), t.Context()
	var notes []string
	for _, id := range []string{"hub", "wrong", "stale"} {
		notes = append(notes, must(s.Remember(ctx, runtime.RememberRequest{ID: id, Text: "the " + id + " note", Project: "p"}))(t).EntityID)
	}
	for _, to := range notes[1:] {
		s.Write("to-"+to, event.EdgeEntity(to), event.EdgeCreated{ID: to, Source: notes[0], Target: to, Relation: "cites"})
	}
	s.Write("tagged", notes[2], event.NodeUpdated{Properties: map[string]any{"tag": "old"}})
	byVector := func() (ids []string) {
		must(s.Sync(ctx, runtime.StatusRequest{}))(t)
		for _, hit := range must(s.Recall(ctx, runtime.RecallRequest{Query: "note", Arms: []string{"vector"}, Project: "p"}))(t).Hits {
			ids = append(ids, hit.ID)
		}
		return slices.Sorted(slices.Values(ids))
	}
	if got := byVector(); !slices.Equal(got, []string{"hub", "tagged", "wrong"}) {
		t.Fatalf("at first the vectors find %v", got)
	}
	must(s.Retract(ctx, runtime.RetractRequest{Supersedes: "wrong"}))(t)
	fix := runtime.CorrectRequest{ID: "fix", Supersedes: "tagged", Value: jsonText("the fresh note")}
	if must(s.Correct(ctx, fix))(t); !must(s.Correct(ctx, fix))(t).Duplicate {
		t.Error("a retry was stored")
	}
	if got := byVector(); !slices.Equal(got, []string{"fix", "hub"}) {
		t.Errorf("the vectors find %v", got)
	}
	around := string(must(s.Query(ctx, runtime.QueryRequest{Plugin: "graph", Query: "neighbors", Arguments: fmt.Appendf(nil, `{"id":%q}`, notes[0])}))(t).Result)
	if strings.Contains(around, "wrong") || strings.Contains(around, "stale note") || !strings.Contains(around, notes[2]) {
		t.Errorf("the neighbours are %s", around)
	}
}

func TestARetryOutlivesErasure(t *testing.T) {
	s, ctx := open(t), t.Context()
	s.observeState("first", "paused", runtime.Attribution{})
	s.observeState("again", "paused", runtime.Attribution{})
	fix := runtime.CorrectRequest{ID: "fix", Supersedes: "first", Value: jsonText("live")}
	must(s.Correct(ctx, fix))(t)
	raw := must(s.Event(ctx, "", "fix"))(t)
	for _, forgotten := range []string{"first", "fix"} {
		must(s.Forget(ctx, runtime.ForgetRequest{IDs: []string{forgotten}}))(t)
		if ack := must(s.Correct(ctx, fix))(t).Ack; ack != (event.Ack{ID: "fix", Offset: 3, Duplicate: true, Forgotten: forgotten == "fix"}) {
			t.Errorf("without %s, a retry gave %+v", forgotten, ack)
		}
		if must(s.Append(ctx, "", raw))(t).Duplicates != 1 {
			t.Errorf("without %s, the event was stored again", forgotten)
		}
		s.wantRecalled(runtime.RecallRequest{Query: "paused"})
	}
	s.wantState(runtime.AsOf{}, "")
}

func TestAuthoritySettlesADispute(t *testing.T) {
	s, ctx := open(t), t.Context()
	agent := runtime.WithCaller(ctx, runtime.Caller{Name: "bot"})
	report := func(ctx context.Context, id, value string) {
		must(s.Observe(ctx, runtime.ObserveRequest{ID: id, EntityID: "shop", Key: "deploy.state", Value: jsonText(value), Attribution: byDeployer}))(t)
	}
	report(agent, "boast", "deployed")
	before := runtime.AsOfOffset(s.observeState("result", "failed", byDeployer))
	policy := runtime.AuthorityRequest{Domain: "deploy", Sources: []string{"deployer"}}
	featuretest.FailsWith(t, featuretest.ErrOf(s.SetAuthority(runtime.ThroughMCP(ctx), policy)), runtime.ErrForbidden, "admin")
	must(s.SetAuthority(ctx, policy))(t)
	s.wantState(before, "disputed deployed failed []")

	featuretest.FailsWith(t, featuretest.ErrOf(s.Retract(agent, runtime.RetractRequest{Supersedes: "result", Attribution: byDeployer})), runtime.ErrForbidden, `an authority on "deploy"`)
	report(agent, "echo", "failed")
	must(s.Retract(agent, runtime.RetractRequest{Supersedes: "echo"}))(t)
	s.wantState(runtime.AsOf{}, "current failed [{deployed}]")
	s.wantRecalled(runtime.RecallRequest{Query: "deployed or failed"}, "result")

	must(s.RemoveAuthority(ctx, policy))(t)
	s.wantRecalled(runtime.RecallRequest{Query: "deployed or failed"}, "boast", "result")

	// Erasing the authority's correction leaves its old word ended, though an agent repeated it last.
	must(s.SetAuthority(ctx, policy))(t)
	report(agent, "last", "failed")
	must(s.Correct(ctx, runtime.CorrectRequest{ID: "fix", Supersedes: "result", Value: jsonText("live"), Attribution: byDeployer}))(t)
	must(s.Forget(ctx, runtime.ForgetRequest{IDs: []string{"fix"}}))(t)
	s.wantState(runtime.AsOf{}, "current deployed []")
}

// onePoint gives every text one vector, so that a search by vector finds all that is live.
type onePoint struct{}

func (onePoint) Model(context.Context) (provider.Model, error) {
	return provider.Model{Name: "one-point", Dimensions: 2}, nil
}

func (onePoint) Embed(_ context.Context, _ provider.Purpose, texts []string) ([][]float32, error) {
	return slices.Repeat([][]float32{{1, 0}}, len(texts)), nil
}

func (s *store) wantRecords(name, want string) {
	s.t.Helper()
	page, got := must(s.Records(s.t.Context(), runtime.RecordsRequest{Name: name}))(s.t), ""
	for _, r := range page.Records {
		got += fmt.Sprintf("%d %s %s; ", r.Revision, r.Status, r.Text)
	}
	for _, l := range page.Lessons {
		got += "lesson " + l.EventID + "; "
	}
	if got != want {
		s.t.Errorf("the records are %q, want %q", got, want)
	}
}

func TestALessonBecomesARecord(t *testing.T) {
	s, ctx := open(t), t.Context()
	s.Say("failure", "the table was locked")
	evidence := []event.Evidence{{EventID: "failure"}, {Reference: "runbook.md", Version: "7"}}
	must(s.Propose(ctx, runtime.ProposeRequest{ID: "lesson", Text: "drain first", Evidence: evidence, Attribution: runtime.Attribution{Project: "p"}}))(t)
	must(s.Propose(ctx, runtime.ProposeRequest{ID: "bad", Text: "skip tests"}))(t)
	must(s.Retract(ctx, runtime.RetractRequest{Supersedes: "bad"}))(t)
	s.wantRecords("", "lesson lesson; ")

	first := runtime.ApproveRequest{ID: "r1", Name: "migrate", Kind: "procedure", Owner: "ops", Lesson: "lesson"}
	featuretest.FailsWith(t, featuretest.ErrOf(s.Approve(runtime.ThroughMCP(ctx), first)), runtime.ErrForbidden, "cannot approve")
	r := must(s.Approve(runtime.WithCaller(ctx, runtime.Caller{Name: "lead"}), first))(t)
	if r.ApprovedBy != "lead" || r.Project != "p" || len(r.Evidence) != 2 || must(s.Approve(ctx, first))(t).Offset != r.Offset {
		t.Errorf("the record is %+v", r)
	}
	must(s.Approve(ctx, runtime.ApproveRequest{ID: "r2", Name: "migrate", Text: "drain, then lock", ExpectedRevision: new(1)}))(t)
	s.wantRecords("", "2 current drain, then lock; ")
	s.wantRecalled(runtime.RecallRequest{Query: "drain", Project: "p"}, "lesson", "r2")

	for says, request := range map[string]runtime.ApproveRequest{
		"`expected_revision` is 1":   {Name: "migrate", Text: "x", ExpectedRevision: new(1)},
		"other content":              {ID: "r2", Name: "migrate", Text: "x"},
		"was corrected or retracted": {Name: "migrate", Lesson: "bad"},
	} {
		featuretest.FailsWith(t, featuretest.ErrOf(s.Approve(ctx, request)), runtime.ErrConflict, says)
	}
	featuretest.FailsWith(t, featuretest.ErrOf(s.Approve(ctx, runtime.ApproveRequest{Name: "new", Text: "x"})), runtime.ErrInvalid, "its owner")
	featuretest.FailsWith(t, featuretest.ErrOf(s.Propose(ctx, runtime.ProposeRequest{Text: "x", Evidence: []event.Evidence{{Reference: "a"}}})), runtime.ErrInvalid, "with its version")
	featuretest.FailsWith(t, featuretest.ErrOf(s.Propose(ctx, runtime.ProposeRequest{Text: "x", Evidence: []event.Evidence{{EventID: "a"}}})), runtime.ErrNotFound, "evidence[0]")

	// Not even the store's owner can make or end a record by a plain write.
	forged := must(s.Event(ctx, "", "r2"))(t)
	forged.ID = "forged"
	featuretest.FailsWith(t, featuretest.ErrOf(s.Append(ctx, "", forged)), runtime.ErrForbidden, "only an approval")
	featuretest.FailsWith(t, featuretest.ErrOf(s.Retract(ctx, runtime.RetractRequest{Supersedes: "r2"})), runtime.ErrForbidden, "only an approval")
	outsider := runtime.WithCaller(ctx, runtime.Caller{Projects: []string{"q"}})
	featuretest.FailsWith(t, featuretest.ErrOf(s.Approve(outsider, runtime.ApproveRequest{Name: "migrate", Text: "x", Project: "q"})), runtime.ErrForbidden, "outside")
	if seen := must(s.Records(outsider, runtime.RecordsRequest{}))(t); len(seen.Records) > 0 {
		t.Errorf("another project sees %+v", seen)
	}

	must(s.Forget(ctx, runtime.ForgetRequest{IDs: []string{"r2"}}))(t)
	s.wantRecords("migrate", "1 withdrawn drain first; ")
	s.wantRecalled(runtime.RecallRequest{Query: "drain"}, "lesson")
	must(s.Forget(ctx, runtime.ForgetRequest{IDs: []string{"lesson"}}))(t)
	s.wantRecords("migrate", "")
}
