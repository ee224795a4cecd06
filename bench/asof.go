package main

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"

	"github.com/memrt/memrt/bench/internal/measure"
	"github.com/memrt/memrt/runtime"
)

const asOfQueries = 20

func benchAsOf(ctx context.Context, r *run) ([]measure.Row, error) {
	rebuilt, err := r.fullRebuild(ctx)
	if err != nil {
		return nil, err
	}
	var seconds, alone measure.Samples
	err = r.withEmbedded(ctx, func(store *runtime.Store) error {
		random := rand.New(rand.NewPCG(r.seed, 2))
		// Offsets past the corpus's last event hold only vectors, which would flatter bm25.
		offsets := slices.Sorted(maps.Keys(r.embedded.indexes))
		for _, question := range r.questions(asOfQueries) {
			if err := searchAsOf(ctx, store, question, offsets[random.IntN(len(offsets))], &seconds); err != nil {
				return err
			}
		}
		return alone.Time(func() error {
			_, err := store.Rebuild(ctx, "bm25")
			return err
		})
	})
	if err != nil {
		return nil, err
	}
	var mean float64
	for _, s := range seconds {
		mean += s / asOfQueries
	}
	return []measure.Row{{
		Work: "bm25 as of a random offset, mean", Figure: mean, Unit: measure.Seconds,
		Peer: "Rebuilding every plugin", PeerFigure: rebuilt.Seconds, Target: measure.AtMost(0.1),
		Check: fmt.Sprintf("%.2f× the %s of rebuilding bm25 alone; the slowest took %s",
			mean/alone[0], measure.Seconds(alone[0]), measure.Seconds(seconds.Quantile(1))),
	}}, nil
}

func searchAsOf(ctx context.Context, store *runtime.Store, question string, offset uint64, seconds *measure.Samples) error {
	arguments, err := json.Marshal(map[string]string{"query": question})
	if err != nil {
		return err
	}
	var result struct{ Hits []struct{ Offset uint64 } }
	err = seconds.Time(func() error {
		answer, err := store.Query(ctx, runtime.QueryRequest{Plugin: "bm25", Query: "search", Arguments: arguments, AsOf: runtime.AsOfOffset(offset)})
		if err != nil {
			return err
		}
		if answer.Status != runtime.OK || answer.Offset != offset {
			return fmt.Errorf("as of %d, bm25 is %s at %d: %s", offset, answer.Status, answer.Offset, answer.Reason)
		}
		return json.Unmarshal(answer.Result, &result)
	})
	for _, hit := range result.Hits {
		if hit.Offset > offset {
			return fmt.Errorf("as of %d, bm25 found offset %d", offset, hit.Offset)
		}
	}
	return err
}
