package process

import (
	"context"
	"errors"
	"fmt"

	"github.com/memrt/memrt/runtime/provider"
	"github.com/memrt/memrt/runtime/provider/internal/batch"
	"github.com/memrt/memrt/runtime/provider/internal/wire"
)

// A request fits gRPC's default limit unless a single text does not.
const (
	requestTexts = 256
	requestBytes = 2 << 20
	maxTextBytes = 16 << 20
)

// Model describes the child's embedder. Without [Options].Model, the first
// call starts the child.
func (p *Process) Model(ctx context.Context) (provider.Model, error) {
	model, err := p.describe(ctx)
	return model, p.named(err)
}

// Embed returns a vector for each text, in order. It refuses an answer of the
// wrong shape or with values that are not finite.
func (p *Process) Embed(ctx context.Context, purpose provider.Purpose, texts []string) ([][]float32, error) {
	vectors, err := inRequests(texts, func(texts []string) ([][]float32, error) { return p.embed(ctx, purpose, texts) })
	return vectors, p.named(err)
}

// CountTokens implements [provider.TokenCounter], if the child does.
func (p *Process) CountTokens(ctx context.Context, texts []string) ([]int, error) {
	counts, err := inRequests(texts, func(texts []string) ([]int, error) { return p.countTokens(ctx, texts) })
	return counts, p.named(err)
}

// Rerank returns a score for each text, in order.
func (p *Process) Rerank(ctx context.Context, question string, texts []string) ([]float32, error) {
	question, err := sendable(question)
	if err != nil {
		return nil, p.named(err)
	}
	scores, err := inRequests(texts, func(texts []string) ([]float32, error) { return p.rerank(ctx, question, texts) })
	return scores, p.named(err)
}

func (p *Process) describe(ctx context.Context) (provider.Model, error) {
	if p.options.Model != nil {
		return p.options.Model(ctx)
	}
	if p.model.Load() == nil {
		c, err := p.running(ctx)
		if err != nil {
			return provider.Model{}, err
		}
		model, err := c.model()
		if err != nil {
			return provider.Model{}, err
		}
		p.model.CompareAndSwap(nil, &model)
	}
	return *p.model.Load(), nil
}

func (p *Process) embed(ctx context.Context, purpose provider.Purpose, texts []string) ([][]float32, error) {
	promised, err := p.describe(ctx)
	if err != nil {
		return nil, err
	}
	c, err := p.running(ctx)
	if err != nil {
		return nil, err
	}
	// The caller files these vectors under the promised name.
	if served, err := c.model(); err != nil {
		return nil, err
	} else if served.Name != promised.Name {
		return nil, fmt.Errorf("now serves the model %q, not %q. Restart memrt to change models", served.Name, promised.Name)
	}
	response, err := call(ctx, c, wire.NewEmbedderClient(c.connection).Embed, &wire.EmbedRequest{Purpose: wire.Purpose(purpose), Texts: texts})
	if err != nil {
		return nil, err
	}
	vectors := make([][]float32, len(response.GetVectors()))
	for i, vector := range response.GetVectors() {
		vectors[i] = vector.GetValues()
	}
	return vectors, p.space.Check(vectors, len(texts), promised.Dimensions)
}

func (p *Process) countTokens(ctx context.Context, texts []string) (counts []int, _ error) {
	c, err := p.running(ctx)
	if err != nil {
		return nil, err
	}
	if !c.description.GetCountsTokens() {
		return nil, errors.ErrUnsupported
	}
	response, err := call(ctx, c, wire.NewEmbedderClient(c.connection).CountTokens, &wire.CountTokensRequest{Texts: texts})
	for _, count := range response.GetCounts() {
		counts = append(counts, int(count))
	}
	if err == nil && counts == nil {
		err = errors.ErrUnsupported
	}
	return counts, err
}

func (p *Process) rerank(ctx context.Context, question string, texts []string) ([]float32, error) {
	c, err := p.running(ctx)
	if err != nil {
		return nil, err
	}
	if !c.description.GetReranker() {
		return nil, errors.New("has no reranker")
	}
	response, err := call(ctx, c, wire.NewRerankerClient(c.connection).Rerank, &wire.RerankRequest{Question: question, Texts: texts})
	if err != nil {
		return nil, err
	}
	return response.GetScores(), batch.CheckScores(response.GetScores(), len(texts))
}

// inRequests asks about the texts a request at a time, and joins the answers.
func inRequests[Answer any](texts []string, ask func([]string) ([]Answer, error)) (all []Answer, err error) {
	valid := make([]string, len(texts))
	for i, text := range texts {
		if valid[i], err = sendable(text); err != nil {
			return nil, err
		}
	}
	for request := range batch.Split(valid, requestTexts, requestBytes) {
		answers, err := ask(request)
		if err != nil {
			return nil, err
		}
		all = append(all, answers...)
	}
	return all, nil
}

func sendable(text string) (string, error) {
	if len(text) > maxTextBytes {
		return "", fmt.Errorf("a text of %d bytes is over the limit of %d", len(text), maxTextBytes)
	}
	return wire.Text(text), nil
}
