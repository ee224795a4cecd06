package trust_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/access"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/featuretest"
	"github.com/memrt/memrt/runtime/internal/health"
	"github.com/memrt/memrt/runtime/internal/reads"
	"github.com/memrt/memrt/runtime/internal/recall"
	"github.com/memrt/memrt/runtime/internal/storage"
	"github.com/memrt/memrt/runtime/internal/timeline"
	"github.com/memrt/memrt/runtime/internal/trust"
)

type fixture struct{ *featuretest.Base }

// open has recall too, which shows what claims are live.
func open(t *testing.T) *fixture {
	return &fixture{featuretest.New(t, storage.Config{}, func(b *featuretest.Base) { b.JoinRecall(nil) })}
}

func jsonText(text string) json.RawMessage { return fmt.Appendf(nil, "%q", text) }

func (s *fixture) observeState(id, value string, by trust.Attribution) uint64 {
	s.T.Helper()
	return featuretest.Must(s.Trust.Observe(s.T.Context(), trust.ObserveRequest{ID: id, EntityID: "shop", Key: "deploy.state", Value: jsonText(value), Attribution: by}))(s.T).Offset
}

// wantState checks the fact that observeState writes, as "status value… [overruled…]".
func (s *fixture) wantState(asOf timeline.AsOf, want string) {
	s.T.Helper()
	type claim struct{ Value string }
	var result struct {
		Facts []struct {
			Status, Value     string
			Claims, Overruled []claim
		}
	}
	answer := featuretest.Must(s.Query(s.T.Context(), reads.QueryRequest{Plugin: "facts", Query: "current", Arguments: []byte(`{"entity_id":"shop"}`), AsOf: asOf}))(s.T)
	if err := json.Unmarshal(answer.Result, &result); err != nil || answer.Status != health.OK {
		s.T.Fatal(answer, err)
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
		s.T.Errorf("as of %q the fact is %q, want %q", asOf, got, want)
	}
}

func (s *fixture) wantRecalled(request recall.RecallRequest, want ...string) {
	s.T.Helper()
	if got := s.Reachable(request); !slices.Equal(got, want) {
		s.T.Errorf("recall of %q as of %q gave %v, want %v", request.Query, request.AsOf, got, want)
	}
}

func TestAReplacedFactLeavesRecallAndStaysInThePast(t *testing.T) {
	t.Parallel()
	s, ctx := open(t), t.Context()
	s.observeState("first", "paused", trust.Attribution{Project: "p"})
	before := timeline.AsOfOffset(s.observeState("again", "paused", trust.Attribution{Project: "p"}))
	featuretest.Must(s.Trust.Correct(ctx, trust.CorrectRequest{ID: "fix", Supersedes: "first", Value: jsonText("live")}))(t)
	s.Restart()
	s.wantState(timeline.AsOf{}, "current live []")
	s.wantState(before, "current paused []")
	s.wantRecalled(recall.RecallRequest{Query: "paused or live", Project: "p"}, "fix")
	s.wantRecalled(recall.RecallRequest{Query: "paused or live", AsOf: before}, "again", "first")

	featuretest.Must(s.Trust.Retract(ctx, trust.RetractRequest{Supersedes: "fix", Reason: "it was never live"}))(t)
	s.wantRecalled(recall.RecallRequest{Query: "paused or live"})
}

func TestRacingCorrectionsNeverHaveASilentWinner(t *testing.T) {
	t.Parallel()
	for _, guarded := range []bool{false, true} {
		s := open(t)
		var expected *uint64
		if offset := s.observeState("first", "paused", trust.Attribution{}); guarded {
			expected = &offset
		}
		var writers sync.WaitGroup
		values, errs := []string{"down", "live"}, make([]error, 2)
		for i, value := range values {
			writers.Go(func() {
				_, errs[i] = s.Trust.Correct(t.Context(), trust.CorrectRequest{Supersedes: "first", Value: jsonText(value), ExpectedOffset: expected})
			})
		}
		writers.Wait()
		if winner := slices.Index(errs, nil); guarded && winner >= 0 {
			featuretest.FailsWith(t, errs[1-winner], fault.ErrConflict, "expected_offset")
			s.wantState(timeline.AsOf{}, "current "+values[winner]+" []")
		} else {
			s.wantState(timeline.AsOf{}, "disputed down live []")
		}
	}
}

func TestAWrongTargetIsRefusedByName(t *testing.T) {
	t.Parallel()
	s, ctx := open(t), t.Context()
	s.observeState("first", "paused", trust.Attribution{Project: "p"})
	s.Write("run", "shop", event.RunStarted{})
	s.observeState("gone", "down", trust.Attribution{})
	featuretest.Must(s.Trust.Retract(ctx, trust.RetractRequest{ID: "undone", Supersedes: "gone"}))(t)
	retraction := func(entity, key, target string) event.Event {
		return featuretest.Must(event.New(entity, event.MemoryRetracted{Key: key, Supersedes: target}))(t)
	}
	later := featuretest.Must(event.New("shop", event.MemoryObserved{Key: "k", Value: 1}))(t)
	later.ID = "later"
	for says, e := range map[string]event.Event{
		`"typo", but the tenant "default" has no such`:   retraction("shop", "deploy.state", "typo"),
		`"later", but the tenant`:                        retraction("shop", "k", "later"),
		`"first", which is about the entity "shop", not`: retraction("blog", "deploy.state", "first"),
		`the key "deploy.state", not "plan"`:             retraction("shop", "plan", "first"),
		`"undone", which is a retraction`:                retraction("shop", "deploy.state", "undone"),
		`"run", which is no memory`:                      retraction("shop", event.TextKey, "run"),
	} {
		featuretest.FailsWith(t, featuretest.ErrOf(s.Append(ctx, "", e, later)), fault.ErrInvalid, says)
	}
	if offset := s.Add(later, retraction("shop", "k", "later")); offset != 6 {
		t.Errorf("the log is at %d, so a refused batch left something", offset)
	}

	outsider := access.WithCaller(ctx, access.Caller{Projects: []string{"q"}})
	featuretest.FailsWith(t, featuretest.ErrOf(s.Trust.Retract(outsider, trust.RetractRequest{Supersedes: "first"})), fault.ErrNotFound, `no event "first"`)
	raw := retraction("shop", "deploy.state", "first")
	raw.Metadata = []byte(`{"project":"q"}`)
	featuretest.FailsWith(t, featuretest.ErrOf(s.Append(outsider, "", raw)), fault.ErrInvalid, "has no such event")
	featuretest.Must(s.Trust.Observe(outsider, trust.ObserveRequest{ID: "echo", EntityID: "shop", Key: "deploy.state", Value: jsonText("paused")}))(t)
	featuretest.Must(s.Trust.Retract(outsider, trust.RetractRequest{Supersedes: "echo"}))(t)
	s.wantRecalled(recall.RecallRequest{Query: "paused"}, "first")
}

func TestARetryOfWhatWasStoredWithItsSecretIsARepeat(t *testing.T) {
	t.Parallel()
	key := "gh" + "p_" + strings.Repeat("q7Zx4Kp9a", 4)
	s, value := open(t), jsonText("use "+key)
	s.Write("fact", "ci", event.MemoryObserved{Key: "deploys", Value: value})
	request := trust.ObserveRequest{ID: "fact", EntityID: "ci", Key: "deploys", Value: value}
	if claimed := featuretest.Must(s.Trust.Observe(t.Context(), request))(t); !claimed.Duplicate {
		t.Errorf("it was stored again: %+v", claimed)
	}
	request.Value = jsonText("never use " + key)
	featuretest.FailsWith(t, featuretest.ErrOf(s.Trust.Observe(t.Context(), request)), fault.ErrConflict)
}
