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
	vectorAt := corpus.NewVectors(r.seed).At
	r.withVectorStore(vectorAt, v.count, func(s vectorStore) {
		faiss := r.startFAISS("faiss_search.py", vectorAt, v.count)
		defer finally(faiss.stop)
		faiss.answer(&faiss.Name)
		seconds, ours, exact := s.searchBeside(faiss)
		recall := overlap(ours, exact)
		r.report(measure.Row{
			Work:   fmt.Sprintf("Vector top 10 of %d × %d, median", v.count, corpus.Dimensions),
			Figure: seconds[0].Median(), Unit: measure.Seconds,
			Peer: faiss.Name, PeerFigure: seconds[1].Median(), Target: measure.Faster(v.faster),
			Worse: !(recall >= v.leastRecall),
			Check: fmt.Sprintf("recall %.4f, where %g is needed, on synthetic clustered vectors; p99 %s against %s",
				recall, v.leastRecall, measure.Seconds(seconds[0].Quantile(0.99)), measure.Seconds(seconds[1].Quantile(0.99))),
		})
	})
}

// vectorStore holds the first vectors of a list. Its questions are the next ones.
type vectorStore struct {
	store
	stored    []uint64
	questions [][]float32
}

func (r *run) withVectorStore(vectorAt func(int) []float32, count int, use func(vectorStore)) {
	options := r.options("vectors")
	options.Embedder = preparedEmbedder{vectorAt}
	defer finally(removing(options.Dir))
	withStore(r.ctx, options, func(s store) {
		v := vectorStore{store: s, stored: s.storeVectors(count)}
		for i := range vectorQuestions {
			v.questions = append(v.questions, vectorAt(count+i))
		}
		use(v)
	})
}

// startFAISS starts a script, and sends it the vectors to index.
func (r *run) startFAISS(script string, vectorAt func(int) []float32, count int, args ...string) *peer {
	faiss := r.startPeer(script, append(args, "--count", fmt.Sprint(count), "--dimensions", fmt.Sprint(corpus.Dimensions), "--hits", fmt.Sprint(topHits))...)
	for i := range count {
		faiss.sendVector(vectorAt(i))
	}
	return faiss
}

// searchBeside asks the questions of memrt and of a peer, in turns.
func (v vectorStore) searchBeside(faiss *peer) (seconds []measure.Samples, ours, theirs [][]int) {
	seconds = measure.Interleave(searchRounds,
		searchTurn(v.questions, &ours, func(question []float32, seconds *measure.Samples) []int {
			return v.top("vector", map[string]any{"vector": question}, v.stored, seconds)
		}),
		searchTurn(v.questions, &theirs, faiss.searchVector))
	return seconds, ours, theirs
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
type preparedEmbedder struct{ vectorAt func(index int) []float32 }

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
		vectors[i] = p.vectorAt(index)
	}
	return vectors, nil
}
