package main

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/memrt/memrt/internal/plugintest"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/sdk/sdktest"
)

func TestPagesAgreeWithAScanOfTheDecisions(t *testing.T) {
	const memories = 20
	r, p := rand.New(rand.NewPCG(1, 2)), sdktest.New(t, newPlugin())
	want := map[string][]uint64{}
	for range 200 {
		var ids []string
		for range r.IntN(6) {
			ids = append(ids, fmt.Sprint("m", r.IntN(memories)))
		}
		p.Apply(plugintest.Event("d", event.DecisionRecorded{Action: "act", MemoryEventIDs: ids}))
		for _, id := range slices.Compact(slices.Sorted(slices.Values(ids))) {
			want[id] = slices.Insert(want[id], 0, p.Offset())
		}
	}
	for i := range memories + 1 {
		var got []uint64
		id := fmt.Sprint("m", i)
		arguments := map[string]any{"event_id": id, "limit": 7}
		for {
			var page relyingResult
			p.Query("relying", arguments, &page)
			if left := len(want[id]) - len(got); page.Count != uint64(left) || len(page.Offsets) != min(left, 7) {
				t.Fatalf("%s: with %d left, got %+v", id, left, page)
			} else if left == 0 {
				break
			}
			got = append(got, page.Offsets...)
			arguments["before"] = got[len(got)-1]
		}
		if !slices.Equal(got, want[id]) {
			t.Errorf("%s: got %v, want %v", id, got, want[id])
		}
	}
}
