package main

import (
	"context"
	"fmt"
	"log"
	"strconv"

	"github.com/memrt/memrt/bench/internal/corpus"
	"github.com/memrt/memrt/bench/internal/measure"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/provider"
)

const vectorQuestions = 200

// vectorSearch is a size, and the targets at that size.
type vectorSearch struct {
	count               int
	faster, leastRecall float64
}

func (v vectorSearch) bench(r *run) {
	vectors := corpus.NewVectors(r.seed)
	questions := make([][]float32, vectorQuestions)
	for i := range questions {
		questions[i] = vectors.At(v.count + i)
	}
	options := r.options("vectors")
	options.Embedder = preparedEmbedder{vectors}
	defer finally(removing(options.Dir))
	s := open(r.ctx, options)
	defer finally(s.Close)
	stored := s.storeVectors(v.count)

	faiss := r.startPeer("faiss_search.py", "--count", fmt.Sprint(v.count), "--dimensions", fmt.Sprint(corpus.Dimensions), "--hits", fmt.Sprint(topHits))
	defer finally(faiss.stop)
	for i := range v.count {
		faiss.sendVector(vectors.At(i))
	}
	faiss.answer(&faiss.Name)

	var ours, exact [][]int
	seconds := measure.Interleave(searchRounds,
		searchTurn(questions, &ours, func(question []float32, seconds *measure.Samples) []int {
			return s.top("vector", map[string]any{"vector": question}, stored, seconds)
		}),
		searchTurn(questions, &exact, faiss.searchVector))
	recall := overlap(ours, exact)
	r.report(measure.Row{
		Work:   fmt.Sprintf("Vector top 10 of %d × %d, median", v.count, corpus.Dimensions),
		Figure: seconds[0].Median(), Unit: measure.Seconds,
		Peer: faiss.Name, PeerFigure: seconds[1].Median(), Target: measure.Faster(v.faster),
		Worse: !(recall >= v.leastRecall),
		Check: fmt.Sprintf("recall %.4f, where %g is needed, on synthetic clustered vectors; p99 %s against %s",
			recall, v.leastRecall, measure.Seconds(seconds[0].Quantile(0.99)), measure.Seconds(seconds[1].Quantile(0.99))),
	})
}

// storeVectors appends an event for each vector, whose text is its index, and
// waits until all are embedded and indexed.
func (s store) storeVectors(count int) (stored []uint64) {
	for len(stored) < count {
		events := make([]event.Event, min(batchEvents, count-len(stored)))
		for i := range events {
			index := len(stored) + i
			events[i] = event.Event{Type: "note.written", EntityID: fmt.Sprint("notebook:", index/500), Payload: fmt.Appendf(nil, `{"text":"%d"}`, index)}
		}
		stored = append(stored, s.appendAll(events)...)
	}
	log.Printf("  appended %d events; waiting for their vectors", count)
	s.catchUp()
	return stored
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
