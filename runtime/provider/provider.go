// Package provider is the interface between memrt and models, which need
// native speed or the network and so run outside the sandbox.
//
// A program that embeds the runtime passes providers as Go values. The memrt
// command runs each as a child process (see package process), and a team's own
// is a program that calls [Serve].
//
// It imports nothing else from memrt but its own internal packages.
package provider

import "context"

// Embedder turns text into vectors. It must be safe for concurrent use.
type Embedder interface {
	// Model describes the model. It is asked often and must be quick: it does
	// not load or download anything.
	Model(ctx context.Context) (Model, error)
	// Embed returns a vector for each text, in order.
	Embed(ctx context.Context, purpose Purpose, texts []string) ([][]float32, error)
}

// Accompanied is an [Embedder] that may leave languages other than English to a second model.
type Accompanied interface {
	// Companion returns nil if the embedder serves all languages. It does not
	// load or download anything.
	Companion() *Companion
}

// Companion embeds the texts that are not English, into a space of its own.
type Companion struct {
	Embedder Embedder
	// Bridge turns one of its vectors into a direction in the English model's space, so
	// that a question in another language finds English texts. It may be nil.
	Bridge func(vector []float32) []float32
}

// TokenCounter is an [Embedder] that has its model's tokenizer. Without one, the
// length of a chunk is estimated.
type TokenCounter interface {
	// CountTokens returns how much of [Model].MaxTokens each text would take as a
	// document. An error that is [errors.ErrUnsupported] asks for the estimate.
	CountTokens(ctx context.Context, texts []string) ([]int, error)
}

// Model names a vector space. Vectors of different models are never compared.
type Model struct {
	// Name must change whenever the vectors do.
	Name string
	// Dimensions is the length of each vector, or 0 if only a vector can tell.
	Dimensions int
	// MaxTokens is how much of a text the model reads, or 0 if that is not
	// known. Longer text is cut into chunks before it is embedded.
	MaxTokens int
}

// Purpose says what a text is, for models that embed questions and documents
// differently.
type Purpose int

// The purposes of an embedding.
const (
	Document Purpose = iota
	Question
)

// Reranker scores how well texts answer a question. It must be safe for
// concurrent use.
type Reranker interface {
	// Rerank returns a logit for each text, in order: above zero for one that
	// probably answers the question, and well below for one that does not.
	Rerank(ctx context.Context, question string, texts []string) ([]float32, error)
}
