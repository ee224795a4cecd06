package provider

import (
	"context"
	"encoding/json"
)

// Extractor is a language model that finds facts in a user's message. It must be
// safe for concurrent use.
type Extractor interface {
	// Extract follows the instructions, and answers with JSON that fits the JSON Schema.
	// The record is stored text, quoted, and must reach the model apart from them.
	Extract(ctx context.Context, instructions, record string, schema json.RawMessage) (Extraction, error)
}

// Extraction is what a model wrote.
type Extraction struct {
	// Text is checked by the runtime, and may have reasoning or a code fence around its JSON.
	Text string
	// Model names the model, and is stored with each fact.
	Model string
}
