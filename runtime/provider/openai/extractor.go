package openai

import (
	"context"
	"encoding/json"

	"github.com/memrt/memrt/runtime/provider"
)

// Extractor is a [provider.Extractor] behind the chat completions API, whose server must
// take a response_format of json_schema. It asks once: the runtime comes back to what has failed.
type Extractor struct{ chat chat }

// NewExtractor checks the options, of which it reads URL, Model and those of the key, and sends nothing.
func NewExtractor(options Options) (*Extractor, error) {
	c, err := newChat(options)
	if err != nil {
		return nil, err
	}
	return &Extractor{c}, nil
}

// Extract sends the instructions as the system's message, and the record as the user's.
func (e *Extractor) Extract(ctx context.Context, instructions, record string, schema json.RawMessage) (provider.Extraction, error) {
	format := map[string]any{"type": "json_schema", "json_schema": map[string]any{"name": "facts", "schema": schema}}
	text, err := e.chat.ask(ctx, instructions, record, format)
	if err != nil {
		return provider.Extraction{}, err
	}
	return provider.Extraction{Text: text, Model: e.chat.model()}, nil
}
