package openai

import (
	"context"

	"github.com/memrt/memrt/runtime/provider"
)

// Summariser is a [provider.Summariser] behind the chat completions API. It
// asks once: the runtime comes back to what has failed.
type Summariser struct{ chat chat }

// NewSummariser checks the options, of which it reads URL, Model and those of the key, and sends nothing.
func NewSummariser(options Options) (*Summariser, error) {
	c, err := newChat(options)
	if err != nil {
		return nil, err
	}
	return &Summariser{c}, nil
}

// Summarise sends the instructions as the system's message, and the record as the user's.
func (s *Summariser) Summarise(ctx context.Context, instructions, record string) (provider.Summary, error) {
	text, err := s.chat.ask(ctx, instructions, record, nil)
	if err != nil {
		return provider.Summary{}, err
	}
	return provider.Summary{Text: text, Model: s.chat.model()}, nil
}
