// Package chat reads a conversation as the model APIs write it: OpenAI's chat messages and
// Responses items, and Anthropic's content blocks. It says who said what, so that a tool's
// result in a user's message is not taken for the user's words.
//
// It does no I/O, and may import the packages event, fault and instant.
package chat

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/memrt/memrt/internal/instant"
	"github.com/memrt/memrt/runtime/internal/fault"
)

// The roles of a [Turn].
const (
	User      = "user"
	Assistant = "assistant"
	Tool      = "tool"
)

// Turn is what someone said, a call of a tool by the assistant, or a tool's result.
type Turn struct {
	Role string
	// Text is empty for a call.
	Text string
	// Tool names what is called, or what answers if the conversation says so.
	Tool string
	// Input is set for a call alone.
	Input  json.RawMessage
	Failed bool
	// Time is zero unless it was given.
	Time time.Time
}

// Conversation is what is worth remembering of some messages.
type Conversation struct {
	Turns []Turn
	// Skipped counts the messages and parts that were left out: instructions, reasoning, images and files.
	Skipped int
	// Plain means that it was a string, and not messages.
	Plain bool

	// tools has the name in each call so far, by the call's id.
	tools map[string]string
}

// item is a message, an item or a part of one's content. The APIs share most names among the three.
type item struct {
	Role      string          `json:"role"`
	Type      string          `json:"type"`
	Content   json.RawMessage `json:"content"`
	Timestamp json.RawMessage `json:"timestamp"`

	Text       *string `json:"text"`
	Refusal    string  `json:"refusal"`
	Transcript string  `json:"transcript"`
	// Audio is an object in an assistant's message, and may be the sound itself in a part.
	Audio json.RawMessage `json:"audio"`

	toolFields
}

// Read reads a string, which is the user's, a message, or a list of messages.
func Read(data json.RawMessage) (Conversation, error) {
	c := Conversation{tools: map[string]string{}}
	var messages []json.RawMessage
	switch data = bytes.TrimSpace(data); {
	case isNull(data):
		return c, fault.Invalid("messages is missing: give a string, or a list such as [{\"role\": \"user\", \"content\": \"…\"}]")
	case !json.Valid(data):
		return c, fault.Invalid("messages is not JSON: put text in double quotes")
	case data[0] == '"':
		c.Plain = true
		c.say(Turn{Role: User, Text: textOf(data)})
		if len(c.Turns) == 0 {
			return c, fault.Invalid("messages is an empty string: give the text to remember")
		}
	case data[0] == '{':
		messages = append(messages, data)
	case json.Unmarshal(data, &messages) != nil:
		return c, fault.Invalid("messages must be a string or a list of messages")
	}
	for i, message := range messages {
		if err := c.readMessage(message); err != nil {
			return c, fault.Invalid("messages[%d]%v", i, err)
		}
	}
	return c, nil
}

// readMessage returns an error that continues the message's path.
func (c *Conversation) readMessage(data json.RawMessage) error {
	m, err := decode(data)
	if err != nil {
		return err
	}
	at, err := timeOf(m.Timestamp)
	if err != nil {
		return err
	}
	switch m.Role {
	case User:
		return c.readContent(&m, Turn{Role: User, Time: at})
	case Assistant:
		err = c.readContent(&m, Turn{Role: Assistant, Time: at})
		c.readCalls(&m, at)
		return err
	case Tool, "function":
		c.readResult(&m, at)
	case "system", "developer":
		c.Skipped++ // It is the application's, and the same for every user.
	case "":
		if m.Type == "" || m.Type == "message" || m.Text != nil || textOf(m.Content) != "" && !isResult(m.Type) {
			return errors.New(".role is missing: give user, assistant, tool or system")
		}
		c.readOther(&m, at)
	default:
		return fmt.Errorf(".role is %.80q: give user, assistant, tool or system", m.Role)
	}
	return nil
}

// readContent joins a message's text into one turn, after those of the tools in it.
func (c *Conversation) readContent(m *item, turn Turn) error {
	var parts []json.RawMessage
	switch {
	case len(m.Content) == 0 && (turn.Role == User || !m.hasMoreThanContent()):
		return errors.New(".content is missing")
	case isNull(m.Content):
	case m.Content[0] != '[':
		parts = append(parts, m.Content)
	default:
		_ = json.Unmarshal(m.Content, &parts) // It is a valid list.
	}
	var texts []string
	var others []item
	for i, data := range parts {
		if data[0] == '"' {
			texts = append(texts, textOf(data))
			continue
		}
		part, err := decode(data)
		switch {
		case err != nil && m.Content[0] != '[':
			return errors.New(".content must be a string or a list of parts")
		case err != nil:
			return fmt.Errorf(".content[%d]%w", i, err)
		case part.words() != "":
			texts = append(texts, part.words())
		case strings.HasSuffix(part.Type, "text") && part.Text == nil:
			return fmt.Errorf(".content[%d].text is missing", i)
		case part.Type == "" && part.Text == nil:
			return fmt.Errorf(".content[%d] has neither a type nor text", i)
		case part.Text == nil || *part.Text != "":
			others = append(others, part)
		}
	}
	turn.Text = cmp.Or(strings.Join(texts, "\n"), m.Refusal)
	if !isNull(m.Audio) {
		audio, _ := decode(m.Audio) // Sound alone has no words.
		turn.Text = cmp.Or(turn.Text, audio.Transcript)
	}
	// An assistant speaks before its calls, and a user after their results.
	if turn.Role == Assistant {
		c.say(turn)
	}
	for i := range others {
		c.readOther(&others[i], turn.Time)
	}
	if turn.Role == User {
		c.say(turn)
	}
	return nil
}

// hasMoreThanContent reports whether an assistant's message has something that can stand in for content.
func (it *item) hasMoreThanContent() bool {
	return it.ToolCalls != nil || it.FunctionCall.Name != "" || it.Refusal != "" || it.Audio != nil
}

// words returns what a part says in its message's own voice.
func (it *item) words() string {
	switch it.Type {
	case "", "text", "input_text", "output_text":
		return *cmp.Or(it.Text, new(string))
	case "refusal":
		return it.Refusal
	case "audio", "input_audio", "output_audio":
		return it.Transcript
	}
	return ""
}

func (c *Conversation) say(turn Turn) {
	if strings.TrimSpace(turn.Text) != "" {
		c.Turns = append(c.Turns, turn)
	}
}

func decode(data json.RawMessage) (it item, _ error) {
	if data[0] != '{' {
		return it, errors.New(" must be an object")
	}
	err := json.Unmarshal(data, &it)
	if misfit, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return it, fmt.Errorf(".%s cannot be the %s given", strings.TrimPrefix(misfit.Field, "toolFields."), misfit.Value)
	}
	return it, err
}

func timeOf(data json.RawMessage) (time.Time, error) {
	if isNull(data) {
		return time.Time{}, nil
	}
	at, err := instant.Parse(textOf(data))
	if err != nil {
		return at, fmt.Errorf(".timestamp is %.80s: give a time with its zone, such as \"2024-05-08T13:56:00Z\"", data)
	}
	return at, nil
}

// textOf returns "" unless the value is a string.
func textOf(data json.RawMessage) (text string) {
	_ = json.Unmarshal(data, &text)
	return text
}

func isNull(data json.RawMessage) bool { return len(data) == 0 || string(data) == "null" }
