package main

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	"github.com/memrt/memrt/bench/internal/measure"
	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
)

const (
	batchEvents = 1000
	topHits     = 10
	corpusDir   = "corpus"
)

// dataDir is all that a child process needs to open a store.
type dataDir struct {
	Dir, CacheDir string
	Seed          uint64
}

func (r *run) dataDir(name string) dataDir { return dataDir{r.path(name), r.path("cache"), r.seed} }

// options are the defaults: every append is synced, and every built-in plugin
// follows the log. There is no model.
func (d dataDir) options() runtime.Options { return runtime.Options{Dir: d.Dir, CacheDir: d.CacheDir} }

func (r *run) options(name string) runtime.Options { return r.dataDir(name).options() }

// store is an open store, and the context of the run that uses it.
type store struct {
	*runtime.Store
	ctx context.Context
}

func open(ctx context.Context, options runtime.Options) store {
	return store{must(runtime.Open(ctx, options)), ctx}
}

func withStore(ctx context.Context, options runtime.Options, use func(store)) {
	s := open(ctx, options)
	defer finally(s.Close)
	use(s)
}

// withCorpus opens a store that holds the corpus, and has nothing left to fold or compile.
func (r *run) withCorpus(use func(store)) {
	withStore(r.ctx, r.options(corpusDir), func(s store) {
		if r.loaded == nil {
			r.loaded = s.appendAll(r.corpus.Events)
		}
		s.catchUp()
		s.awaitCompiled()
		use(s)
	})
}

// appendAll appends in batches, and returns each event's offset.
func (s store) appendAll(events []event.Event) []uint64 {
	offsets := make([]uint64, 0, len(events))
	for batch := range slices.Chunk(events, batchEvents) {
		appended := must(s.Append(s.ctx, "", batch...))
		require(appended.Appended == len(batch), "%d of %d events were new: give each its own id, or none", appended.Appended, len(batch))
		for _, ack := range appended.Events {
			offsets = append(offsets, ack.Offset)
		}
	}
	return offsets
}

// search times a plugin's search, and returns the offsets of its hits.
func (s store) search(plugin string, arguments map[string]any, asOf runtime.AsOf, seconds *measure.Samples) (offsets []uint64) {
	request := runtime.QueryRequest{Plugin: plugin, Query: "search", Arguments: must(json.Marshal(arguments)), AsOf: asOf}
	var answer runtime.Answer
	var result struct{ Hits []struct{ Offset uint64 } }
	seconds.Time(func() {
		answer = must(s.Query(s.ctx, request))
		if answer.Status == runtime.OK {
			check(json.Unmarshal(answer.Result, &result))
		}
	})
	require(answer.Status == runtime.OK, "%s is %s: %s", plugin, answer.Status, answer.Reason)
	require(asOf.IsZero() || asOf == runtime.AsOfOffset(answer.Offset), "as of %s, %s answered at %d", asOf, plugin, answer.Offset)
	for _, hit := range result.Hits {
		offsets = append(offsets, hit.Offset)
	}
	return offsets
}

// top times a search for the best hits. It returns their indexes among the
// appended offsets, which is how peers know them.
func (s store) top(plugin string, arguments map[string]any, appended []uint64, seconds *measure.Samples) (found []int) {
	arguments["limit"] = topHits
	for _, offset := range s.search(plugin, arguments, runtime.AsOf{}, seconds) {
		index, ok := slices.BinarySearch(appended, offset)
		require(ok, "%s found offset %d, which was never appended", plugin, offset)
		found = append(found, index)
	}
	return found
}

// catchUp waits for the store's background work, so that it slows no later turn.
func (s store) catchUp() runtime.Status {
	status := must(s.Sync(s.ctx, runtime.StatusRequest{}))
	require(status.Status == runtime.OK, "the store did not catch up: %+v", status)
	return status
}

// awaitCompiled asks each plugin a question, so that none is compiled on the clock.
func (s store) awaitCompiled() {
	for _, name := range runtime.Builtins() {
		query := must(s.Inspect(s.ctx, runtime.ProjectionRequest{Plugin: name})).Manifest.Queries[0]
		_, err := s.Query(s.ctx, runtime.QueryRequest{Plugin: name, Query: query.Name, Arguments: query.Examples[0]})
		if !errors.Is(err, runtime.ErrInvalid) { // A plugin that refuses has been compiled.
			check(err)
		}
	}
}
