package main

import (
	"fmt"
	"time"

	"github.com/memrt/memrt/bench/internal/measure"
)

// backfilled are the plugins other than bm25 that the corpus gives work to.
var backfilled = []string{"catalog", "vector"}

const (
	backfillQuestions = 1000
	idleFor           = 3 * time.Second
)

func benchBackfill(r *run) {
	s := open(r.ctx, r.embed().withVectors())
	defer finally(s.Close)
	s.catchUp()
	questions := r.questions(backfillQuestions)
	during := func(work func(round int)) measure.Turn {
		return func(round int, seconds *measure.Samples) {
			done := meanwhile(func() { work(round) })
			defer finally(func() error { return <-done })
			for i := 0; len(done) == 0; i++ {
				s.top("bm25", map[string]any{"query": questions[i%len(questions)]}, r.embedded.offsets, seconds)
			}
		}
	}
	idleTurn := during(func(int) { time.Sleep(idleFor) })
	idleTurn(0, new(measure.Samples)) // The first queries fault their pages in.

	var rebuilds measure.Samples
	seconds := measure.Interleave(len(backfilled), idleTurn, during(func(round int) {
		rebuilds.Time(func() { must(s.Rebuild(r.ctx, backfilled[round])) })
	}))
	idle, busy := seconds[0], seconds[1]
	r.report(measure.Row{
		Work: "bm25 top 10 during a backfill, p99", Figure: busy.Quantile(0.99), Unit: measure.Seconds,
		Peer: "The same when idle", PeerFigure: idle.Quantile(0.99), Target: measure.AtMost(5),
		Check: fmt.Sprintf("median %s against %s, and slowest %s against %s; meanwhile %s took %s and %s %s",
			measure.Seconds(busy.Median()), measure.Seconds(idle.Median()), measure.Seconds(busy.Quantile(1)), measure.Seconds(idle.Quantile(1)),
			backfilled[0], measure.Seconds(rebuilds[0]), backfilled[1], measure.Seconds(rebuilds[1])),
	})
}
