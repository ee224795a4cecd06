package embedding

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/memrt/memrt/runtime/provider"
)

// Embedder holds a provider to what it declares. Where it declares no dimension,
// its first vector does.
type Embedder struct {
	provider provider.Embedder
	// FillsWindow sizes chunks by the tokenizer alone. The estimate is for WordPiece,
	// and would give a multilingual model a third of its window in most scripts.
	FillsWindow bool
	// learnt holds the dimensions seen, by model name.
	learnt sync.Map
}

// Model describes the provider's model.
func (e *Embedder) Model(ctx context.Context) (provider.Model, error) {
	model, err := e.provider.Model(ctx)
	if err == nil && model.Name == "" {
		err = errors.New("the embedder gives its model no name, so its vectors could not be told from another's")
	}
	if dimensions, ok := e.learnt.Load(model.Name); ok && model.Dimensions == 0 {
		model.Dimensions = dimensions.(int)
	}
	return model, err
}

// Embed returns a vector for each text, all of the model's dimension.
func (e *Embedder) Embed(ctx context.Context, model provider.Model, purpose provider.Purpose, texts []string) ([][]float32, error) {
	vectors, err := e.provider.Embed(ctx, purpose, texts)
	if err != nil {
		return nil, err
	}
	if len(vectors) != len(texts) {
		return nil, fmt.Errorf("the model %s gave %d vectors for %d texts", model.Name, len(vectors), len(texts))
	}
	for _, v := range vectors {
		if model.Dimensions == 0 && len(v) > 0 {
			dimensions, _ := e.learnt.LoadOrStore(model.Name, len(v))
			model.Dimensions = dimensions.(int)
		}
		if len(v) != model.Dimensions {
			return nil, fmt.Errorf("the model %s gave a vector of %d dimensions, where %d were expected", model.Name, len(v), model.Dimensions)
		}
	}
	return vectors, nil
}
