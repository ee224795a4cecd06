package openai

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"
)

const maxCompletionBytes = 1 << 20

// chat is a model behind the chat completions API.
type chat struct {
	// server lends its checks, its client, its rate limit and its wording of a refusal.
	server   *Embedder
	endpoint string
}

func newChat(options Options) (chat, error) {
	server, err := NewEmbedder(Options{URL: options.URL, Model: options.Model, APIKey: options.APIKey, APIKeyHeader: options.APIKeyHeader})
	if err != nil {
		return chat{}, err
	}
	endpoint := *server.endpoint
	endpoint.Path = strings.TrimSuffix(strings.TrimSuffix(endpoint.Path, "/embeddings"), "/chat/completions") + "/chat/completions"
	return chat{server, endpoint.String()}, nil
}

func (c chat) model() string { return "openai:" + c.server.options.Model }

type chatMessage struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

type chatRequest struct {
	Model    string         `json:"model"`
	Messages []chatMessage  `json:"messages"`
	Format   map[string]any `json:"response_format,omitempty"`
}

// ask returns the model's answer, which has the format unless that is nil.
func (c chat) ask(ctx context.Context, instructions, record string, format map[string]any) (string, error) {
	model := c.server.options.Model
	text, err := c.complete(ctx, chatRequest{model, []chatMessage{{"system", instructions}, {"user", record}}, format})
	if err != nil {
		return "", fmt.Errorf("%s at %s: %w", model, c.server.Host(), err)
	}
	return text, nil
}

func (c chat) complete(ctx context.Context, request chatRequest) (string, error) {
	if wait := c.server.limitedFor(); wait > 0 {
		return "", fmt.Errorf("the server's rate limit is reached (try again in %v)", wait.Round(time.Millisecond))
	}
	body, err := json.Marshal(request)
	if err != nil {
		return "", err
	}
	response, err := c.server.send(ctx, c.endpoint, body)
	if err != nil {
		return "", unreached(err)
	}
	defer response.Body.Close()
	c.server.noteLimits(response)
	if body, err = io.ReadAll(io.LimitReader(response.Body, maxCompletionBytes)); err != nil {
		return "", unreached(err)
	} else if response.StatusCode != http.StatusOK {
		return "", c.server.refusal(response.StatusCode, body)
	}
	var completion struct {
		Choices []struct {
			Message      struct{ Content content }
			FinishReason string `json:"finish_reason"`
		}
	}
	if json.Unmarshal(body, &completion) != nil || len(completion.Choices) == 0 {
		return "", fmt.Errorf("the answer is not a chat completion: %s", c.server.quote(message(body)))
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
