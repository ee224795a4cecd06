// Package local embeds and reranks text on the CPU, in this process, with BERT
// models from Hugging Face or from a folder. It is pure Go.
//
// Making an [Embedder] or a [Reranker] costs nothing. The first call that needs
// the model downloads and loads it. If that call's context ends first, the call
// returns and the download goes on for a later one.
//
// From memrt it imports only provider and its own internal packages.
package local

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"sync"

	"github.com/memrt/memrt/runtime/provider"
	"github.com/memrt/memrt/runtime/provider/local/internal/bert"
)

// The models used when [Options] names none.
const (
	DefaultEmbedder = "sentence-transformers/all-MiniLM-L6-v2"
	DefaultReranker = "cross-encoder/ms-marco-MiniLM-L6-v2"
	// MultilingualEmbedder is the default embedder's companion, for other languages than English.
	MultilingualEmbedder = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
)

// The default embedders' shapes, which are needed before their files have arrived.
const (
	defaultDimensions     = 384
	defaultMaxTokens      = 256
	multilingualMaxTokens = 128
)

// markerTokens is the room that [CLS] and [SEP] take from a text.
const markerTokens = 2

// Options choose a model and how it runs. The zero value is the default model.
type Options struct {
	// Model is a Hugging Face name, or a folder with the model's files.
	// An embedder that is named serves all languages alone.
	Model string
	// QuestionPrefix and DocumentPrefix go before each text, for an embedder that was
	// trained with them. Each replaces the prompt that the model's own files give.
	QuestionPrefix, DocumentPrefix string
	// Progress, if set, is called as each file downloads, from one goroutine for
	// each model. totalBytes is -1 while the size is not known; in a file's last
	// call, it equals doneBytes.
	Progress func(file string, doneBytes, totalBytes int64)
	// Threads is how many cores one call may use: GOMAXPROCS by default.
	Threads int
}

// Embedder is a [provider.Embedder]. Its vectors have unit length, and a text's
// vector does not depend on the other texts in the call.
//
// With AVX2, documents are embedded in 8-bit arithmetic. Their vectors have a
// cosine near 0.9995 to those of float32, and are in the same space.
type Embedder struct {
	loader    *loader
	companion *provider.Companion
	// nameSuffix tells apart the vectors that prefixes have changed.
	nameSuffix string

	mu        sync.Mutex
	described provider.Model
}

var _ interface {
	provider.Embedder
	provider.Accompanied
	provider.TokenCounter
} = (*Embedder)(nil)

// NewEmbedder returns an embedder for a sentence-transformers model.
func NewEmbedder(options Options) *Embedder {
	e := &Embedder{loader: newLoader(options, DefaultEmbedder, func(f *files) (spec, error) {
		s, err := readEmbedderSpec(f)
		s.questionPrompt = cmp.Or(options.QuestionPrefix, s.questionPrompt)
		s.documentPrompt = cmp.Or(options.DocumentPrefix, s.documentPrompt)
		return s, err
	})}
	if options.QuestionPrefix != "" || options.DocumentPrefix != "" {
		e.nameSuffix = fmt.Sprintf(" question=%+q document=%+q", options.QuestionPrefix, options.DocumentPrefix)
	}
	if options.Model == "" {
		other := NewEmbedder(Options{Model: MultilingualEmbedder, Progress: options.Progress, Threads: options.Threads})
		e.companion = &provider.Companion{Embedder: other, Bridge: bridge}
	}
	return e
}

// Model describes the model without the network. For a model other than the
// defaults, Dimensions and MaxTokens are 0 until its settings are downloaded.
func (e *Embedder) Model(context.Context) (provider.Model, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.described.Dimensions == 0 {
		described, err := describe(e.loader.origin)
		if err != nil {
			return provider.Model{}, err
		}
		described.Name += e.nameSuffix
		e.described = described
	}
	return e.described, nil
}

// Embed returns a vector for each text. It reads a text's first MaxTokens.
func (e *Embedder) Embed(ctx context.Context, purpose provider.Purpose, texts []string) ([][]float32, error) {
	if len(texts) == 0 {
		return nil, nil
	}
	m, err := e.loader.get(ctx)
	if err != nil {
		return nil, err
	}
	encoder := m.fast
	if purpose == provider.Question {
		encoder = m.exact
	}
	vectors, err := e.loader.run(ctx, m, encoder, texts, func(text string) bert.Sequence {
		return bert.Sequence{Tokens: m.tokenizer.Single(m.prepare(purpose, text), m.maxTokens)}
	})
	for i, vector := range vectors {
		if m.dimensions < len(vector) {
			vectors[i] = bert.Normalise(vector[:m.dimensions])
		}
	}
	return vectors, err
}

// CountTokens counts each text as a document, with its prefix.
func (e *Embedder) CountTokens(ctx context.Context, texts []string) ([]int, error) {
	m, err := e.loader.get(ctx)
	if err != nil {
		return nil, err
	}
	counts := make([]int, len(texts))
	for i, text := range texts {
		counts[i] = len(m.tokenizer.Tokens(m.prepare(provider.Document, text), math.MaxInt))
	}
	return counts, nil
}

// Fetch downloads the model ahead of its first use, checks every cached file
// against its checksum, and loads it.
func (e *Embedder) Fetch(ctx context.Context) error { return e.loader.fetch(ctx) }

// Reranker is a [provider.Reranker]. Its scores are the model's logits.
type Reranker struct {
	loader *loader
}

var _ provider.Reranker = (*Reranker)(nil)

// NewReranker returns a reranker for a cross-encoder with one label.
func NewReranker(options Options) *Reranker {
	return &Reranker{loader: newLoader(options, DefaultReranker, readRerankerSpec)}
}

// Rerank scores each text as an answer to the question. When the two are too
// long for the model together, the longer loses its end.
func (r *Reranker) Rerank(ctx context.Context, question string, texts []string) ([]float32, error) {
	if len(texts) == 0 {
		return nil, nil
	}
	m, err := r.loader.get(ctx)
	if err != nil {
		return nil, err
	}
	first := m.tokenizer.Tokens(question, math.MaxInt)
	outputs, err := r.loader.run(ctx, m, m.exact, texts, func(text string) bert.Sequence {
		tokens, secondAt := m.pairs.Pair(first, text, m.maxTokens)
		return bert.Sequence{Tokens: tokens, SecondAt: secondAt}
	})
	if err != nil {
		return nil, err
	}
	scores := make([]float32, len(outputs))
	for i, output := range outputs {
		scores[i] = output[0]
	}
	return scores, nil
}

// Fetch downloads the model ahead of its first use, checks every cached file
// against its checksum, and loads it.
func (r *Reranker) Fetch(ctx context.Context) error { return r.loader.fetch(ctx) }
