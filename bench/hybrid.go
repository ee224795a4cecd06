package main

import (
	"fmt"
	"log"
	"slices"

	"github.com/memrt/memrt/bench/internal/measure"
	"github.com/memrt/memrt/runtime"
)

const hybridQuestions = 300

// recallWays are the default arms together, and then each that ranks by itself.
var recallWays = [][]string{nil, {"bm25"}, {"vector"}}

func benchHybrid(r *run) {
	dir := r.dataDir("hybrid")
	defer finally(removing(dir.Dir))
	s := open(r.ctx, dir.withVectors())
	defer finally(s.Close)
	s.appendAll(r.corpus.Events)
	log.Printf("  appended %d events; waiting for their vectors", len(r.corpus.Events))
	s.catchUp()

	var turns []measure.Turn
	for _, arms := range recallWays {
		turns = append(turns, recallTurn(s, r.questions(hybridQuestions), arms))
	}
	seconds := measure.Interleave(searchRounds, turns...)
	alone := []float64{seconds[1].Median(), seconds[2].Median()}
	slowest := slices.Index(alone, slices.Max(alone))
	r.report(measure.Row{
		Work: "Hybrid recall, median", Figure: seconds[0].Median(), Unit: measure.Seconds,
		Peer: fmt.Sprintf("Its %s arm alone", recallWays[1+slowest][0]), PeerFigure: alone[slowest], Target: measure.AtMost(1.5),
		Check: fmt.Sprintf("bm25 alone takes %s and vector alone %s", measure.Seconds(alone[0]), measure.Seconds(alone[1])),
	})
}

// benchKeywordRecall sets a recall beside the query for ten hits that it is built on.
func benchKeywordRecall(r *run) {
	const armHits = 100 // what a recall asks of an arm
	questions := r.questions(searchQuestions)
	r.withCorpus(func(s store) {
		bare := func(limit int) measure.Turn {
			return func(round int, seconds *measure.Samples) {
				for _, question := range measure.Share(questions, round, searchRounds) {
					s.search("bm25", map[string]any{"query": question, "limit": limit}, runtime.AsOf{}, seconds)
				}
			}
		}
		seconds := measure.Interleave(searchRounds, recallTurn(s, questions, []string{"bm25"}), bare(topHits), bare(armHits))
		r.report(measure.Row{
			Work: "Recall by keywords, median", Figure: seconds[0].Median(), Unit: measure.Seconds,
			Peer: "Its bare bm25 query, top 10", PeerFigure: seconds[1].Median(), Target: measure.AtMost(4),
			Check: fmt.Sprintf("a recall ranks bm25's top %d, which alone take %s", armHits, measure.Seconds(seconds[2].Median())),
		})
	})
}

// recallTurn asks a round's share of the questions. Every arm must answer in whole.
func recallTurn(s store, questions, arms []string) measure.Turn {
	return func(round int, seconds *measure.Samples) {
		for _, question := range measure.Share(questions, round, searchRounds) {
			var recalled runtime.Recalled
			seconds.Time(func() { recalled = must(s.Recall(s.ctx, runtime.RecallRequest{Query: question, Arms: arms})) })
			for name, arm := range recalled.Arms {
				require(arm.Status == runtime.OK, "the arm %s is %s: %s", name, arm.Status, arm.Reason)
			}
		}
	}
}
