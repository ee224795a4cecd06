package main

import (
	"math/rand/v2"

	"github.com/memrt/memrt/bench/internal/corpus"
	"github.com/memrt/memrt/bench/internal/measure"
	"github.com/memrt/memrt/runtime"
)

// benchAsOf asks the same questions of the present and, each at an offset of its own, of the past.
func benchAsOf(r *run) {
	questions := r.corpus.Questions(searchQuestions, r.seed)
	random := rand.New(rand.NewPCG(r.seed, 2))
	r.withCorpus(func(s store) {
		ask := func(question corpus.Question, asOf runtime.AsOf, seconds *measure.Samples) []uint64 {
			return s.search("bm25", map[string]any{"query": question.Text, "limit": topHits}, asOf, seconds)
		}
		var pastHits int
		seconds := measure.Interleave(searchRounds, func(round int, seconds *measure.Samples) {
			for _, question := range measure.Share(questions, round, searchRounds) {
				offset := r.loaded[random.IntN(len(r.loaded))]
				for _, hit := range ask(question, runtime.AsOfOffset(offset), seconds) {
					require(hit <= offset, "as of %d, bm25 found offset %d", offset, hit)
					pastHits++
				}
			}
		}, func(round int, seconds *measure.Samples) {
			for _, question := range measure.Share(questions, round, searchRounds) {
				ask(question, runtime.AsOf{}, seconds)
			}
		})
		require(pastHits >= len(questions), "%d searches of the past had %d hits in all", len(questions), pastHits)
		row := func(name string, quantile float64) measure.Row {
			return measure.Row{
				Work: "bm25 as of a random offset, " + name, Figure: seconds[0].Quantile(quantile), Unit: measure.Seconds,
				Peer: "The same search, live", PeerFigure: seconds[1].Quantile(quantile), Target: measure.AtMost(5),
			}
		}
		r.report(row("median", 0.5), row("p99", 0.99))
	})
}
