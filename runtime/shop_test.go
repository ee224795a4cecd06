package runtime_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/memrt/memrt/internal/plugintest"
	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/featuretest"
)

func TestAnOwnArmFindsEventsThatHaveNoText(t *testing.T) {
	t.Parallel()
	s, ctx := open(t), t.Context()
	must(s.Install(ctx, runtime.InstallRequest{Module: plugintest.Build(t, "testdata/shop", "plain")}))(t)
	part := func(id, metadata string, year int) event.Event {
		return event.Event{
			ID: id, Type: "part.listed", EntityID: id, Timestamp: time.Date(year, 1, 1, 0, 0, 0, 0, time.UTC),
			Payload: []byte(`{"sku":"X9","password":"hunter2hunter2"}`), Metadata: []byte(metadata),
		}
	}
	third := s.Add(part("a", `{"project":"p","agent":"ann","shelf":1}`, 2020), part("b", `{"project":"q"}`, 2021), part("c", `{}`, 2022))
	finds := func(request runtime.RecallRequest, want string) {
		t.Helper()
		request.Query = "x9"
		if got := strings.Join(slices.Sorted(slices.Values(s.Hits(request))), " "); got != want {
			t.Errorf("%+v finds %q, want %q", request, got, want)
		}
	}
	for want, requests := range map[string][]runtime.RecallRequest{
		"a b c": {{}, {Types: []string{"part.*"}}},
		"a":     {{Project: "p"}, {Agent: "ann"}, {Filters: map[string]any{"shelf": 1}}, {AsOf: runtime.AsOfOffset(third - 2)}},
		"b c":   {{Project: "q", OrNoProject: true}, {Since: time.Date(2021, 1, 1, 0, 0, 0, 0, time.UTC)}},
		"":      {{Types: []string{"order.*"}}, {SessionID: "s"}, {NodeType: "part"}},
	} {
		for _, request := range requests {
			finds(request, want)
		}
	}

	bound := runtime.WithCaller(ctx, runtime.Caller{Name: "bound", Projects: []string{"q"}})
	recalled := must(s.Recall(bound, runtime.RecallRequest{Query: "x9", OrNoProject: true, Arms: []string{"shop"}}))(t)
	if len(recalled.Hits) != 1 || recalled.Hits[0].ID != "b" || !strings.Contains(recalled.Hits[0].Text, "X9") || strings.Contains(recalled.Hits[0].Text, "hunter2") {
		t.Errorf("a caller that is bound to q gets %+v", recalled)
	}
	asked := must(s.Query(bound, runtime.QueryRequest{Plugin: "shop", Query: "parts", Arguments: []byte(`{"query":"x9","limit":9}`)}))(t)
	if got := string(asked.Result); strings.Count(got, "offset") != 1 || !strings.Contains(got, fmt.Sprintf(`"offset":%d`, third-1)) {
		t.Errorf("its query gives %s", got)
	}

	must(s.Forget(ctx, runtime.ForgetRequest{IDs: []string{"b"}}))(t)
	for range 2 {
		finds(runtime.RecallRequest{}, "a c")
		finds(runtime.RecallRequest{AsOf: runtime.AsOfOffset(third - 1)}, "a")
		s.restart()
	}
}

func TestARetentionRuleNamesThePluginsThatSumAndTheirAnswersSayFromWhen(t *testing.T) {
	t.Parallel()
	s, ctx := open(t), t.Context()
	must(s.Install(ctx, runtime.InstallRequest{Module: plugintest.Build(t, "testdata/shop", "plain")}))(t)
	s.Add(event.Event{Type: "order.placed", EntityID: "o", Payload: []byte(`{"cents":5}`)})
	stored := time.Now()
	totals := func() runtime.Answer {
		return must(s.Query(ctx, runtime.QueryRequest{Plugin: "shop", Query: "totals"}))(t)
	}

	for _, eventType := range []string{"order.placed", "order.*", "customer.left", "*"} {
		_, err := s.SetRetention(ctx, runtime.RetentionRule{Type: eventType, MaxAgeSeconds: 1})
		featuretest.FailsWith(t, err, runtime.ErrContract, eventType+": shop.", "--force")
	}
	for _, rule := range []runtime.RetentionRule{
		{Type: "agent.*", MaxAgeSeconds: 1}, {Tenant: "other", Type: "note.*", MaxAgeSeconds: 1},
		{Type: "order.*", MaxAgeSeconds: 1, Force: true}, {Type: "order.*", MaxAgeSeconds: 1},
	} {
		must(s.SetRetention(ctx, rule))(t)
	}
	if whole := totals(); !whole.CountsFrom.IsZero() || whole.Note != "" {
		t.Errorf("with nothing expired: %+v", whole)
	}

	time.Sleep(time.Until(stored.Add(time.Second)))
	must(s.Expire(ctx, runtime.ExpireRequest{}))(t)
	first := totals()
	if first.CountsFrom.Before(stored) || time.Since(first.CountsFrom) < time.Second || !strings.Contains(first.Note, "shop counts from") {
		t.Errorf("got %+v", first)
	}
	must(s.SetRetention(ctx, runtime.RetentionRule{Type: "order.*"}))(t)
	s.restart()
	must(s.Rebuild(ctx, "shop"))(t)
	if again := totals(); again.Note != first.Note || !again.CountsFrom.Equal(first.CountsFrom) {
		t.Errorf("it said %+v, and now says %+v", first, again)
	}
}
