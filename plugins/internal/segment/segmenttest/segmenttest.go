// Package segmenttest checks a plugin's two promises against a plain fold: that
// segments change no answer, and that it answers about the past as it did then.
//
// Only tests import it. It may import the SDK and runtime/event.
package segmenttest

import (
	"encoding/json"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/sdk"
	"github.com/memrt/memrt/sdk/sdktest"
)

// Question is a query with its arguments, and an allow bitmap or nil.
type Question struct {
	Query     string
	Arguments any
	Allow     []byte
}

// History is what a plugin is checked on.
type History struct {
	New func() *sdk.Plugin
	// Events have rising offsets.
	Events []event.Event
	// Stops is about how many moments are asked about, beside the start and the end.
	Stops int
	// Ask makes up questions for the moment after so many events.
	Ask func(events int) []Question
}

// Check compares every answer, or error, with that of a fold that stopped there.
func (h History) Check(t *testing.T, r *rand.Rand) {
	t.Helper()
	cut, stopped := h.cut(t, r), sdktest.New(t, h.New())
	compare := func(asked *sdktest.Projection, events int, past bool) {
		t.Helper()
		for _, q := range h.Ask(events) {
			if past && !cut.Manifest().Query(q.Query).AsOf {
				continue
			}
			if got, want := q.answer(asked), q.answer(stopped); got != want {
				arguments, _ := json.Marshal(q.Arguments)
				t.Fatalf("after %d of %d events, %s %.300s\ngot  %.2000s\nwant %.2000s", events, len(h.Events), q.Query, arguments, got, want)
			}
		}
	}
	for i, e := range h.Events {
		if i == 0 || r.IntN(len(h.Events)) < h.Stops {
			compare(cut.AsOf(stopped.Offset()+r.Uint64N(e.Offset-stopped.Offset())), i, true)
		}
		stopped.Apply(e)
	}
	compare(cut.AsOf(stopped.Offset()), len(h.Events), true)
	compare(cut, len(h.Events), false)
}

// cut takes the events in random ranges, of which it loads most and folds the others.
func (h History) cut(t *testing.T, r *rand.Rand) *sdktest.Projection {
	t.Helper()
	live := sdktest.New(t, h.New())
	for rest := h.Events; len(rest) > 0; {
		count, folder := min(len(rest), r.IntN(2+len(h.Events)>>(1+r.IntN(6)))), live
		if r.IntN(4) > 0 {
			folder = live.NextRange(h.New())
		}
		for _, e := range rest[:count] {
			folder.Apply(e)
		}
		rest = rest[count:]
		if folder != live {
			load(t, live, folder.Seal())
		}
	}
	return live
}

// load first offers bad segments, which must be refused and change nothing.
func load(t *testing.T, p *sdktest.Projection, segment []byte) {
	t.Helper()
	for _, bad := range [][]byte{{}, segment[:len(segment)-1], slices.Concat([]byte{0xff}, segment[1:])} {
		if p.Load(bad) == nil {
			t.Fatalf("a bad segment of %d bytes was loaded", len(bad))
		}
	}
	if err := p.Load(segment); err != nil {
		t.Fatal(err)
	}
}

func (q Question) answer(p *sdktest.Projection) string {
	var answer json.RawMessage
	if err := p.TryQuery(q.Query, q.Arguments, q.Allow, &answer); err != nil {
		return "the error " + err.Error()
	}
	return string(answer)
}
