package chat

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/memrt/memrt/runtime/event"
)

// toolFields are those of a call and of a result, in any of the APIs.
type toolFields struct {
	ID         string `json:"id"`
	CallID     string `json:"call_id"`
	ToolCallID string `json:"tool_call_id"`
	ToolUseID  string `json:"tool_use_id"`

	function
	Action  json.RawMessage `json:"action"`
	Output  json.RawMessage `json:"output"`
	IsError bool            `json:"is_error"`

	ToolCalls []struct {
		ID       string   `json:"id"`
		Function function `json:"function"`
		Custom   function `json:"custom"`
		function
	} `json:"tool_calls"`
	FunctionCall function `json:"function_call"`
}

// function is a tool with what it is given.
type function struct {
	Name      string          `json:"name"`
	Arguments json.RawMessage `json:"arguments"`
	Input     json.RawMessage `json:"input"`
}

func isCall(kind string) bool {
	return strings.HasSuffix(kind, "_call") || strings.HasSuffix(kind, "tool_use")
}

func isResult(kind string) bool {
	return strings.HasSuffix(kind, "_call_output") || strings.HasSuffix(kind, "tool_result")
}

// readOther reads an item or a part that is nobody's words. The APIs add kinds all the time.
func (c *Conversation) readOther(it *item, at time.Time) {
	switch {
	case isCall(it.Type):
		f := function{Name: cmp.Or(it.Name, strings.TrimSuffix(it.Type, "_call")), Arguments: it.Arguments, Input: firstGiven(it.Input, it.Action)}
		c.call(cmp.Or(it.CallID, it.ID), f, at)
		if !isNull(it.Output) { // The API ran the tool itself.
			c.say(Turn{Role: Tool, Tool: f.Name, Text: c.outputText(it.Output), Time: at})
		}
	case isResult(it.Type):
		c.readResult(it, at)
	default:
		c.Skipped++
	}
}

// readCalls reads the calls that a chat message has beside its content.
func (c *Conversation) readCalls(m *item, at time.Time) {
	for _, call := range m.ToolCalls {
		for _, f := range []function{call.Function, call.Custom, call.function} {
			c.call(call.ID, f, at)
		}
	}
	c.call("", m.FunctionCall, at)
}

func (c *Conversation) call(id string, f function, at time.Time) {
	if f.Name == "" {
		return
	}
	input := firstGiven(f.Input, f.Arguments, json.RawMessage("{}"))
	// Arguments are JSON inside a string, unless the model got them wrong.
	if inner := []byte(textOf(f.Arguments)); isStorable(inner) {
		input = inner
	}
	c.tools[id] = f.Name
	c.Turns = append(c.Turns, Turn{Role: Assistant, Tool: f.Name, Input: input, Time: at})
}

// isStorable reports whether an object may be a member of a payload. One that gives a name twice, say, may not.
func isStorable(object []byte) bool {
	e := event.Event{Type: event.TypeToolObserved, EntityID: Tool, Payload: slices.Concat([]byte(`{"input":`), object, []byte("}"))}
	return bytes.HasPrefix(object, []byte("{")) && json.Valid(object) && e.Normalize() == nil
}

func (c *Conversation) readResult(it *item, at time.Time) {
	c.say(Turn{
		Role: Tool, Tool: cmp.Or(it.Name, c.tools[cmp.Or(it.CallID, it.ToolCallID, it.ToolUseID)], Tool),
		Text: c.outputText(firstGiven(it.Content, it.Output)), Failed: it.IsError, Time: at,
	})
}

// outputText returns a result's text, or its JSON if it is data. It leaves out images and files.
func (c *Conversation) outputText(output json.RawMessage) string {
	if isNull(output) || output[0] == '"' {
		return textOf(output)
	}
	parts := []json.RawMessage{output}
	if output[0] == '[' {
		_ = json.Unmarshal(output, &parts) // It is a valid list.
	}
	var texts []string
	hasParts := false
	for _, data := range parts {
		part, _ := decode(data) // Data need not look like a part.
		switch {
		case part.Type != "" && part.words() != "":
			texts, hasParts = append(texts, part.words()), true
		case isMedia(part.Type):
			c.Skipped++
			hasParts = true
		default:
			texts = append(texts, compact(data))
		}
	}
	if !hasParts {
		return compact(output)
	}
	return strings.Join(texts, "\n")
}

func isMedia(kind string) bool {
	switch kind {
	case "image", "image_url", "input_image", "computer_screenshot", "audio", "input_audio", "file", "input_file", "document", "web_search_result":
		return true
	}
	return false
}

func compact(data json.RawMessage) string {
	var out bytes.Buffer
	_ = json.Compact(&out, data) // It is valid.
	return out.String()
}

func firstGiven(values ...json.RawMessage) json.RawMessage {
	for _, value := range values {
		if !isNull(value) {
			return value
		}
	}
	return nil
}
