package main

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/memrt/memrt/internal/plugintest"
	"github.com/memrt/memrt/internal/rules"
	"github.com/memrt/memrt/internal/rules/claims"
	"github.com/memrt/memrt/sdk/sdktest"
)

var entities = []string{"ada", "ada", "ad"}

// tangle makes the nth event of a history whose events name those of other keys and
// entities, with corrections of texts, stand-ins, inherited projects and long keys.
func tangle(r *rand.Rand, n int) (*rules.Event, map[string]any) {
	near := func() int { return n + 1 - r.IntN(7) }
	e := &rules.Event{
		Link: rules.Link{Type: plugintest.Pick(r, rules.Observed, rules.Corrected, rules.Corrected, rules.Retracted), EntityID: plugintest.Pick(r, entities...)},
		ID:   fmt.Sprint("e", n), Offset: uint64(n), Value: fmt.Append(nil, r.IntN(2)),
		Key:     plugintest.Pick(r, "plan", "plan", "aplan", "text", "text", fmt.Sprint("text#e", near()), strings.Repeat("k", 5000+r.IntN(2))),
		Project: json.RawMessage(plugintest.Pick(r, `null`, `null`, `""`, `"shop"`, `7`)),
		Stamp:   rules.Stamp{Standing: plugintest.Pick(r, "agent", "agent", "tool", "approved"), Source: plugintest.Pick(r, "", "crm", "chat")},
	}
	if e.Type != rules.Observed {
		e.Supersedes = fmt.Sprint("e", near())
	}
	if e.Type == rules.Retracted && r.IntN(2) == 0 {
		e.Stamp.Route, e.Also = "erasure", []uint64{uint64(max(near(), 0))}
	}
	return e, map[string]any{
		"id": e.ID, "event_type": e.Type, "entity_id": e.EntityID, "stamp": e.Stamp, "metadata": map[string]any{"project": e.Project},
		"payload": map[string]any{"key": e.Key, "value": e.Value, "supersedes": e.Supersedes, "also_offsets": append([]uint64{}, e.Also...)},
	}
}

func TestThreadsAreJudgedAsTheWholeLogIs(t *testing.T) {
	for seed := range uint64(40) {
		r, p := rand.New(rand.NewPCG(seed, 0)), sdktest.New(t, newPlugin())
		var whole claims.Ledger
		var last entry
		for n := 1; n <= 60; n++ {
			if r.IntN(10) == 0 {
				a := rules.Authority{Format: 1, Domain: "d", Sources: []string{plugintest.Pick(r, "crm", "chat")}, Keys: []string{"*"}}
				p.Apply(map[string]any{"event_type": "memrt.authority.set", "entity_id": "policy", "payload": a})
				if err := whole.SetAuthority(a); err != nil {
					t.Fatal(err)
				}
				continue
			}
			e, written := tangle(r, n)
			p.Apply(written)
			last = whole.Fold(e)
		}
		for _, entity := range entities[1:] {
			compareWithWhole(t, p, &whole, last, entity, 1+r.IntN(3))
		}
		if t.Failed() {
			t.Fatalf("seed %d", seed)
		}
	}
}

func compareWithWhole(t *testing.T, p *sdktest.Projection, whole *claims.Ledger, last entry, entity string, limit int) {
	var keys, standing, listed []string
	want := map[string][]string{}
	for e := entry(1); e <= last; e++ {
		f := whole.FactOf(e)
		if whole.Entity(f) != whole.FindEntity(entity) {
			continue
		}
		key, ranks := whole.Key(f), whole.Ranks(f)
		if want[key] == nil {
			keys = append(keys, key)
			if len(ranks.Projects()) > 0 {
				standing = append(standing, key)
			}
		}
		want[key] = slices.Insert(want[key], 0, fmt.Sprintln(whole.EventID(e), whole.Project(e), whole.Status(e, ranks, true)))
	}
	for _, key := range keys {
		var got []string
		for _, e := range allEvents(p, entity, key, 100) {
			got = append(got, fmt.Sprintln(e.EventID, e.Project, e.Status))
		}
		if !slices.Equal(got, want[key]) {
			t.Errorf("%s %.20s: the history is %q, want %q", entity, key, got, want[key])
		}
	}
	for _, f := range allFacts(p, entity, limit) {
		listed = append(listed, f.Key)
	}
	if listed = slices.Compact(listed); !slices.Equal(listed, standing) {
		t.Errorf("%s has the facts %.20q, want %.20q", entity, listed, standing)
	}
}

// steady makes the nth event of a history in which one writer mostly repeats or corrects itself.
func steady(r *rand.Rand, n int, value *int, upsetOneIn int) map[string]any {
	e, written := tangle(r, n)
	payload := written["payload"].(map[string]any)
	payload["key"], payload["confidence"], payload["supersedes"] = "plan", r.Float64(), fmt.Sprint("e", n+1-r.IntN(40))
	if r.IntN(upsetOneIn) == 0 {
		payload["value"], payload["also_offsets"] = *value-r.IntN(2), []int{r.IntN(n)}
		e.Stamp.Source = plugintest.Pick(r, "", "", "", "crm")
		written["stamp"] = e.Stamp
		return written
	}
	written["entity_id"], written["event_type"], written["stamp"], written["metadata"] = "ada", rules.Observed, nil, nil
	if r.IntN(25) == 0 {
		*value++
		written["event_type"], payload["supersedes"] = plugintest.Pick(r, rules.Corrected, rules.Retracted), fmt.Sprint("e", max(n-1-r.IntN(2)*r.IntN(25), 1))
	}
	payload["value"] = *value
	return written
}

func TestAShortenedThreadGivesTheSameFact(t *testing.T) {
	var shortened, withRepeats int
	for seed := range uint64(40) {
		r, value := rand.New(rand.NewPCG(seed, 0)), 0
		// The shared thread is never shortened, and a key that is too long for another goes there.
		p, whole, long := sdktest.New(t, newPlugin()), sdktest.New(t, newPlugin()), strings.Repeat("k", maxThreadBytes+1)
		for _, projection := range []*sdktest.Projection{p, whole} {
			projection.Apply(`{"event_type": "memrt.authority.set", "entity_id": "policy", "payload": {"format": 1, "domain": "d", "sources": ["crm"], "keys": ["*"]}}`)
		}
		for n := 2; n <= 150; n++ {
			written := steady(r, n, &value, 15+int(seed)*2)
			p.Apply(written)
			written["payload"].(map[string]any)["key"] = long
			whole.Apply(written)
			if n%10 > 0 {
				continue
			}
			got, want := encode(allFacts(p, "ada", 1)), strings.ReplaceAll(string(encode(allFacts(whole, "ada", 1))), long, "plan")
			if string(got) != want {
				t.Fatalf("seed %d, event %d: got\n%s\nwant\n%s", seed, n, got, want)
			}
			for _, row := range p.Rows("threads") {
				shortened += strings.Count(string(row.Value), `"from"`)
				withRepeats += strings.Count(string(row.Value), `"count"`) - strings.Count(string(row.Value), `"count":0`)
			}
		}
	}
	t.Log(shortened, withRepeats)
	if shortened < 100 || withRepeats < 50 {
		t.Errorf("only %d threads were shortened, %d of them with repeats", shortened, withRepeats)
	}
}

func TestAKeyThatIsCorrectedOftenIsJudgedFromItsLastEvents(t *testing.T) {
	const events = 1000
	p := sdktest.New(t, newPlugin())
	for n := range events {
		p.Apply(correct(fmt.Sprint(n), fmt.Sprint(n-1), n))
	}
	var got thread
	if err := json.Unmarshal(p.Rows("threads")[0].Value, &got); err != nil || got.From < events-50 || string(plan(p)[0].Value) != "999" {
		t.Errorf("the thread is %+v, and the fact %s: %v", got, encode(plan(p)), err)
	}
}
