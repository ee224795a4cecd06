package openai

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/memrt/memrt/runtime/provider"
)

const maxCompletionBytes = 1 << 20

// Summariser is a [provider.Summariser] behind the chat completions API. It
// asks once: the runtime comes back to what has failed.
type Summariser struct {
	// server lends its checks, its client and its wording of a refusal.
	server   *Embedder
	endpoint string
}

// NewSummariser checks the options, of which it reads URL, Model and those of the key, and sends nothing.
func NewSummariser(options Options) (*Summariser, error) {
	server, err := NewEmbedder(Options{URL: options.URL, Model: options.Model, APIKey: options.APIKey, APIKeyHeader: options.APIKeyHeader})
	if err != nil {
		return nil, err
	}
	endpoint := *server.endpoint
	endpoint.Path = strings.TrimSuffix(strings.TrimSuffix(endpoint.Path, "/embeddings"), "/chat/completions") + "/chat/completions"
	return &Summariser{server, endpoint.String()}, nil
}

type chatMessage struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

// Summarise sends the instructions as the system's message, and the record as the user's.
func (s *Summariser) Summarise(ctx context.Context, instructions, record string) (provider.Summary, error) {
	model := s.server.options.Model
	text, err := s.complete(ctx, []chatMessage{{"system", instructions}, {"user", record}})
	if err != nil {
		return provider.Summary{}, fmt.Errorf("%s at %s: %w", model, s.server.Host(), err)
	}
	return provider.Summary{Text: text, Model: "openai:" + model}, nil
}

func (s *Summariser) complete(ctx context.Context, messages []chatMessage) (string, error) {
	body, err := json.Marshal(map[string]any{"model": s.server.options.Model, "messages": messages})
	if err != nil {
		return "", err
	}
	response, err := s.server.send(ctx, s.endpoint, body)
	if err != nil {
		return "", unreached(err)
	}
	defer response.Body.Close()
	if body, err = io.ReadAll(io.LimitReader(response.Body, maxCompletionBytes)); err != nil {
		return "", unreached(err)
	} else if response.StatusCode != http.StatusOK {
		return "", s.server.refusal(response.StatusCode, body)
	}
	var completion struct {
		Choices []struct {
			Message      struct{ Content content }
			FinishReason string `json:"finish_reason"`
		}
	}
	if json.Unmarshal(body, &completion) != nil || len(completion.Choices) == 0 {
		return "", fmt.Errorf("the answer is not a chat completion: %s", s.server.quote(message(body)))
	}
	// Reasoning that is cut off before its closing tag may have no mark at all.
	if completion.Choices[0].FinishReason == "length" {
		return "", errors.New("the server cut the answer short: raise its limit on tokens")
	}
	return string(completion.Choices[0].Message.Content), nil
}

// content is a message's text. Some servers send a list of parts, with the model's
// reasoning among them.
type content string

func (c *content) UnmarshalJSON(data []byte) error {
	var parts []struct{ Type, Text string }
	if json.Unmarshal(data, &parts) != nil {
		return json.Unmarshal(data, (*string)(c))
	}
	for _, part := range parts {
		if part.Type == "text" {
			*c += content(part.Text)
		}
	}
	return nil
}
