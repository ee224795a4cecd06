package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/memrt/memrt/bench/internal/measure"
	"github.com/memrt/memrt/runtime"
)

const bystander = "bystander"

// benchForget times an erasure until every projection has caught up again, while
// another tenant is asked without pause.
func benchForget(ctx context.Context, r *run) ([]measure.Row, error) {
	options := r.options("forget")
	err := withStore(ctx, options, func(store *runtime.Store) error {
		_, err := store.Append(ctx, bystander, r.corpus.Events[:leastEvents]...)
		return errors.Join(err, indexes{}.appendAll(ctx, store, r.corpus.Events))
	})
	if err != nil {
		return nil, err
	}
	var longest time.Duration
	seconds, err := measure.Interleave(rebuildRounds, func(_ int, seconds *measure.Samples) error {
		return rebuildEvery(ctx, options, seconds)
	}, func(round int, seconds *measure.Samples) error {
		return withStore(ctx, options, func(store *runtime.Store) error {
			return askingMeanwhile(ctx, r, store, &longest, func() error { return forgetRecent(ctx, store, round, seconds) })
		})
	})
	if err != nil {
		return nil, err
	}
	return []measure.Row{{
		Work: "Forgetting a recent event", Figure: seconds[1].Median(), Unit: measure.Seconds,
		Peer: "Rebuilding every plugin", PeerFigure: seconds[0].Median(), Target: measure.AtMost(0.33),
		Check: fmt.Sprintf("another tenant's slowest recall meanwhile took %s", longest.Round(time.Millisecond)),
	}}, nil
}

func forgetRecent(ctx context.Context, store *runtime.Store, round int, seconds *measure.Samples) error {
	recent, err := store.Events(ctx, runtime.EventsRequest{Reverse: true, Limit: leastEvents / (round + 1)})
	if err != nil {
		return err
	}
	return seconds.Time(func() error {
		if _, err := store.Forget(ctx, runtime.ForgetRequest{IDs: []string{recent.Events[recent.Count-1].ID}}); err != nil {
			return err
		}
		_, err := settle(ctx, store)
		return err
	})
}

// askingMeanwhile recalls in the other tenant, ten times a second, during some work.
func askingMeanwhile(ctx context.Context, r *run, store *runtime.Store, longest *time.Duration, work func() error) error {
	ask := func() error {
		recalled, err := store.Recall(ctx, runtime.RecallRequest{Tenant: bystander, Query: r.corpus.Texts[0], Arms: []string{"bm25"}})
		if arm := recalled.Arms["bm25"]; err == nil && (arm.Status != runtime.OK || arm.Hits == 0) {
			err = fmt.Errorf("the other tenant got %+v", arm)
		}
		return err
	}
	if _, err := settle(ctx, store); err != nil || ask() != nil {
		return errors.Join(err, ask())
	}
	done := make(chan error, 1)
	go func() { done <- work() }()
	for {
		start := time.Now()
		if err := ask(); err != nil {
			return errors.Join(err, <-done)
		}
		*longest = max(*longest, time.Since(start))
		select {
		case err := <-done:
			return err
		case <-time.After(100 * time.Millisecond):
		}
	}
}
