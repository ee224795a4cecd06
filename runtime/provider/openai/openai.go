// Package openai embeds text and asks chat models through OpenAI's API, which Ollama,
// llama.cpp and many hosted services also speak.
//
// It imports provider and that package's internal ones.
package openai

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/memrt/memrt/runtime/provider"
	"github.com/memrt/memrt/runtime/provider/internal/batch"
)

const (
	// Some self-hosted servers take no more than this.
	defaultBatchTexts = 32
	// OpenAI takes 2,048 texts and 300,000 tokens, and a token is a byte or more.
	maxBatchTexts = 2048
	batchBytes    = 256 << 10
)

// Options says whom to ask. URL and Model are required.
type Options struct {
	// URL is the API's base, such as http://localhost:11434/v1.
	URL   string
	Model string
	// APIKey is sent as a bearer token, unless it is empty.
	APIKey string
	// APIKeyHeader names a header that takes the bare key instead, such as Azure's "api-key".
	APIKeyHeader string
	// Dimensions asks for shorter vectors, of a model that can make them.
	Dimensions int
	// MaxTokens is how much of a text the model reads, which the API does not say.
	MaxTokens int
	// QuestionPrefix and DocumentPrefix go before each text, for models that
	// were trained with them.
	QuestionPrefix, DocumentPrefix string
	// BatchTexts is the most texts in one request: 32 by default.
	BatchTexts int
}

// Embedder is a [provider.Embedder] that a server stands behind.
type Embedder struct {
	options  Options
	endpoint *url.URL
	client   *http.Client
	space    batch.Space
	// limitedUntil is when the server's rate limit ends, or nil. All calls share it.
	limitedUntil atomic.Pointer[time.Time]
	firstBackoff time.Duration
}

// NewEmbedder checks the options, and sends nothing.
func NewEmbedder(options Options) (*Embedder, error) {
	// The URL is never quoted, since it may hold a secret.
	base, err := url.Parse(options.URL)
	switch {
	case err != nil || base.Host == "" || base.Scheme != "http" && base.Scheme != "https":
		return nil, errors.New("the URL must be the API's base, such as http://localhost:11434/v1")
	case base.User != nil:
		return nil, errors.New("the URL must not hold a user or password: give an API key")
	case options.Model == "":
		return nil, errors.New("the model has no name")
	case strings.ContainsFunc(options.APIKey, func(r rune) bool { return r <= ' ' || r > '~' }):
		return nil, errors.New("the API key holds a space, a line break or a character outside ASCII")
	case strings.Trim(strings.ToLower(options.APIKeyHeader), "abcdefghijklmnopqrstuvwxyz0123456789-_") != "":
		return nil, errors.New("the API key's header must be a name alone, such as api-key")
	case options.Dimensions < 0 || options.MaxTokens < 0:
		return nil, errors.New("dimensions and tokens cannot be negative")
	case options.BatchTexts < 0 || options.BatchTexts > maxBatchTexts:
		return nil, fmt.Errorf("a batch has from 1 to %d texts, not %d", maxBatchTexts, options.BatchTexts)
	}
	base.Path = strings.TrimSuffix(strings.TrimSuffix(base.Path, "/"), "/embeddings") + "/embeddings"
	options.BatchTexts = cmp.Or(options.BatchTexts, defaultBatchTexts)
	return &Embedder{options: options, endpoint: base, firstBackoff: firstBackoff, client: &http.Client{
		Timeout: requestTimeout,
		// Texts and the key go only where the operator said.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}, nil
}

// Host is the server's host and port, which unlike the URL hold no secret.
func (e *Embedder) Host() string { return e.endpoint.Host }

// Model names the model with every option that changes its vectors. The URL is
// not among them, so that a server can move.
func (e *Embedder) Model(context.Context) (provider.Model, error) {
	name := "openai:" + e.options.Model
	if e.options.Dimensions > 0 {
		name += fmt.Sprintf(" dimensions=%d", e.options.Dimensions)
	}
	if e.options.QuestionPrefix != "" || e.options.DocumentPrefix != "" {
		name += fmt.Sprintf(" question=%+q document=%+q", e.options.QuestionPrefix, e.options.DocumentPrefix)
	}
	return provider.Model{Name: name, Dimensions: e.options.Dimensions, MaxTokens: e.options.MaxTokens}, nil
}

// Embed returns a vector for each text, in order.
func (e *Embedder) Embed(ctx context.Context, purpose provider.Purpose, texts []string) ([][]float32, error) {
	prefix := e.options.DocumentPrefix
	if purpose == provider.Question {
		prefix = e.options.QuestionPrefix
	}
	inputs := make([]string, len(texts))
	for i, text := range texts {
		inputs[i] = cmp.Or(prefix+text, " ") // An empty input fails its whole request.
	}
	all := make([][]float32, 0, len(texts))
	for inputs := range batch.Split(inputs, e.options.BatchTexts, batchBytes) {
		vectors, err := e.askPatiently(ctx, inputs)
		if err != nil {
			return nil, fmt.Errorf("%s at %s%s: %w", e.options.Model, e.Host(), e.endpoint.Path, err)
		}
		all = append(all, vectors...)
	}
	return all, nil
}
