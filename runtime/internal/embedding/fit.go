package embedding

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/memrt/memrt/runtime/provider"
)

const (
	// sampleWindows is how much of a text, by the estimate, is sure to fill a model's window.
	sampleWindows = 16
	// leastBudgetShare ends the splitting for a model whose prefix alone fills its window.
	leastBudgetShare = 16
)

// Chunks cuts a text into parts that the model reads whole. With a tokenizer, it
// keeps the estimate's boundaries wherever they fit, as stores already have them.
func (e *Embedder) Chunks(ctx context.Context, model provider.Model, text string) ([]Chunk, error) {
	// No short text has more tokens than twice its bytes.
	if 2*len(text) <= model.MaxTokens || model.MaxTokens <= 0 {
		return Split(text, model.MaxTokens), nil
	}
	chunks, err := e.counted(ctx, model.MaxTokens, text)
	if errors.Is(err, errors.ErrUnsupported) {
		return Split(text, model.MaxTokens), nil
	}
	return chunks, err
}

// FirstChunk returns the first of a text's chunks, and reads little more.
func (e *Embedder) FirstChunk(ctx context.Context, model provider.Model, text string) (string, error) {
	chunks, err := e.Chunks(ctx, model, sample(text, model.MaxTokens))
	if err != nil {
		return "", err
	}
	return chunks[0].Text, nil
}

func sample(text string, maxTokens int) string {
	end, _ := cut(text, max(maxTokens, defaultMaxTokens)*sampleWindows*costPerToken)
	return text[:end]
}

func (e *Embedder) counted(ctx context.Context, maxTokens int, text string) ([]Chunk, error) {
	budget := maxTokens * costPerToken
	if e.FillsWindow {
		head := sample(text, maxTokens)
		counts, err := e.count(ctx, []Chunk{{0, head}})
		if err != nil || counts[0] <= maxTokens && head == text {
			return []Chunk{{0, text}}, err
		}
		budget = rescale(estimate(head), max(counts[0], 1), maxTokens)
	}
	return e.fit(ctx, Chunk{0, text}, budget, maxTokens)
}

// fit splits a passage, and then each run of chunks that are too long, with a smaller budget.
func (e *Embedder) fit(ctx context.Context, passage Chunk, budget, maxTokens int) (fitting []Chunk, _ error) {
	chunks := split(passage, budget)
	counts, err := e.count(ctx, chunks)
	if err != nil || budget < maxTokens*costPerToken/leastBudgetShare {
		return chunks, err
	}
	for i := 0; i < len(chunks); i++ {
		if counts[i] <= maxTokens {
			fitting = append(fitting, chunks[i])
			continue
		}
		first := i
		for i+1 < len(chunks) && counts[i+1] > maxTokens {
			i++
		}
		start, end := chunks[first].Start, chunks[i].Start+len(chunks[i].Text)
		run := Chunk{start, passage.Text[start-passage.Start : end-passage.Start]}
		smaller, err := e.fit(ctx, run, rescale(min(budget, estimate(run.Text)), slices.Max(counts[first:i+1]), maxTokens), maxTokens)
		if err != nil {
			return nil, err
		}
		fitting = append(fitting, smaller...)
	}
	return fitting, nil
}

// rescale returns the budget for a little under maxTokens, where so much bought so many tokens.
func rescale(spent, tokens, maxTokens int) int { return spent * maxTokens / tokens * 19 / 20 }

func (e *Embedder) count(ctx context.Context, chunks []Chunk) ([]int, error) {
	counter, ok := e.provider.(provider.TokenCounter)
	if !ok {
		return nil, errors.ErrUnsupported
	}
	texts := make([]string, len(chunks))
	for i, chunk := range chunks {
		texts[i] = chunk.Text
	}
	counts, err := counter.CountTokens(ctx, texts)
	if err == nil && len(counts) != len(texts) {
		err = fmt.Errorf("the embedder counted the tokens of %d texts, where it was given %d", len(counts), len(texts))
	}
	return counts, err
}
