package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"strconv"

	"github.com/memrt/memrt/bench/internal/corpus"
	"github.com/memrt/memrt/bench/internal/measure"
	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/provider"
)

const vectorQuestions = 200

// vectorSearch is a size, and the targets at that size.
type vectorSearch struct {
	count               int
	faster, leastRecall float64
}

func (v vectorSearch) bench(ctx context.Context, r *run) ([]measure.Row, error) {
	vectors := corpus.NewVectors(r.seed)
	questions := make([][]float32, vectorQuestions)
	for i := range questions {
		questions[i] = vectors.At(v.count + i)
	}
	options := r.options("vectors")
	options.Embedder = preparedEmbedder{vectors}
	var ours, exact [][]int
	var seconds []measure.Samples
	var peer string
	err := withStore(ctx, options, func(store *runtime.Store) error {
		stored, err := storeVectors(ctx, store, v.count)
		if err != nil {
			return err
		}
		return withFAISS(ctx, r, vectors, v.count, func(index faissIndex) (err error) {
			peer = index.name
			seconds, err = measure.Interleave(searchRounds,
				searchTurn(questions, &ours, func(question []float32, seconds *measure.Samples) ([]int, error) {
					return stored.search(ctx, store, "vector", map[string]any{"vector": question}, seconds)
				}),
				searchTurn(questions, &exact, index.search))
			return err
		})
	})
	if err = errors.Join(err, os.RemoveAll(options.Dir)); err != nil {
		return nil, err
	}
	recall := overlap(ours, exact)
	return []measure.Row{{
		Work:   fmt.Sprintf("Vector top 10 of %d × %d, median", v.count, corpus.Dimensions),
		Figure: seconds[0].Median(), Unit: measure.Seconds,
		Peer: peer, PeerFigure: seconds[1].Median(), Target: measure.Faster(v.faster),
		Worse: !(recall >= v.leastRecall),
		Check: fmt.Sprintf("recall %.4f, where %g is needed, on synthetic clustered vectors; p99 %s against %s",
			recall, v.leastRecall, measure.Seconds(seconds[0].Quantile(0.99)), measure.Seconds(seconds[1].Quantile(0.99))),
	}}, nil
}

// storeVectors appends an event for each vector, whose text is its index, and
// waits until all are embedded and indexed.
func storeVectors(ctx context.Context, store *runtime.Store, count int) (indexes, error) {
	stored := indexes{}
	for len(stored) < count {
		events := make([]event.Event, min(batchEvents, count-len(stored)))
		for i := range events {
			index := len(stored) + i
			events[i] = event.Event{Type: "note.written", EntityID: fmt.Sprint("notebook:", index/500), Payload: fmt.Appendf(nil, `{"text":"%d"}`, index)}
		}
		if err := stored.appendAll(ctx, store, events); err != nil {
			return nil, err
		}
	}
	log.Printf("  appended %d events; waiting for their vectors", count)
	_, err := settle(ctx, store)
	return stored, err
}

// preparedEmbedder stands in for a model, which would take an hour over a
// million texts. The vectors reach the log and the plugin as a model's do.
type preparedEmbedder struct{ vectors *corpus.Vectors }

func (preparedEmbedder) Model(context.Context) (provider.Model, error) {
	return provider.Model{Name: "prepared", Dimensions: corpus.Dimensions}, nil
}

func (p preparedEmbedder) Embed(_ context.Context, _ provider.Purpose, texts []string) ([][]float32, error) {
	vectors := make([][]float32, len(texts))
	for i, text := range texts {
		index, err := strconv.Atoi(text)
		if err != nil {
			return nil, fmt.Errorf("no vector is prepared for this text: %w", err)
		}
		vectors[i] = p.vectors.At(index)
	}
	return vectors, nil
}
