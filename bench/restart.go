package main

import (
	"context"
	"encoding/json"
	"fmt"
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

type restartRequest struct {
	Dir, CacheDir string
	Arguments     json.RawMessage
}

type restartResult struct {
	Seconds float64
	Answer  runtime.Answer
}

func benchRestart(ctx context.Context, r *run) ([]measure.Row, error) {
	arguments, err := json.Marshal(map[string]string{"query": r.corpus.Questions(1, r.seed)[0].Text})
	if err != nil {
		return nil, err
	}
	var want runtime.Answer
	err = r.withCorpus(ctx, func(store *runtime.Store) (err error) {
		want, err = store.Query(ctx, runtime.QueryRequest{Plugin: "bm25", Query: "search", Arguments: arguments})
		return err
	})
	if err != nil {
		return nil, err
	}
	request := restartRequest{r.loaded.options.Dir, r.loaded.options.CacheDir, arguments}
	seconds, err := measure.Interleave(restartRounds, func(_ int, seconds *measure.Samples) error {
		got, err := inChild[restartResult](ctx, restartChild, request)
		if err == nil && (got.Answer.Status != runtime.OK || string(got.Answer.Result) != string(want.Result)) {
			err = fmt.Errorf("the answer after a restart is %s %s, and was %s", got.Answer.Status, got.Answer.Result, want.Result)
		}
		*seconds = append(*seconds, got.Seconds)
		return err
	}, rebuildTurn(ctx, r))
	if err != nil {
		return nil, err
	}
	return []measure.Row{{
		Work: "Restart to first answer", Figure: seconds[0].Median(), Unit: measure.Seconds,
		Peer: "Rebuilding bm25", PeerFigure: seconds[1].Median(), Target: measure.AtMost(0.2),
	}}, nil
}

func restartOnce(ctx context.Context, request restartRequest) (result restartResult, err error) {
	start := time.Now()
	err = withStore(ctx, runtime.Options{Dir: request.Dir, CacheDir: request.CacheDir}, func(store *runtime.Store) (err error) {
		result.Answer, err = store.Query(ctx, runtime.QueryRequest{Plugin: "bm25", Query: "search", Arguments: request.Arguments})
		result.Seconds = time.Since(start).Seconds()
		return err
	})
	return result, err
}

type recallRequest struct {
	Store    embeddedDir
	Question string
}

type recallResult struct {
	Seconds float64
	Hits    []uint64
}

func benchRestartRecall(ctx context.Context, r *run) ([]measure.Row, error) {
	rebuilt, err := r.fullRebuild(ctx)
	if err != nil {
		return nil, err
	}
	var seconds measure.Samples
	for round, question := range r.questions(restartRounds) {
		got, err := inChild[recallResult](ctx, recallChild, recallRequest{r.embedded.embeddedDir, question})
		if err != nil {
			return nil, err
		}
		if want := rebuilt.Hits[round]; !slices.Equal(got.Hits, want) {
			return nil, fmt.Errorf("the hits after a restart are %v, and were %v", got.Hits, want)
		}
		seconds = append(seconds, got.Seconds)
	}
	return []measure.Row{{
		Work: "Restart to first recall, with vectors", Figure: seconds.Median(), Unit: measure.Seconds,
		Peer: "Rebuilding every plugin", PeerFigure: rebuilt.Seconds, Target: measure.AtMost(0.05),
	}}, nil
}

func recallOnce(ctx context.Context, request recallRequest) (result recallResult, err error) {
	options := request.Store.options()
	start := time.Now()
	err = withStore(ctx, options, func(store *runtime.Store) (err error) {
		result.Hits, err = recallByEveryArm(ctx, store, request.Question)
		result.Seconds = time.Since(start).Seconds()
		return err
	})
	return result, err
}
