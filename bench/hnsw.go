package main

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/memrt/memrt/bench/internal/corpus"
	"github.com/memrt/memrt/bench/internal/measure"
	"github.com/memrt/memrt/runtime/provider"
	"github.com/memrt/memrt/runtime/provider/local"
)

const (
	hnswVectors = 100_000
	hnswRecall  = 0.99
	// realVectors is about as many as two cores embed in a minute.
	realVectors = 15_000
)

func benchHNSW(r *run) { r.againstHNSW("synthetic", corpus.NewVectors(r.seed).At, hnswVectors) }

func benchHNSWReal(r *run) {
	vectors := r.realVectors(realVectors + vectorQuestions)
	r.againstHNSW("real", func(index int) []float32 { return vectors[index] }, realVectors)
}

// againstHNSW stores the first vectors of a list, and asks for the neighbours of the next.
func (r *run) againstHNSW(kind string, vectorAt func(int) []float32, count int) {
	r.withVectorStore(vectorAt, count, func(v vectorStore) {
		var build measure.Samples
		build.Time(func() { must(v.Rebuild(v.ctx, "vector")) })
		v.catchUp()

		faiss := r.startFAISS("faiss_hnsw.py", vectorAt, count, "--questions", fmt.Sprint(len(v.questions)), "--recall", fmt.Sprint(hnswRecall))
		defer finally(faiss.stop)
		for _, question := range v.questions {
			faiss.sendVector(question)
		}
		var tuned struct {
			Name     string
			Seconds  float64
			EfSearch int `json:"ef_search"`
			Exact    [][]int
		}
		faiss.answer(&tuned)

		seconds, ours, theirs := v.searchBeside(faiss)
		recall := overlap(ours, tuned.Exact)
		what := fmt.Sprintf("%d %s vectors", count, kind)
		r.report(measure.Row{
			Work: "Top 10 of " + what + ", median", Figure: seconds[0].Median(), Unit: measure.Seconds,
			Peer: tuned.Name, PeerFigure: seconds[1].Median(),
			Check: fmt.Sprintf("recall %.4f, against %.4f with efSearch %d; p99 %s against %s", recall, overlap(theirs, tuned.Exact), tuned.EfSearch,
				measure.Seconds(seconds[0].Quantile(0.99)), measure.Seconds(seconds[1].Quantile(0.99))),
		}, measure.Row{
			Work: "Building the index of " + what, Figure: build[0], Unit: measure.Seconds, Peer: tuned.Name, PeerFigure: tuned.Seconds,
		})
	})
}

// realVectors embeds paragraphs of the comments in Go's own source with the
// default model. They are kept in the scratch directory for later runs.
func (r *run) realVectors(count int) [][]float32 {
	root := strings.TrimSpace(string(output(exec.CommandContext(r.ctx, "go", "env", "GOROOT"))))
	texts := must(corpus.Comments(os.DirFS(filepath.Join(root, "src")), count, r.seed))
	sum := sha256.Sum256(fmt.Append(nil, local.DefaultEmbedder, texts))
	path := filepath.Join(r.scratch, fmt.Sprintf("bench-vectors-%x.f32", sum[:8]))
	if _, err := os.Stat(path); err != nil {
		log.Printf("  embedding %d texts, to keep in %s", count, path)
		vectors := must(local.NewEmbedder(local.Options{Threads: cores()}).Embed(r.ctx, provider.Document, texts))
		check(os.WriteFile(r.path("real.f32"), must(binary.Append(nil, binary.LittleEndian, slices.Concat(vectors...))), 0o666))
		check(os.Rename(r.path("real.f32"), path))
	}
	return readVectors(path, count)
}
