package main

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/memrt/memrt/internal/plugintest"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/sdk/sdktest"
)

func allowed(t *testing.T, p *sdktest.Projection) []uint64 {
	var result allowResult
	p.Query("allow", nil, &result)
	bitmap := roaring64.New()
	if err := bitmap.UnmarshalBinary(result.Bitmap); err != nil {
		t.Fatal(err)
	}
	return bitmap.ToArray()
}

func TestRecallFollowsTheModelOfClaims(t *testing.T) {
	for seed := range uint64(30) {
		r, p := rand.New(rand.NewPCG(seed, 0)), sdktest.New(t, newPlugin())
		var m plugintest.Claims
		for range 100 {
			p.Apply(m.Next(r))
			var want []uint64
			for _, s := range m.Said {
				if status := m.Status(s); status == "current" || status == "disputed" {
					want = append(want, s.Offset)
				}
			}
			if got := allowed(t, p); !slices.Equal(got, want) {
				t.Fatalf("seed %d, at %d:\ngot  %v\nwant %v", seed, p.Offset(), got, want)
			}
		}
	}
}

func TestAStandInHidesWhatTheErasedEventHad(t *testing.T) {
	// Erasure cannot know the stamp of what it replaces, and gives a fact with no key another.
	p, seen := sdktest.New(t, newPlugin()), plugintest.Event("ada", event.MemoryObserved{Value: 1})
	standIn := plugintest.Event("ada", event.MemoryRetracted{Key: event.TextKey, Supersedes: "event-1"})
	seen.Stamp.Standing, standIn.Stamp.Route = event.StandingApproved, event.RouteErasure
	p.Apply(seen, seen, standIn)
	if len(allowed(t, p)) > 0 {
		t.Errorf("recall has %v", allowed(t, p))
	}
}
