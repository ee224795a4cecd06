package main

import (
	"fmt"
	"time"

	"github.com/memrt/memrt/bench/internal/measure"
	"github.com/memrt/memrt/runtime"
)

const bystander = "bystander"

// benchForget times an erasure until every projection has caught up again, while
// another tenant is asked without pause.
func benchForget(r *run) {
	options := r.options("forget")
	withStore(r.ctx, options, func(s store) {
		must(s.Append(r.ctx, bystander, r.corpus.Events[:leastEvents]...))
		s.appendAll(r.corpus.Events)
	})

	var asked measure.Samples
	seconds := measure.Interleave(rebuildRounds, func(_ int, seconds *measure.Samples) {
		dropCheckpoints(options)
		withStore(r.ctx, options, func(s store) { seconds.Time(func() { s.catchUp() }) })
	}, func(round int, seconds *measure.Samples) {
		withStore(r.ctx, options, func(s store) {
			r.askingMeanwhile(s, &asked, func() { forgetRecent(s, round, seconds) })
		})
	})
	longest := time.Duration(asked.Quantile(1) * float64(time.Second))
	r.report(measure.Row{
		Work: "Forgetting a recent event", Figure: seconds[1].Median(), Unit: measure.Seconds,
		Peer: "Rebuilding every plugin", PeerFigure: seconds[0].Median(), Target: measure.AtMost(0.33),
		Check: fmt.Sprintf("another tenant's slowest recall meanwhile took %s", longest.Round(time.Millisecond)),
	})
}

// benchForgetOldest times the erasure that leaves the least to keep, with the recall after it.
func benchForgetOldest(r *run) {
	options := r.options("forget-oldest")
	defer finally(removing(options.Dir))
	withStore(r.ctx, options, func(s store) {
		s.appendAll(r.corpus.Events)
		s.catchUp()
		s.awaitCompiled()
		recall := func() {
			arm := must(s.Recall(s.ctx, runtime.RecallRequest{Query: r.corpus.Texts[len(r.corpus.Texts)-1], Arms: []string{"bm25"}})).Arms["bm25"]
			require(arm.Status == runtime.OK && arm.Hits > 0, "the recall got %+v", arm)
		}
		recall()
		var forgetting measure.Samples
		events := len(r.corpus.Events)
		seconds := measure.Interleave(rebuildRounds, func(_ int, seconds *measure.Samples) {
			seconds.Time(func() { s.rebuildBM25(events) })
			s.catchUp()
		}, func(_ int, seconds *measure.Samples) {
			oldest := must(s.Events(s.ctx, runtime.EventsRequest{Limit: 1})).Events[0]
			seconds.Time(func() {
				forgetting.Time(func() { must(s.Forget(s.ctx, runtime.ForgetRequest{IDs: []string{oldest.ID}})) })
				recall()
			})
			events--
			s.catchUp()
		})
		r.report(measure.Row{
			Work: "Forgetting the oldest event, and the next recall", Figure: seconds[1].Median(), Unit: measure.Seconds,
			Peer: "Rebuilding bm25", PeerFigure: seconds[0].Median(), Target: measure.AtMost(0.3),
			Check: fmt.Sprintf("the forget itself takes %s", measure.Seconds(forgetting.Median())),
		})
	})
}

func forgetRecent(s store, round int, seconds *measure.Samples) {
	recent := must(s.Events(s.ctx, runtime.EventsRequest{Reverse: true, Limit: leastEvents / (round + 1)}))
	seconds.Time(func() {
		must(s.Forget(s.ctx, runtime.ForgetRequest{IDs: []string{recent.Events[recent.Count-1].ID}}))
		s.catchUp()
	})
}

// askingMeanwhile times recalls in the other tenant, ten a second, during some work.
func (r *run) askingMeanwhile(s store, seconds *measure.Samples, work func()) {
	ask := func() {
		recalled := must(s.Recall(r.ctx, runtime.RecallRequest{Tenant: bystander, Query: r.corpus.Texts[0], Arms: []string{"bm25"}}))
		arm := recalled.Arms["bm25"]
		require(arm.Status == runtime.OK && arm.Hits > 0, "the other tenant got %+v", arm)
	}
	s.catchUp()
	ask()
	done := meanwhile(work)
	defer finally(func() error { return <-done })
	for working := true; working; working = len(done) == 0 {
		seconds.Time(ask)
		time.Sleep(100 * time.Millisecond)
	}
}
