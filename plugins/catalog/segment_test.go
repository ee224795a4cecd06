package main

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/memrt/memrt/internal/plugintest"
	"github.com/memrt/memrt/plugins/internal/segment/segmenttest"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/sdk/sdktest"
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
	for seed := range uint64(3) {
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
	for seed := range uint64(8) {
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

// A follower has few bytes for each field, and these events do not all fit.
func TestAConversationLoadsAsItWasWritten(t *testing.T) {
	const count, speakers = 1200, 300
	r, p := rand.New(rand.NewPCG(1, 3)), sdktest.New(t, newPlugin())
	folder, events := p.NextRange(newPlugin()), make([]event.Event, count)
	for i := range events {
		e := plugintest.Event("chat", event.MessageRecorded{Speaker: fmt.Sprint("speaker ", i%speakers), Text: "hello"})
		e.ID, e.Offset = fmt.Sprintf("%0*d", plugintest.Pick(r, 4, 4, 127, 128), i), p.Offset()+plugintest.Pick[uint64](r, 1, 1, 2, 1<<16-1, 1<<16)
		e.Timestamp = time.Date(plugintest.Pick(r, 2024, 2024, 2024, 1900), 1, 1, 0, 0, r.IntN(3), r.IntN(1e9), time.UTC)
		folder.Apply(e)
		events[i] = e
	}
	if err := p.Load(folder.Seal()); err != nil {
		t.Fatal(err)
	}
	var want []uint64
	for i, e := range events {
		var got neighborsResult
		p.Query("neighbors", object{"offsets": []uint64{e.Offset}}, &got)
		if got.Timestamps[0] != e.Timestamp.UnixMilli() || int(got.Speakers[0]) != i%speakers+1 || i > 0 && got.Before[0][0] != events[i-1].Offset {
			t.Fatalf("event %d has %+v", i, got)
		}
		if i%2 == 0 {
			want = append(want, e.Offset)
		}
	}
	for i := 1; i < count; i += 2 {
		p.Apply(plugintest.Event("chat", event.MemoryRetracted{Key: event.TextKey, Supersedes: events[i].ID}))
	}
	if got := allowed(t, p); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
