package main

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/memrt/memrt/internal/plugintest"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/sdk/sdktest"
)

func write(id, entity string, payload event.Payload) event.Event {
	e := plugintest.Event(entity, payload)
	e.ID = id
	return e
}

func observe(id string, value any) event.Event {
	return write(id, "ada", event.MemoryObserved{Key: "plan", Value: value})
}

func correct(id, target string, value any) event.Event {
	return write(id, "ada", event.MemoryCorrected{Key: "plan", Value: value, Supersedes: target})
}

func retract(id, target string) event.Event {
	return write(id, "ada", event.MemoryRetracted{Key: "plan", Supersedes: target})
}

func plan(p *sdktest.Projection) []currentFact {
	var result currentResult
	p.Query("current", currentArguments{EntityID: "ada", Key: new("plan")}, &result)
	return result.Facts
}

func TestStories(t *testing.T) {
	const basic, pro, team = 1, 2, 3
	a, again := observe("a", basic), observe("again", basic)
	for _, story := range []struct {
		name, want string
		events     []any
	}{
		{"repeats are support", "current 1×2", []any{a, again}},
		{"observations disagree", "disputed 2×1 1×1", []any{a, observe("b", pro)}},
		{"a correction ends all support", "current 2×1", []any{a, again, correct("b", "a", pro)}},
		{"so does a retraction", "", []any{a, again, retract("b", "again")}},
		{"a corrected value is seen anew", "disputed 1×1 2×1", []any{a, correct("b", "a", pro), again}},
		{"corrections race", "disputed 3×1 2×1", []any{a, correct("b", "a", pro), correct("c", "a", team)}},
		{"racing corrections agree", "current 2×2", []any{a, correct("b", "a", pro), correct("c", "a", pro)}},
		{"a correction settles a dispute", "current 2×2", []any{a, observe("b", pro), correct("c", "a", pro)}},
		{"a correction confirms", "current 1×1", []any{a, correct("b", "a", basic)}},
		{"a retracted correction revives nothing", "", []any{a, correct("b", "a", pro), retract("c", "b")}},
		{"nor does a retracted retraction", "", []any{a, retract("b", "a"), retract("c", "b")}},
		{"a stale retraction spares the value's return", "current 1×1", []any{a, correct("b", "a", pro), correct("c", "b", basic), retract("d", "a")}},
		{"an unknown target", "disputed 2×1 1×1", []any{a, correct("b", "typo", pro)}},
		{"another entity's target", "current 1×1", []any{a, write("b", "bo", event.MemoryRetracted{Key: "plan", Supersedes: "a"})}},
		{"another key's target", "current 1×1", []any{write("b", "ada", event.MemoryRetracted{Key: "seats", Supersedes: "a"}), a}},
		{"the target comes late", "current 2×1", []any{correct("b", "a", pro), a}},
		{"a chain comes backwards", "current 1×1", []any{correct("c", "b", basic), correct("b", "a", pro), a}},
		{"every digit", "current 12345678901234567890.10×1", []any{observe("a", json.Number("12345678901234567890.10"))}},
	} {
		p := sdktest.New(t, newPlugin())
		p.Apply(story.events...)
		var got string
		for _, f := range plan(p) {
			got += f.Status
			if f.Status == "current" {
				f.Claims = []standingClaim{f.standingClaim}
			}
			for _, c := range f.Claims {
				got += fmt.Sprintf(" %s×%d", c.Value, c.Support)
			}
		}
		if got != story.want {
			t.Errorf("%s: got %q, want %q", story.name, got, story.want)
		}
	}
}

func TestABusyKeyGetsABoundedAnswer(t *testing.T) {
	const events = 100_000
	p := sdktest.New(t, newPlugin())
	for n := range events {
		p.Apply(observe(fmt.Sprint(n), n%2*n)) // Half of them agree on 0.
	}
	if f := plan(p)[0]; f.ClaimCount != events/2+1 || len(f.Claims) != maxClaims {
		t.Errorf("%d of %d claims show", len(f.Claims), f.ClaimCount)
	}
	for n := 1; n < events; n += 2 {
		p.Apply(retract(fmt.Sprint("r", n), fmt.Sprint(n)))
	}
	if f := plan(p)[0]; string(f.Value) != "0" || f.Support != events/2 || len(f.Evidence) != maxEvidence {
		t.Errorf("the fact is %s", encode(f))
	}
	var page historyResult
	if p.Query("history", historyArguments{EntityID: "ada", Key: "plan"}, &page); len(page.Events) != 100 || page.Count != events*3/2 || page.Next == "" {
		t.Errorf("%d of %d events show, and next is %q", len(page.Events), page.Count, page.Next)
	}
}

func TestLargeValuesArePaged(t *testing.T) {
	p, large := sdktest.New(t, newPlugin()), strings.Repeat("x", maxAnswerBytes/2)
	for _, id := range []string{"a", "b", "c"} {
		p.Apply(observe(id, id+large))
	}
	p.Apply(write("d", "ada", event.MemoryObserved{Key: "seats", Value: 1}))
	var facts currentResult
	if p.Query("current", currentArguments{EntityID: "ada"}, &facts); facts.Next == nil || len(facts.Facts[0].Claims) != 2 || facts.Facts[0].ClaimCount != 3 {
		t.Errorf("current has %d facts, the first with %d claims", len(facts.Facts), len(facts.Facts[0].Claims))
	}
	var page historyResult
	if p.Query("history", historyArguments{EntityID: "ada", Key: "plan"}, &page); len(page.Events) != 2 || page.Next != "b" {
		t.Errorf("history has %d events, and next is %q", len(page.Events), page.Next)
	}
}

func TestArguments(t *testing.T) {
	p := sdktest.New(t, newPlugin())
	p.Apply(observe("a", 1))
	for _, c := range []struct{ query, arguments, want string }{
		{"current", `{"entity_id":"bo"}`, `{"facts":[]}`},
		{"current", `{"entity_id":"ada","key":""}`, `{"facts":[]}`},
		{"history", `{"entity_id":"bo","key":"plan"}`, `{"events":[],"count":0}`},
		{"current", `{"entity_id":"ada","limit":0}`, "from 1 to 10000"},
		{"current", `{"entity_id":"ada","after":"seats"}`, `has no key "seats"`},
		{"current", `{"entity_id":"ada","key":"plan","after":"plan"}`, "leave out after"},
		{"history", `{"entity_id":"bo","key":"plan","after":"a"}`, "not an event of this fact"},
	} {
		var result json.RawMessage
		if err := p.TryQuery(c.query, c.arguments, nil, &result); !strings.Contains(fmt.Sprintf("%s %v", result, err), c.want) {
			t.Errorf("%s %s: got %s and %v, want %s", c.query, c.arguments, result, err, c.want)
		}
	}
}
