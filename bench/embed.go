package main

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"os"

	"github.com/memrt/memrt/bench/internal/corpus"
	"github.com/memrt/memrt/bench/internal/measure"
	"github.com/memrt/memrt/runtime/provider"
	"github.com/memrt/memrt/runtime/provider/local"
)

const (
	embedRounds = 3
	embedTexts  = 500
	// warmUpTexts is as many as the peer embeds before it starts its clock.
	warmUpTexts = 32
	leastCosine = 0.999
)

func benchEmbed(r *run) {
	texts := r.corpus.Texts[:min(embedTexts, len(r.corpus.Texts))]
	check(os.WriteFile(r.path("texts.json"), must(json.Marshal(texts)), 0o666))
	embedder := local.NewEmbedder(local.Options{Threads: cores()})
	must(embedder.Embed(r.ctx, provider.Document, texts[:warmUpTexts]))

	var vectors [][]float32
	var peer struct {
		Peer    string
		Seconds float64
	}
	seconds := measure.Interleave(embedRounds, func(_ int, seconds *measure.Samples) {
		seconds.Time(func() { vectors = must(embedder.Embed(r.ctx, provider.Document, texts)) })
	}, func(_ int, seconds *measure.Samples) {
		printed := output(r.peerCommand("onnx_embed.py", r.path("texts.json"), "--vectors", r.path("onnx.f32")))
		check(json.Unmarshal(printed, &peer))
		*seconds = append(*seconds, peer.Seconds)
	})

	cosine := worstCosine(vectors, r.path("onnx.f32"))
	count := float64(len(texts))
	r.report(measure.Row{
		Work: "Local embedding", Figure: count / seconds[0].Median(), Unit: measure.PerSecond("texts"),
		Peer: peer.Peer, PeerFigure: count / seconds[1].Median(), Target: measure.AtLeast(0.5),
		Worse: !(cosine >= leastCosine),
		Check: fmt.Sprintf("the lowest cosine between a vector and the peer's is %.6f", cosine),
	})
}

// worstCosine compares vectors with those in a file of float32s.
func worstCosine(vectors [][]float32, path string) float64 {
	file := must(os.Open(path))
	defer file.Close()
	worst := 1.0
	for _, ours := range vectors {
		theirs := make([]float32, len(ours))
		err := binary.Read(file, binary.LittleEndian, theirs)
		require(err == nil, "read the peer's vectors: %w", err)
		worst = min(worst, corpus.Cosine(ours, theirs))
	}
	return worst
}
