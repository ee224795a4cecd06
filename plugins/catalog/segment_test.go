package main

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/memrt/memrt/internal/plugintest"
	"github.com/memrt/memrt/plugins/internal/segment/segmenttest"
	"github.com/memrt/memrt/runtime/event"
)

func checkHistory(t *testing.T, r *rand.Rand, events []event.Event) {
	t.Helper()
	segmenttest.History{New: newPlugin, Events: events, Stops: 100, Ask: func(count int) []segmenttest.Question {
		offsets := make([]uint64, 20)
		for i := range offsets {
			offsets[i] = events[min(len(events)-1, max(0, count+3-r.IntN(2+i*i)))].Offset
		}
		return []segmenttest.Question{
			{Query: "allow"}, {Query: "stats"}, {Query: "allow", Arguments: randomFilter(r, count)}, {Query: "allow", Arguments: object{"foreign": true}},
			{Query: "neighbors", Arguments: object{"offsets": offsets, "window": r.IntN(4)}},
			{Query: "speakers", Arguments: object{"text": "Did Ada ask Byron?"}},
		}
	}}.Check(t, r)
}

func TestSegmentsAndThePastOfAGraph(t *testing.T) {
	for seed := range uint64(4) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			r, m := rand.New(rand.NewPCG(seed, 1)), newModel()
			events := make([]event.Event, 1500)
			for i := range events {
				events[i] = m.next(r)
			}
			checkHistory(t, r, events)
		})
	}
}

func TestSegmentsAndThePastOfClaimsAndSpeakers(t *testing.T) {
	for seed := range uint64(20) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			r := rand.New(rand.NewPCG(seed, 2))
			var m plugintest.Claims
			events := make([]event.Event, 150)
			for i := range events {
				events[i] = m.Next(r)
				if r.IntN(6) == 0 {
					events[i] = plugintest.Event("chat", event.MessageRecorded{
						Speaker: fmt.Sprint(plugintest.Pick(r, "Ada ", "Byron "), r.IntN(20)), Text: plugintest.Pick(r, "hello", "Ich habe eine Katze."),
					})
				}
				events[i].Offset = uint64(i + 1)
			}
			checkHistory(t, r, events)
		})
	}
}
