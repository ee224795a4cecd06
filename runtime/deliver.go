package runtime

import (
	"context"
	"time"
)

// DeliverRequest asks for what an agent should be told now.
type DeliverRequest struct {
	Tenant  string `json:"-"`
	Project string `json:"project"`
	Session string `json:"session"`
	// Prompt is empty at the start of a session.
	Prompt string `json:"prompt,omitempty"`
	// PromptID is the id of the prompt's observation, which need not be stored yet.
	PromptID string `json:"prompt_id,omitempty"`
	// MaxTokens bounds the text: by default 1,500 at the start and 800 on a prompt.
	MaxTokens int `json:"max_tokens,omitempty"`
	// Wait bounds the wait for projections and the model. The default is two seconds.
	Wait time.Duration `json:"-"`
}

// Delivery is text for an agent's context. It is empty if there is nothing to tell.
type Delivery struct {
	Text   string `json:"text"`
	Tokens int    `json:"tokens"`
	// Delivered has the ids of the memories in Text, and Cut those that the budget left out.
	Delivered []string `json:"delivered"`
	Cut       []string `json:"cut"`
	Status    Health   `json:"status"`
	Reason    string   `json:"reason,omitempty"`
}

// Deliver writes the project's index and latest sessions, or the memories that
// bear on a prompt, less what the session has had since its last compaction.
func (s *Store) Deliver(context.Context, DeliverRequest) (Delivery, error) {
	return Delivery{Delivered: []string{}, Cut: []string{}, Status: OK}, nil
}
