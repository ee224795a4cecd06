package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/memrt/memrt/bench/internal/measure"
	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
)

const (
	batchEvents = 1000
	topHits     = 10
)

// options are the defaults: every append is synced, and every built-in plugin
// follows the log. There is no model.
func (r *run) options(name string) runtime.Options {
	return runtime.Options{Dir: r.path(name), CacheDir: r.path("cache")}
}

func withStore(ctx context.Context, options runtime.Options, use func(*runtime.Store) error) error {
	store, err := runtime.Open(ctx, options)
	if err != nil {
		return err
	}
	return errors.Join(use(store), store.Close())
}

// loadedStore is a data directory that holds the corpus.
type loadedStore struct {
	options runtime.Options
	indexes indexes
}

// withCorpus opens a store that holds the corpus, and has nothing left to fold or compile.
func (r *run) withCorpus(ctx context.Context, use func(*runtime.Store) error) error {
	options := r.options("corpus")
	return withStore(ctx, options, func(store *runtime.Store) error {
		if r.loaded == nil {
			stored := indexes{}
			if err := stored.appendAll(ctx, store, r.corpus.Events); err != nil {
				return err
			}
			r.loaded = &loadedStore{options, stored}
		}
		if _, err := settle(ctx, store); err != nil {
			return err
		}
		if err := awaitCompiled(ctx, store); err != nil {
			return err
		}
		return use(store)
	})
}

// indexes maps an event's offset to its index, which is how peers know it.
type indexes map[uint64]int

func (x indexes) appendAll(ctx context.Context, store *runtime.Store, events []event.Event) error {
	for batch := range slices.Chunk(events, batchEvents) {
		appended, err := store.Append(ctx, "", batch...)
		if err != nil {
			return err
		}
		if appended.Duplicates > 0 {
			return errors.New("some events have the same id: give each its own, or none")
		}
		for _, ack := range appended.Events {
			x[ack.Offset] = len(x)
		}
	}
	return nil
}

// search times a plugin's search, and returns the indexes of its hits.
func (x indexes) search(ctx context.Context, store *runtime.Store, plugin string, arguments map[string]any, seconds *measure.Samples) ([]int, error) {
	arguments["limit"] = topHits
	encoded, err := json.Marshal(arguments)
	if err != nil {
		return nil, err
	}
	var result struct{ Hits []struct{ Offset uint64 } }
	err = seconds.Time(func() error {
		answer, err := store.Query(ctx, runtime.QueryRequest{Plugin: plugin, Query: "search", Arguments: encoded})
		if err != nil {
			return err
		}
		if answer.Status != runtime.OK {
			return fmt.Errorf("%s is %s: %s", plugin, answer.Status, answer.Reason)
		}
		return json.Unmarshal(answer.Result, &result)
	})
	var found []int
	for _, hit := range result.Hits {
		index, ok := x[hit.Offset]
		if !ok {
			return nil, fmt.Errorf("%s found offset %d, which was never appended", plugin, hit.Offset)
		}
		found = append(found, index)
	}
	return found, err
}

// settle waits for the store's background work, so that it slows no later turn.
func settle(ctx context.Context, store *runtime.Store) (runtime.Status, error) {
	status, err := store.Sync(ctx, runtime.StatusRequest{})
	if err == nil && status.Status != runtime.OK {
		err = fmt.Errorf("the store did not catch up: %+v", status)
	}
	return status, err
}

// overlap returns the share of the peer's hits that memrt found too.
func overlap(ours, theirs [][]int) float64 {
	var common, all float64
	for question, hits := range theirs {
		for _, hit := range hits {
			if all++; slices.Contains(ours[question], hit) {
				common++
			}
		}
	}
	return common / all
}

// awaitCompiled asks each plugin a question, so that none is compiled on the clock.
func awaitCompiled(ctx context.Context, store *runtime.Store) error {
	for _, name := range runtime.Builtins() {
		inspected, err := store.Inspect(ctx, runtime.ProjectionRequest{Plugin: name})
		if err != nil {
			return err
		}
		query := inspected.Manifest.Queries[0]
		_, err = store.Query(ctx, runtime.QueryRequest{Plugin: name, Query: query.Name, Arguments: query.Examples[0]})
		if err != nil && !errors.Is(err, runtime.ErrInvalid) { // A plugin that refuses has been compiled.
			return err
		}
	}
	return nil
}
