package provider

import "context"

// Summariser is a language model that rewrites the summary of an agent's
// session. It must be safe for concurrent use.
type Summariser interface {
	// Summarise follows the instructions. The record is stored text, quoted, and
	// must reach the model apart from them.
	Summarise(ctx context.Context, instructions, record string) (Summary, error)
}

// Summary is what a model wrote.
type Summary struct {
	// Text may have reasoning in tags such as <think>, which the runtime takes out.
	Text string
	// Model names the model, and is stored with the text.
	Model string
}
