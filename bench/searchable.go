package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/memrt/memrt/bench/internal/measure"
	"github.com/memrt/memrt/runtime"
)

const searchableRounds = 3

func benchSearchable(ctx context.Context, r *run) ([]measure.Row, error) {
	rounds := searchableRounds
	if len(r.corpus.Events) >= largeCorpusEvents {
		rounds = 1
	}
	var fts5 string
	seconds, err := measure.Interleave(rounds, searchableTurn(ctx, r),
		func(_ int, seconds *measure.Samples) error {
			dir := r.path("safe-bleve")
			err := withBleve(dir, safeBatches, func(index bleveIndex) error {
				return seconds.Time(func() error { return index.fill(r.corpus.Texts) })
			})
			return errors.Join(err, os.RemoveAll(dir))
		},
		func(_ int, seconds *measure.Samples) error {
			return withKeywordPeer(ctx, r, fts5Script, func(index keywordPeer) error {
				fts5, *seconds = index.Name, append(*seconds, index.Seconds)
				return nil
			})
		})
	if err != nil {
		return nil, err
	}
	count := float64(len(r.corpus.Events))
	row := func(peer string, peerSeconds measure.Samples, ratio float64) measure.Row {
		return measure.Row{
			Work: "Append until searchable by keyword", Figure: count / seconds[0].Median(), Unit: measure.PerSecond("events"),
			Peer: peer, PeerFigure: count / peerSeconds.Median(), Target: measure.AtLeast(ratio),
		}
	}
	return []measure.Row{row("Bleve", seconds[1], 2), row(fts5, seconds[2], 0.8)}, nil
}

// searchableTurn appends the corpus to a new store, and searches for its last event.
func searchableTurn(ctx context.Context, r *run) measure.Turn {
	return func(_ int, seconds *measure.Samples) error {
		options := r.options("searchable")
		options.Wait = time.Hour
		err := withStore(ctx, options, func(store *runtime.Store) error {
			if err := awaitCompiled(ctx, store); err != nil {
				return err
			}
			return seconds.Time(func() error { return r.appendAndFind(ctx, store) })
		})
		return errors.Join(err, os.RemoveAll(options.Dir))
	}
}

func (r *run) appendAndFind(ctx context.Context, store *runtime.Store) error {
	var last uint64
	for batch := range slices.Chunk(r.corpus.Events, batchEvents) {
		appended, err := store.Append(ctx, "", batch...)
		if err != nil {
			return err
		}
		last = appended.Events[len(batch)-1].Offset
	}
	arguments, err := json.Marshal(map[string]any{"query": r.corpus.Texts[len(r.corpus.Texts)-1], "limit": batchEvents})
	if err != nil {
		return err
	}
	answer, err := store.Query(ctx, runtime.QueryRequest{Plugin: "bm25", Query: "search", Arguments: arguments})
	if err != nil {
		return err
	}
	var result struct{ Hits []struct{ Offset uint64 } }
	if err := json.Unmarshal(answer.Result, &result); err != nil || answer.Status != runtime.OK {
		return errors.Join(err, fmt.Errorf("bm25 is %s: %s", answer.Status, answer.Reason))
	}
	if !slices.Contains(result.Hits, struct{ Offset uint64 }{last}) {
		return errors.New("bm25 did not find the last event by its own text")
	}
	return nil
}
