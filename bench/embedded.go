package main

import (
	"context"
	"hash/crc32"

	"github.com/memrt/memrt/bench/internal/corpus"
	"github.com/memrt/memrt/bench/internal/measure"
	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/provider"
)

// withVectors returns the options of a store whose events all get vectors.
func (d dataDir) withVectors() runtime.Options {
	options := d.options()
	options.Embedder = newHashEmbedder(d.Seed)
	return options
}

// hashEmbedder gives any text one of the synthetic vectors, by its hash. Those
// of questions are made beforehand, so that embedding one takes no time.
type hashEmbedder struct {
	preparedEmbedder
	questions [][]float32
}

func newHashEmbedder(seed uint64) hashEmbedder {
	h := hashEmbedder{preparedEmbedder{corpus.NewVectors(seed).At}, make([][]float32, hybridQuestions)}
	for i := range h.questions {
		h.questions[i] = h.vectorAt(i)
	}
	return h
}

func (h hashEmbedder) Embed(_ context.Context, purpose provider.Purpose, texts []string) ([][]float32, error) {
	vectors := make([][]float32, len(texts))
	for i, text := range texts {
		if hash := int(crc32.ChecksumIEEE([]byte(text))); purpose == provider.Question {
			vectors[i] = h.questions[hash%len(h.questions)]
		} else {
			vectors[i] = h.vectorAt(hash)
		}
	}
	return vectors, nil
}

// cost is what it took to store some events.
type cost struct{ seconds, diskBytes float64 }

// ingest appends events to a new store, and times that until all are embedded
// and folded. The disk is measured after it has closed.
func (r *run) ingest(dir dataDir, events []event.Event) (c cost, offsets []uint64) {
	var seconds measure.Samples
	withStore(r.ctx, dir.withVectors(), func(s store) {
		s.awaitCompiled()
		seconds.Time(func() {
			offsets = s.appendAll(events)
			s.catchUp()
		})
	})
	c.seconds, c.diskBytes = seconds[0], diskBytes(dir.Dir)
	return c, offsets
}

// embeddedStore holds the corpus and its vectors. It is slow to make and to
// rebuild, so each is done once for all the benchmarks that need it.
type embeddedStore struct {
	dataDir
	cost
	offsets []uint64
	rebuilt *rebuildResult
}

func (r *run) embed() *embeddedStore {
	if r.embedded == nil {
		dir := r.dataDir("embedded")
		cost, offsets := r.ingest(dir, r.corpus.Events)
		r.embedded = &embeddedStore{dataDir: dir, cost: cost, offsets: offsets}
	}
	return r.embedded
}

func (r *run) questions(count int) []string {
	var texts []string
	for _, question := range r.corpus.Questions(count, r.seed) {
		texts = append(texts, question.Text)
	}
	return texts
}

// recallByEveryArm returns the offsets of a recall's hits, if every arm was whole.
func (s store) recallByEveryArm(question string) (hits []uint64) {
	recalled := must(s.Recall(s.ctx, runtime.RecallRequest{Query: question}))
	arms := recalled.Arms
	require(arms["bm25"].Status == runtime.OK && arms["vector"].Status == runtime.OK && arms["graph"].Status == runtime.OK && arms["vector"].Hits > 0,
		"the arms of the recall of %q are %+v", question, arms)
	for _, hit := range recalled.Hits {
		hits = append(hits, hit.Offset)
	}
	return hits
}
