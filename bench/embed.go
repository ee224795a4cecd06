package main

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"os"
	"slices"

	"github.com/memrt/memrt/bench/internal/corpus"
	"github.com/memrt/memrt/bench/internal/measure"
	"github.com/memrt/memrt/runtime/provider"
	"github.com/memrt/memrt/runtime/provider/local"
)

const (
	embedRounds    = 5
	embedTexts     = 500
	embedQuestions = 2000
	// warmUpTexts is as many as the peer embeds before it starts its clock.
	warmUpTexts    = 32
	leastCosine    = 0.999
	mostRecallLost = 0.005
	// leastNeighbours is the share of the peer's nearest texts that must be memrt's
	// too. It is below 1 because a near tie for the tenth place falls either way.
	leastNeighbours = 0.95
)

func benchEmbed(r *run) {
	count := min(embedTexts, len(r.corpus.Texts))
	part := corpus.Corpus{Texts: r.corpus.Texts[:count]}
	embedder := local.NewEmbedder(local.Options{Threads: cores()})
	must(embedder.Embed(r.ctx, provider.Document, part.Texts[:warmUpTexts]))

	var vectors [][]float32
	var peer onnxResult
	seconds := measure.Interleave(embedRounds, func(_ int, seconds *measure.Samples) {
		seconds.Time(func() { vectors = must(embedder.Embed(r.ctx, provider.Document, part.Texts)) })
	}, func(_ int, seconds *measure.Samples) {
		peer = r.embedByONNX(part.Texts)
		*seconds = append(*seconds, peer.Seconds)
	})

	cosine := 1.0
	for i := range vectors {
		cosine = min(cosine, corpus.Cosine(vectors[i], peer.vectors[i]))
	}
	questions := part.Questions(embedQuestions, r.seed)
	var asked []string
	for _, question := range questions {
		asked = append(asked, question.Text)
	}
	ours := nearest(vectors, must(embedder.Embed(r.ctx, provider.Question, asked)))
	theirs := nearest(peer.vectors, r.embedByONNX(asked).vectors)
	_, ourRecall := quality(questions, ours)
	_, theirRecall := quality(questions, theirs)
	neighbours := overlap(ours, theirs)
	r.report(measure.Row{
		Work: "Local embedding", Figure: float64(count) / seconds[0].Median(), Unit: measure.PerSecond("texts"),
		Peer: peer.Peer, PeerFigure: float64(count) / seconds[1].Median(), Target: measure.AtLeast(2),
		Worse: !(cosine >= leastCosine && ourRecall >= theirRecall-mostRecallLost && neighbours >= leastNeighbours),
		Check: fmt.Sprintf("recall@10 %.4f against %.4f; %.1f%% of the ten nearest in common; the lowest cosine between a vector and the peer's is %.6f",
			ourRecall, theirRecall, 100*neighbours, cosine),
	})
}

// onnxResult is what peers/onnx_embed.py prints and writes.
type onnxResult struct {
	Peer    string
	Seconds float64
	vectors [][]float32
}

func (r *run) embedByONNX(texts []string) (result onnxResult) {
	check(os.WriteFile(r.path("texts.json"), must(json.Marshal(texts)), 0o666))
	check(json.Unmarshal(output(r.peerCommand("onnx_embed.py", r.path("texts.json"), "--vectors", r.path("onnx.f32"))), &result))
	result.vectors = readVectors(r.path("onnx.f32"), len(texts))
	return result
}

// readVectors reads a file of float32s, which must hold so many vectors.
func readVectors(path string, count int) [][]float32 {
	data, values := must(os.ReadFile(path)), make([]float32, count*corpus.Dimensions)
	require(len(data) == binary.Size(values), "%s has %d bytes, which is not %d vectors", path, len(data), count)
	must(binary.Decode(data, binary.LittleEndian, values))
	return slices.Collect(slices.Chunk(values, corpus.Dimensions))
}

// nearest returns each question's top hits among the vectors, by exact search.
func nearest(vectors, questions [][]float32) (hits [][]int) {
	order, cosines := make([]int, len(vectors)), make([]float64, len(vectors))
	for _, question := range questions {
		for i, vector := range vectors {
			order[i], cosines[i] = i, corpus.Cosine(question, vector)
		}
		slices.SortFunc(order, func(a, b int) int { return cmp.Compare(cosines[b], cosines[a]) })
		hits = append(hits, slices.Clone(order[:topHits]))
	}
	return hits
}
