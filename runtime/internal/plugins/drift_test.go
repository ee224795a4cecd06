package plugins_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/memrt/memrt/internal/plugintest"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/eraser"
	"github.com/memrt/memrt/runtime/internal/erasure"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/featuretest"
	"github.com/memrt/memrt/runtime/internal/health"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/plugins"
	"github.com/memrt/memrt/runtime/internal/reads"
	"github.com/memrt/memrt/runtime/internal/setup"
	"github.com/memrt/memrt/runtime/internal/timeline"
)

func shopRequest(t *testing.T, variant string) plugins.InstallRequest {
	return plugins.InstallRequest{Module: plugintest.Build(t, plugintest.InModule("runtime/testdata/shop"), variant)}
}

func openShop(t *testing.T, variant string) *fixture {
	s := open(t)
	featuretest.Must(s.plugins.Install(t.Context(), shopRequest(t, variant)))(t)
	return s
}

func several(count int, eventType, entity, payload string) []event.Event {
	return slices.Repeat([]event.Event{{Type: eventType, EntityID: entity, Payload: []byte(payload)}}, count)
}

func (s *fixture) write(count int, eventType, payload string) uint64 {
	s.T.Helper()
	return s.Add(several(count, eventType, "e", payload)...)
}

func (s *fixture) totals(asOf timeline.AsOf) reads.Answer {
	s.T.Helper()
	return featuretest.Must(s.Query(s.T.Context(), reads.QueryRequest{Plugin: "shop", Query: "totals", AsOf: asOf}))(s.T)
}

// says demands an answer that is partial for the given reasons, or else ok.
func (s *fixture) says(deadLetters uint64, reasons ...string) reads.Answer {
	s.T.Helper()
	answer := s.totals(timeline.AsOf{})
	if (answer.Status == health.OK) != (len(reasons) == 0) || answer.DeadLetters != deadLetters {
		s.T.Errorf("got %s with %d dead letters (%s), want %d and %q", answer.Status, answer.DeadLetters, answer.Reason, deadLetters, reasons)
	}
	featuretest.Mentions(s.T, answer.Reason, reasons...)
	return answer
}

// alwaysSays also demands the very same after a restart, a rebuild and another restart.
func (s *fixture) alwaysSays(deadLetters uint64, reasons ...string) {
	s.T.Helper()
	told := func() string {
		return string(featuretest.Must(json.Marshal([]any{s.says(deadLetters, reasons...), s.projection("shop").Drift}))(s.T))
	}
	first := told()
	for _, step := range []func(){s.Restart, func() { featuretest.Must(s.plugins.Rebuild(s.T.Context(), "shop"))(s.T) }, s.Restart} {
		step()
		if again := told(); again != first {
			s.T.Errorf("it said\n%s\nand now says\n%s", first, again)
		}
	}
}

func (s *fixture) dismiss(offset uint64) setup.ProjectionStatus {
	s.T.Helper()
	return featuretest.Must(s.plugins.Dismiss(s.T.Context(), plugins.DeadLetterRequest{Plugin: "shop", Offset: offset}))(s.T)
}

func (s *fixture) forgetEntity(entity string) {
	s.T.Helper()
	events := s.Log.Read(s.T.Context(), event.DefaultTenant, log.Filter{EntityID: entity})
	featuretest.Must(s.Eraser.Erase(s.T.Context(), eraser.Request{
		Tenant: event.DefaultTenant, Cause: "entity", Selections: []erasure.Selection{{Events: events}}, Planned: func(*erasure.Plan) error { return nil },
	}))(s.T)
}

func TestATypeThatOnceFittedAWildcardIsNeverPassedOver(t *testing.T) {
	for _, variant := range []string{"plain", "tables", "segments"} {
		t.Run(variant, func(t *testing.T) {
			t.Parallel()
			s := openShop(t, variant)
			s.Add(several(3, "customer.changed", "first", `{"tier":"pro"}`)...)
			// It was never meant for these, and they are enough to end a segment.
			s.write(9000, "customer.seen", `{"page":"/"}`)
			before := s.write(9000, "customer.seen", `{"page":"/"}`)
			s.says(0)

			s.write(400, "customer.changed", `{"tier":2}`)
			s.Add(several(1, "customer.changed", "second", `{"level":"pro"}`)...)
			s.Add(several(1, "customer.joined", "third", `{"tier":"pro"}`)...)
			s.alwaysSays(401, "401 dead letters", "payload.tier is missing")
			if past := s.totals(timeline.AsOfOffset(before)); past.Status != health.OK {
				t.Errorf("before the change it was %+v", past)
			}
			s.Add(several(1, "customer.changed", "second", `{"level":"pro"}`)...)
			s.Add(several(1, "customer.changed", "fourth", `{}`)...)
			s.says(403, "dead letters")
			s.forgetEntity("fourth")
			s.says(402, "dead letters")

			s.forgetEntity("first")
			s.alwaysSays(0, "passes over events of customer.changed that have its fields in another form", "payload.tier is a number")
			s.write(1, "customer.changed", `{"tier":"pro"}`)
			s.says(0, "passed over events of customer.changed before one first fitted")
			s.dismiss(0)
			s.says(0)
		})
	}
}

func TestAWildcardsDeadLettersStopAnInstallAndAWritersChange(t *testing.T) {
	t.Parallel()
	s := openShop(t, "plain")
	s.write(3, "customer.changed", `{"tier":"pro"}`)
	proposed := slices.Concat(several(1, "customer.changed", "e", `{"tier":"pro"}`), several(1, "customer.changed", "e", `{"tier":2}`))
	if impact := featuretest.Must(s.plugins.Impact(t.Context(), plugins.ImpactRequest{Events: proposed}))(t); len(impact.Breaks) != 1 {
		t.Errorf("got %+v", impact)
	}
	s.Add(proposed...)
	featuretest.Must(s.plugins.Remove(t.Context(), "shop"))(t)
	_, err := s.plugins.Install(t.Context(), shopRequest(t, "plain"))
	featuretest.FailsWith(t, err, fault.ErrContract, `"tier"`, "number")
}

func TestBuiltInPluginsTakeWhatWritersLeaveOutForNoDrift(t *testing.T) {
	t.Parallel()
	s := open(t)
	for _, payload := range []string{`{"text":"a word"}`, `{"n":1}`, `{"text":7}`, `{"text":""}`} {
		s.write(30, "note.taken", payload)
	}
	for _, domain := range []string{"auth", ""} {
		for i := range 25 {
			s.remember(fmt.Sprint("note ", i), domain)
		}
	}
	for _, name := range setup.Builtins() {
		if p := s.projection(name); p.Status != health.OK || len(p.Drift) > 0 {
			t.Errorf("got %+v", p)
		}
	}
	for i := range 5 {
		s.Node(fmt.Sprint(i), map[string]any{"Domain": "auth"})
	}
	featuretest.Mentions(t, fmt.Sprint(s.projection("domainindex").Drift), `Is it now "properties.Domain"?`)
}

func TestADeclaredTypeThatStopsAsOneLikeItBegins(t *testing.T) {
	// Each letter is an event.
	types := map[rune]string{
		'p': "order.placed", 'R': "order.refunded", 'r': "order.refund", 'f': "order.refund_failed", 'n': "shop.order.refunded",
		'C': "customer.changed", 'c': "customers.changed", 'x': "customer_note.added",
	}
	for history, reason := range map[string]string{
		"pRpRr":                                  "order.refunded, which stopped at offset 4 as order.refund began",
		"RRRRrRrRrR" + strings.Repeat("r", 14):   "stopped at offset 10",
		"RRnnnnn":                                "as shop.order.refunded began",
		"CCc":                                    "customer.changed, which stopped at offset 2 as customers.changed began",
		"pR" + strings.Repeat("pf", 100):         "",
		"rRrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrr": "",
		"RrrrrrRrrrrrrRrrrrrrrr":                 "",
		"RRrrrR":                                 "",
		"RRn":                                    "",
		"CCxxxxxxxx":                             "",
	} {
		t.Run(history, func(t *testing.T) {
			t.Parallel()
			s := openShop(t, "plain")
			var events []event.Event
			for _, letter := range history {
				events = append(events, several(1, types[letter], "e", `{"cents":1,"tier":"pro","coupon_code":"A"}`)...)
			}
			s.Add(events[:2]...)
			s.totals(timeline.AsOf{})
			s.Add(events[2:]...)
			if reason == "" {
				s.says(0)
				return
			}
			s.alwaysSays(0, reason)
			if past := s.totals(timeline.AsOfOffset(2)); past.Status != health.OK {
				t.Errorf("before the change it was %+v", past)
			}
			s.dismiss(0)
			s.Add(events[len(events)-1])
			s.says(0)
		})
	}
}

func TestDriftThatLosesNoEventIsCountedAndLeavesAnswersOK(t *testing.T) {
	t.Parallel()
	s := openShop(t, "plain")
	drifts := func(parts ...string) {
		t.Helper()
		found, counted := s.projection("shop").Drift, 0
		for _, trouble := range s.Engine.Troubles(t.Context()) {
			counted += trouble.Drift
		}
		if len(found) != len(parts) || counted != len(parts) {
			t.Errorf("got %q, counted as %d, want %q", found, counted, parts)
		}
		featuretest.Mentions(t, strings.Join(found, "\n"), parts...)
	}
	s.write(30, "order.placed", `{"cents":1,"coupon_count":0}`)
	drifts()
	s.write(300, "order.placed", `{"cents":1,"coupon_code":"A"}`)
	s.write(10, "order.placed", `{"cents":1}`)
	drifts(`"coupon_code" has stopped arriving`)
	s.write(1, "order.placed", `{"cents":1,"couponCode":"A"}`)
	s.write(1, "order.refund", `{"cents":1}`)
	drifts(`Is it now "couponCode"?`, "order.refunded has never arrived, but order.refund has")
	s.alwaysSays(0)
	s.dismiss(0)
	s.Restart()
	drifts()
}

func TestADismissedDeadLetterIsNoLongerReported(t *testing.T) {
	t.Parallel()
	s := openShop(t, "plain")
	second := s.write(2, "order.placed", `{"cents":"1"}`)
	featuretest.Must(s.plugins.Skip(t.Context(), plugins.DeadLetterRequest{Plugin: "shop", Offset: second}))(t)
	s.dismiss(second)
	s.says(1, "at offset 1")
	if p := s.dismiss(second - 1); p.Status != health.OK || p.Dismissed != 2 {
		t.Errorf("got %+v", p)
	}
	s.alwaysSays(0)
	if got := featuretest.Must(s.plugins.DeadLetters(t.Context(), setup.ProjectionRequest{Plugin: "shop"}))(t); got.Total != 2 || !got.Letters[1].Dismissed {
		t.Errorf("got %+v", got)
	}
	featuretest.Must(s.plugins.Retry(t.Context(), plugins.DeadLetterRequest{Plugin: "shop", Offset: second}))(t)
	s.says(1, "at offset 2")

	// Only the latest thousand are kept.
	s.write(1500, "order.placed", `{"cents":"1"}`)
	s.dismiss(0)
	s.says(0)
	s.write(1200, "order.placed", `{"cents":"1"}`)
	s.alwaysSays(1200, "1200 dead letters")
	_, err := s.plugins.Dismiss(t.Context(), plugins.DeadLetterRequest{Plugin: "shop", Offset: s.write(1, "order.placed", `{"cents":1}`)})
	featuretest.FailsWith(t, err, fault.ErrNotFound, "not a dead letter")
}

func TestEachRollbackGoesFurtherBack(t *testing.T) {
	t.Parallel()
	s := open(t)
	for _, variant := range []string{"plain", "halt", "fixed"} {
		s.install(variant)
	}
	for _, want := range []string{"halt", "plain"} {
		if back := featuretest.Must(s.plugins.Rollback(t.Context(), "probe"))(t); back.Version != want {
			t.Errorf("got %+v, want %s", back, want)
		}
		s.Restart()
	}
	_, err := s.plugins.Rollback(t.Context(), "probe")
	featuretest.FailsWith(t, err, fault.ErrNotFound, "none to roll back to")
	if again := s.install("fixed"); again.Previous != "plain" {
		t.Errorf("got %+v", again)
	}
}

// Only an event with text can be retracted, but the plugin that gave it that text may since have gone.
func TestAnOwnArmDoesNotFindWhatWasRetracted(t *testing.T) {
	t.Parallel()
	s := openShop(t, "plain")
	listed := s.Add(event.Event{ID: "part", Type: "part.listed", EntityID: "e", Payload: []byte(`{"sku":"X9"}`)})
	retraction := featuretest.Placed(t, "", "undo", "e", event.MemoryRetracted{Key: event.TextKey, Supersedes: "part", Reason: "wrong"})
	featuretest.Must(s.Log.Append(t.Context(), event.DefaultTenant, []event.Event{retraction}))(t)
	for asOf, want := range map[uint64]int{listed: 1, listed + 1: 0} {
		request := reads.QueryRequest{Plugin: "shop", Query: "parts", Arguments: []byte(`{"query":"x9","limit":9}`), AsOf: timeline.AsOfOffset(asOf)}
		if got := featuretest.Must(s.Query(t.Context(), request))(t).Result; strings.Count(string(got), "offset") != want {
			t.Errorf("as of %d: %s", asOf, got)
		}
	}
}
