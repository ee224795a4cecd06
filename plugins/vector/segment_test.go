package main

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/memrt/memrt/internal/plugintest"
	"github.com/memrt/memrt/plugins/internal/segment/segmenttest"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/sdk/sdktest"
)

func history(count int, next func(offset uint64) event.Event) []event.Event {
	events := make([]event.Event, count)
	for i := range events {
		events[i] = next(uint64(i + 1))
		events[i].Offset = uint64(i + 1)
	}
	return events
}

func someOffsets(r *rand.Rand, count int, share float64) []byte {
	var allowed []uint64
	for offset := range uint64(count) {
		if r.Float64() < share {
			allowed = append(allowed, offset+1)
		}
	}
	return allowing(allowed...)
}

func TestSegmentsAndThePast(t *testing.T) {
	for seed := range uint64(10) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			r := rand.New(rand.NewPCG(seed, 1))
			events := history(200, func(offset uint64) event.Event { return randomStep(r, offset).event() })
			segmenttest.History{New: newPlugin, Events: events, Stops: 100, Ask: func(count int) []segmenttest.Question {
				model, allow := plugintest.Pick(r, "caller", "small", "large"), someOffsets(r, len(events), plugintest.Pick(r, 0.03, 0.5, 1))
				vector := randomVector(r, dimensions[model])
				return []segmenttest.Question{
					{Query: "search", Arguments: object{"vector": vector}},
					{Query: "search", Arguments: object{"vector": vector, "model": model, "limit": 300}, Allow: allow},
					{Query: "search", Arguments: object{"vector": vector, "model": model, "known_by": r.IntN(len(events))}},
					{Query: "similar", Arguments: object{"offset": r.IntN(count + 2), "model": model}, Allow: allow},
					{Query: "similar", Arguments: object{"entity_id": plugintest.Entity(fmt.Sprint(r.IntN(8)))}},
					{Query: "missing", Arguments: object{"model": model}, Allow: allow}, {Query: "stats"},
				}
			}}.Check(t, r)
		})
	}
}

// The vectors are noise, on which the coarse pass errs often. So an answer shows which
// centre it was found with, and there are enough vectors for a second one.
func TestApproximateAnswersDependOnlyOnTheLogSoFar(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	events := history(34_000, func(offset uint64) event.Event {
		return derived(chunkOf("model", offset, 0, 1, randomVector(r, 130)...))
	})
	segmenttest.History{New: newPlugin, Events: events, Stops: 10, Ask: func(int) []segmenttest.Question {
		return []segmenttest.Question{{Query: "search", Arguments: object{"vector": randomVector(r, 130), "limit": 100}}}
	}}.Check(t, r)
}

func TestVectorsPastTheLimitOfSpacesAreCountedAndNotFound(t *testing.T) {
	const models = maxSpaces + 10
	events := history(2*models, func(offset uint64) event.Event {
		// The second half meets the models in reverse, so a range of it has other spaces than the whole.
		return derived(chunkOf(fmt.Sprint("m", min(offset, 2*models+1-offset)), offset, 0, 1, 1, 2))
	})
	p := sdktest.New(t, newPlugin())
	for _, half := range [][]event.Event{events[:models], events[models:]} {
		folder := p.NextRange(newPlugin())
		for _, e := range half {
			folder.Apply(e)
		}
		if err := p.Load(folder.Seal()); err != nil {
			t.Fatal(err)
		}
	}
	if stats := ask[statsResult](t, p, "stats", nil, nil); len(stats.Spaces) != maxSpaces || stats.Unindexed != 20 {
		t.Errorf("%d spaces, and %d vectors in none", len(stats.Spaces), stats.Unindexed)
	}
	if hits := ask[searchResult](t, p, "search", object{"vector": []int{1, 2}, "model": "m1"}, nil).Hits; len(hits) != 2 || hits[1].Score != 1 {
		t.Errorf("the first model has %v", hits)
	}
	err := p.TryQuery("search", object{"vector": []int{1, 2}, "model": fmt.Sprint("m", models)}, nil, new(any))
	if err == nil || !strings.Contains(err.Error(), "all 256 spaces") {
		t.Errorf("the last model gives %v", err)
	}
}
