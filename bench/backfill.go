package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/memrt/memrt/bench/internal/measure"
	"github.com/memrt/memrt/runtime"
)

// backfilled are the plugins other than bm25 that the corpus gives work to.
var backfilled = []string{"catalog", "vector"}

const (
	backfillQuestions = 1000
	idleTurn          = 3 * time.Second
)

func benchBackfill(ctx context.Context, r *run) ([]measure.Row, error) {
	var seconds []measure.Samples
	var rebuilds measure.Samples
	err := r.withEmbedded(ctx, func(store *runtime.Store) (err error) {
		questions := r.questions(backfillQuestions)
		during := func(work func(round int) error) measure.Turn {
			return func(round int, seconds *measure.Samples) error {
				done := make(chan error, 1)
				go func() { done <- work(round) }()
				for i := 0; len(done) == 0; i++ {
					if _, err := r.embedded.indexes.search(ctx, store, "bm25", map[string]any{"query": questions[i%len(questions)]}, seconds); err != nil {
						return errors.Join(err, <-done)
					}
				}
				return <-done
			}
		}
		idle := during(func(int) error {
			time.Sleep(idleTurn)
			return nil
		})
		if err := idle(0, new(measure.Samples)); err != nil { // The first queries fault their pages in.
			return err
		}
		seconds, err = measure.Interleave(len(backfilled), idle, during(func(round int) error {
			return rebuilds.Time(func() error {
				_, err := store.Rebuild(ctx, backfilled[round])
				return err
			})
		}))
		return err
	})
	if err != nil {
		return nil, err
	}
	idle, busy := seconds[0], seconds[1]
	return []measure.Row{{
		Work: "bm25 top 10 during a backfill, p99", Figure: busy.Quantile(0.99), Unit: measure.Seconds,
		Peer: "The same when idle", PeerFigure: idle.Quantile(0.99), Target: measure.AtMost(5),
		Check: fmt.Sprintf("median %s against %s, and slowest %s against %s; meanwhile %s took %s and %s %s",
			measure.Seconds(busy.Median()), measure.Seconds(idle.Median()), measure.Seconds(busy.Quantile(1)), measure.Seconds(idle.Quantile(1)),
			backfilled[0], measure.Seconds(rebuilds[0]), backfilled[1], measure.Seconds(rebuilds[1])),
	}}, nil
}
