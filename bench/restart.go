package main

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/memrt/memrt/bench/internal/measure"
	"github.com/memrt/memrt/runtime"
)

const (
	restartRounds = 5
	restartChild  = "restart-once"
	recallChild   = "recall-once"
)

// firstAnswer is what a child got from a store that it opened, and how long both took.
type firstAnswer[T any] struct {
	Seconds float64
	Answer  T
}

func timeFirstAnswer[T any](ctx context.Context, options runtime.Options, question string, ask func(store, string) T) firstAnswer[T] {
	start := time.Now()
	s := open(ctx, options)
	defer finally(s.Close)
	answer := ask(s, question)
	return firstAnswer[T]{time.Since(start).Seconds(), answer}
}

func restartOnce(ctx context.Context, request childRequest) any {
	return timeFirstAnswer(ctx, request.Store.options(), request.Questions[0], store.askBM25)
}

func recallOnce(ctx context.Context, request childRequest) any {
	return timeFirstAnswer(ctx, request.Store.withVectors(), request.Questions[0], store.recallByEveryArm)
}

func (s store) askBM25(question string) runtime.Answer {
	arguments := must(json.Marshal(map[string]string{"query": question}))
	return must(s.Query(s.ctx, runtime.QueryRequest{Plugin: "bm25", Query: "search", Arguments: arguments}))
}

func benchRestart(r *run) {
	question := r.questions(1)[0]
	var want runtime.Answer
	r.withCorpus(func(s store) { want = s.askBM25(question) })

	seconds := measure.Interleave(restartRounds, func(_ int, seconds *measure.Samples) {
		got := inChild[firstAnswer[runtime.Answer]](r.ctx, restartChild, r.dataDir(corpusDir), question)
		require(got.Answer.Status == runtime.OK && string(got.Answer.Result) == string(want.Result),
			"the answer after a restart is %s %s, and was %s", got.Answer.Status, got.Answer.Result, want.Result)
		*seconds = append(*seconds, got.Seconds)
	}, r.rebuildTurn)
	r.report(measure.Row{
		Work: "Restart to first answer", Figure: seconds[0].Median(), Unit: measure.Seconds,
		Peer: "Rebuilding bm25", PeerFigure: seconds[1].Median(), Target: measure.AtMost(0.2),
	})
}

func benchRestartRecall(r *run) {
	rebuilt := r.fullRebuild()
	var seconds measure.Samples
	for round, question := range r.questions(restartRounds) {
		got := inChild[firstAnswer[[]uint64]](r.ctx, recallChild, r.embedded.dataDir, question)
		require(slices.Equal(got.Answer, rebuilt.Hits[round]), "the hits after a restart are %v, and were %v", got.Answer, rebuilt.Hits[round])
		seconds = append(seconds, got.Seconds)
	}
	r.report(measure.Row{
		Work: "Restart to first recall, with vectors", Figure: seconds.Median(), Unit: measure.Seconds,
		Peer: "Rebuilding every plugin", PeerFigure: rebuilt.Seconds, Target: measure.AtMost(0.05),
	})
}
