package e2e_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
)

// toolCall is a call that the mock model makes.
type toolCall struct {
	namespace, name string
	input           fields
}

// reply is one answer of the mock model: a call, or else a text.
type reply struct {
	id   string
	call *toolCall
	text string
}

// mockModel is a model's API that plays a script, and keeps what it is sent.
type mockModel struct {
	url string

	mu       sync.Mutex
	calls    []toolCall
	closing  string
	requests []string
	replies  int
}

// newMockModel serves the events that stream makes of each reply.
func newMockModel(t *testing.T, stream func(reply) []fields) *mockModel {
	m := &mockModel{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if r.Method != http.MethodPost || !strings.Contains(string(body), `"tools"`) {
			http.NotFound(w, r)
			return
		}
		w.Header().Set("Content-Type", "text/event-stream")
		for _, event := range stream(m.next(string(body))) {
			if event["type"] != nil {
				fmt.Fprintf(w, "event: %s\n", event["type"])
			}
			fmt.Fprintf(w, "data: %s\n\n", jsonText(event))
		}
	}))
	t.Cleanup(server.Close)
	m.url = server.URL
	return m
}

// script sets the calls that the model makes in the next session, and its last word.
func (m *mockModel) script(closing string, calls ...toolCall) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.closing, m.calls, m.requests = closing, calls, nil
}

func (m *mockModel) next(request string) reply {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.requests, m.replies = append(m.requests, request), m.replies+1
	r := reply{id: fmt.Sprint("reply_", m.replies), text: m.closing}
	if len(m.calls) > 0 {
		r.call, m.calls = &m.calls[0], m.calls[1:]
	}
	return r
}

// sent returns the session's requests.
func (m *mockModel) sent() []string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.requests
}

func jsonText(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}

// anthropicMessages speaks Anthropic's Messages API.
func anthropicMessages(r reply) []fields {
	block, delta, stop := fields{"type": "text", "text": ""}, fields{"type": "text_delta", "text": r.text}, "end_turn"
	if r.call != nil {
		block = fields{"type": "tool_use", "id": "toolu_" + r.id, "name": r.call.name, "input": fields{}}
		delta, stop = fields{"type": "input_json_delta", "partial_json": jsonText(r.call.input)}, "tool_use"
	}
	usage := fields{"input_tokens": 1, "output_tokens": 1}
	return []fields{
		{"type": "message_start", "message": fields{"id": r.id, "type": "message", "role": "assistant", "model": "mock", "content": []any{}, "usage": usage}},
		{"type": "content_block_start", "index": 0, "content_block": block},
		{"type": "content_block_delta", "index": 0, "delta": delta},
		{"type": "content_block_stop", "index": 0},
		{"type": "message_delta", "delta": fields{"stop_reason": stop}, "usage": usage},
		{"type": "message_stop"},
	}
}

// openAIResponses speaks OpenAI's Responses API.
func openAIResponses(r reply) []fields {
	item := fields{"type": "message", "role": "assistant", "id": r.id, "content": []fields{{"type": "output_text", "text": r.text}}}
	if r.call != nil {
		item = fields{"type": "function_call", "call_id": r.id, "name": r.call.name, "arguments": jsonText(r.call.input)}
		if r.call.namespace != "" {
			item["namespace"] = r.call.namespace
		}
	}
	return []fields{
		{"type": "response.created", "response": fields{"id": r.id}},
		{"type": "response.output_item.done", "item": item},
		{"type": "response.completed", "response": fields{"id": r.id}},
	}
}

// geminiContent speaks Google's streamGenerateContent.
func geminiContent(r reply) []fields {
	part := fields{"text": r.text}
	if r.call != nil {
		part = fields{"functionCall": fields{"name": r.call.name, "args": r.call.input}}
	}
	return []fields{{"candidates": []fields{{"content": fields{"role": "model", "parts": []fields{part}}, "finishReason": "STOP"}}}}
}
