package main

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/memrt/memrt/internal/plugintest"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/sdk/sdktest"
)

func sometimes[T any](r *rand.Rand, choices ...T) *T {
	if r.IntN(5) > 0 {
		return nil
	}
	return new(plugintest.Pick(r, choices...))
}

func randomFilter(r *rand.Rand, step int) allowArguments {
	split := r.IntN(step + 1)
	return allowArguments{
		Project: sometimes(r, "vt-firmware", `<"é">`, "42", "unknown"), Agent: sometimes(r, "[1]", "vt-firmware"),
		SessionID: sometimes(r, "42"), EntityID: sometimes(r, "user:1", "node:file:n1"), NodeType: sometimes(r, "file"),
		Types: plugintest.Pick(r, nil, nil, []string{"prime.*"}, []string{"agent.memory.corrected", "prime.edge.*"}),
		Since: sometimes(r, timeAt(split)), Until: sometimes(r, timeAt(split+r.IntN(1500))), IncludeHidden: sometimes(r, true),
	}
}

func TestCatalogFollowsTheModel(t *testing.T) {
	for seed := range uint64(3) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			r := rand.New(rand.NewPCG(seed, 0))
			p, m := sdktest.New(t, newPlugin()), newModel()
			for step := range 3000 {
				p.Apply(m.next(r))
				if step%4 > 0 || len(m.events) == 0 {
					continue
				}
				checkAllow(t, p, m, allowArguments{})
				checkAllow(t, p, m, randomFilter(r, step))
				checkNeighbors(t, p, m, []recalled{plugintest.Pick(r, m.events...), m.events[len(m.events)-1]}, r.IntN(4))
			}
		})
	}
}

func checkAllow(t *testing.T, p *sdktest.Projection, m *model, a allowArguments) {
	var result allowResult
	p.Query("allow", a, &result)
	bitmap := roaring64.New()
	if err := bitmap.UnmarshalBinary(result.Bitmap); err != nil {
		t.Fatal(err)
	}
	if got, want := bitmap.ToArray(), m.allow(a); !slices.Equal(got, want) || result.Count != uint64(len(want)) {
		arguments, _ := json.Marshal(a)
		t.Fatalf("at %d, %s: count %d\ngot  %v\nwant %v", p.Offset(), arguments, result.Count, got, want)
	}
}

func checkNeighbors(t *testing.T, p *sdktest.Projection, m *model, pair []recalled, window int) {
	var got neighborsResult
	p.Query("neighbors", neighborsArguments{Offsets: []uint64{pair[0].Offset, pair[1].Offset, p.Offset() + 1}, Window: &window}, &got)
	for i, e := range pair {
		before, after := m.around(e, window)
		if !slices.Equal(got.Before[i], before) || !slices.Equal(got.After[i], after) || got.Timestamps[i] != e.Timestamp.UnixMilli() {
			t.Fatalf("at %d, around %d: got %+v, want %v and %v", p.Offset(), e.Offset, got, before, after)
		}
	}
	if (got.Threads[0] == got.Threads[1]) != (pair[0].thread() == pair[1].thread()) || got.Threads[2] != 0 {
		t.Fatalf("at %d: threads %v for %q, %q and no event", p.Offset(), got.Threads, pair[0].thread(), pair[1].thread())
	}
}

func TestLongRunsStaySmall(t *testing.T) {
	p := sdktest.New(t, newPlugin())
	p.Apply(plugintest.Node("hub", object{"name": "hub"}))
	for range 20_000 {
		p.Apply(plugintest.Event(plugintest.Entity("hub"), event.NodeUpdated{Properties: object{"n": 1}}))
	}
	for range 20_000 {
		p.Apply(plugintest.Event("conversation:1", event.MessageRecorded{Text: "hello"}))
	}
	var result allowResult
	p.Query("allow", nil, &result)
	if result.Count != 20_001 || len(result.Bitmap) > 40 {
		t.Errorf("%d offsets in %d bytes", result.Count, len(result.Bitmap))
	}
	var stats statsResult
	p.Query("stats", nil, &stats)
	if stats != (statsResult{Events: 40_001, Live: 20_001, Hidden: 20_000, Entities: 2, Types: 3}) {
		t.Errorf("%+v", stats)
	}
}

func TestBadArguments(t *testing.T) {
	p := sdktest.New(t, newPlugin())
	for _, c := range [][3]string{
		{"allow", `{"types":["*.created"]}`, "at its end"},
		{"allow", `{"since":"2024-02-01T00:00:00Z","until":"2024-01-01T00:00:00Z"}`, "later than until"},
		{"neighbors", `{"offsets":[1],"window":-1}`, "window is -1"},
	} {
		if err := p.TryQuery(c[0], c[1], nil, new(any)); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%s %s: got %v, want %q", c[0], c[1], err, c[2])
		}
	}
}

func TestAllowFindsForeignTexts(t *testing.T) {
	p := sdktest.New(t, newPlugin())
	for _, text := range []string{"I have a cat.", "Ich habe eine Katze.", "go test ./...", "我有一只猫。"} {
		payload, _ := json.Marshal(map[string]string{"speaker": "user", "text": text})
		p.Apply(event.Event{Type: "agent.message.recorded", EntityID: "chat:1", Payload: payload})
	}
	var result allowResult
	p.Query("allow", allowArguments{Foreign: new(true)}, &result)
	bitmap := roaring64.New()
	if err := bitmap.UnmarshalBinary(result.Bitmap); err != nil || !slices.Equal(bitmap.ToArray(), []uint64{2, 4}) {
		t.Errorf("got %v, %v; want 2 and 4", bitmap, err)
	}
}
