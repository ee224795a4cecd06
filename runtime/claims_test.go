package runtime_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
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
	if got := slices.Sorted(slices.Values(s.recall(request))); !slices.Equal(got, want) {
		s.t.Errorf("recall of %q as of %q gave %v, want %v", request.Query, request.AsOf, got, want)
	}
}

func wantClaimRefused(t *testing.T, err, kind error, says string) {
	t.Helper()
	if !errors.Is(err, kind) || !strings.Contains(fmt.Sprint(err), says) {
		t.Errorf("got %v, want %v that says %s", err, kind, says)
	}
}

func errOf[T any](_ T, err error) error { return err }

func TestAReplacedFactLeavesRecallAndStaysInThePast(t *testing.T) {
	s, ctx := open(t), t.Context()
	s.observeState("first", "paused", runtime.Attribution{Project: "p"})
	before := runtime.AsOfOffset(s.observeState("again", "paused", runtime.Attribution{Project: "p"}))
	must(s.Correct(ctx, runtime.CorrectRequest{ID: "fix", Supersedes: "first", Value: jsonText("live")}))(t)
	s.restart()
	s.wantState(runtime.AsOf{}, "current live []")
	s.wantState(before, "current paused []")
	s.wantRecalled(runtime.RecallRequest{Query: "paused or live", Project: "p"}, "fix")
	s.wantRecalled(runtime.RecallRequest{Query: "paused or live", AsOf: before}, "again", "first")

	must(s.Retract(ctx, runtime.RetractRequest{Supersedes: "fix", Reason: "it was never live"}))(t)
	s.wantRecalled(runtime.RecallRequest{Query: "paused or live"})
}

func TestACorrectedOrRetractedNoteLeavesTheGraphAndEveryArm(t *testing.T) {
	s, ctx := open(t, func(o *runtime.Options) { o.Embedder = onePoint{} }), t.Context()
	var notes []string
	for _, id := range []string{"hub", "wrong", "stale"} {
		notes = append(notes, must(s.Remember(ctx, runtime.RememberRequest{ID: id, Text: "the " + id + " note", Project: "p"}))(t).EntityID)
	}
	for _, to := range notes[1:] {
		s.write("to-"+to, event.EdgeEntity(to), event.EdgeCreated{ID: to, Source: notes[0], Target: to, Relation: "cites"})
	}
	s.write("tagged", notes[2], event.NodeUpdated{Properties: map[string]any{"tag": "old"}})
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

func TestRacingCorrectionsNeverHaveASilentWinner(t *testing.T) {
	for _, guarded := range []bool{false, true} {
		s := open(t)
		var expected *uint64
		if offset := s.observeState("first", "paused", runtime.Attribution{}); guarded {
			expected = &offset
		}
		var writers sync.WaitGroup
		values, errs := []string{"down", "live"}, make([]error, 2)
		for i, value := range values {
			writers.Go(func() {
				_, errs[i] = s.Correct(t.Context(), runtime.CorrectRequest{Supersedes: "first", Value: jsonText(value), ExpectedOffset: expected})
			})
		}
		writers.Wait()
		if winner := slices.Index(errs, nil); guarded && winner >= 0 {
			wantClaimRefused(t, errs[1-winner], runtime.ErrConflict, "expected_offset")
			s.wantState(runtime.AsOf{}, "current "+values[winner]+" []")
		} else {
			s.wantState(runtime.AsOf{}, "disputed down live []")
		}
	}
}

func TestAWrongTargetIsRefusedByName(t *testing.T) {
	s, ctx := open(t), t.Context()
	s.observeState("first", "paused", runtime.Attribution{Project: "p"})
	s.write("run", "shop", event.RunStarted{})
	s.observeState("gone", "down", runtime.Attribution{})
	must(s.Retract(ctx, runtime.RetractRequest{ID: "undone", Supersedes: "gone"}))(t)
	retraction := func(entity, key, target string) event.Event {
		return must(event.New(entity, event.MemoryRetracted{Key: key, Supersedes: target}))(t)
	}
	later := must(event.New("shop", event.MemoryObserved{Key: "k", Value: 1}))(t)
	later.ID = "later"
	for says, e := range map[string]event.Event{
		`"typo", but the tenant "default" has no such`:   retraction("shop", "deploy.state", "typo"),
		`"later", but the tenant`:                        retraction("shop", "k", "later"),
		`"first", which is about the entity "shop", not`: retraction("blog", "deploy.state", "first"),
		`the key "deploy.state", not "plan"`:             retraction("shop", "plan", "first"),
		`"undone", which is a retraction`:                retraction("shop", "deploy.state", "undone"),
		`"run", which is no memory`:                      retraction("shop", event.TextKey, "run"),
	} {
		wantClaimRefused(t, errOf(s.Append(ctx, "", e, later)), runtime.ErrInvalid, says)
	}
	if offset := s.append(later, retraction("shop", "k", "later")); offset != 6 {
		t.Errorf("the log is at %d, so a refused batch left something", offset)
	}

	outsider := runtime.WithCaller(ctx, runtime.Caller{Projects: []string{"q"}})
	wantClaimRefused(t, errOf(s.Retract(outsider, runtime.RetractRequest{Supersedes: "first"})), runtime.ErrNotFound, `no event "first"`)
	raw := retraction("shop", "deploy.state", "first")
	raw.Metadata = []byte(`{"project":"q"}`)
	wantClaimRefused(t, errOf(s.Append(outsider, "", raw)), runtime.ErrInvalid, "has no such event")
	must(s.Observe(outsider, runtime.ObserveRequest{ID: "echo", EntityID: "shop", Key: "deploy.state", Value: jsonText("paused")}))(t)
	must(s.Retract(outsider, runtime.RetractRequest{Supersedes: "echo"}))(t)
	s.wantRecalled(runtime.RecallRequest{Query: "paused"}, "first")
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
	wantClaimRefused(t, errOf(s.SetAuthority(runtime.ThroughMCP(ctx), policy)), runtime.ErrForbidden, "admin")
	must(s.SetAuthority(ctx, policy))(t)
	s.wantState(before, "disputed deployed failed []")

	wantClaimRefused(t, errOf(s.Retract(agent, runtime.RetractRequest{Supersedes: "result", Attribution: byDeployer})), runtime.ErrForbidden, `an authority on "deploy"`)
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
