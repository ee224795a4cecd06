package featuretest

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/memrt/memrt/runtime/internal/vectors"
	"github.com/memrt/memrt/runtime/provider"
)

// Model is an embedder that tests can count, stall and break. It knows three
// topics, and refuses a text with poison in it. The real model's tests are in e2e.
type Model struct {
	Declared   provider.Model
	Dimensions int
	Documents  atomic.Int64
	Stall      sync.RWMutex
	Down       atomic.Bool
}

var topics = [][]string{{"cat", "kitten"}, {"boat", "ship"}, {"bread", "loaf"}}

// NewModel returns a model that gives as many dimensions as it declares.
func NewModel(name string, dimensions int) *Model {
	return &Model{Declared: provider.Model{Name: name, Dimensions: dimensions, MaxTokens: 50}, Dimensions: dimensions}
}

// Model implements [provider.Embedder].
func (m *Model) Model(context.Context) (provider.Model, error) { return m.Declared, nil }

// Embed implements [provider.Embedder].
func (m *Model) Embed(_ context.Context, purpose provider.Purpose, texts []string) ([][]float32, error) {
	if m.Down.Load() {
		return nil, errors.New("the model is down")
	}
	if purpose == provider.Document && !vectors.AreProbes(texts) {
		m.Stall.RLock()
		defer m.Stall.RUnlock()
		m.Documents.Add(int64(len(texts)))
	}
	vectors := make([][]float32, len(texts))
	for i, text := range texts {
		if strings.Contains(text, "poison") {
			return nil, errors.New("the model cannot read that")
		}
		vectors[i] = make([]float32, m.Dimensions)
		vectors[i][len(topics)] = 0.1
		for topic, words := range topics {
			if slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) }) {
				vectors[i][topic] = 1
			}
		}
	}
	return vectors, nil
}

// Watched is a model that reports each call for documents before it answers.
type Watched struct {
	provider.Embedder
	Called func(texts []string)
}

// Embed implements [provider.Embedder].
func (w Watched) Embed(ctx context.Context, purpose provider.Purpose, texts []string) ([][]float32, error) {
	if purpose == provider.Document && !vectors.AreProbes(texts) {
		w.Called(texts)
	}
	return w.Embedder.Embed(ctx, purpose, texts)
}
