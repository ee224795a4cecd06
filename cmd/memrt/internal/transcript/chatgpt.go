package transcript

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"iter"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/memrt/memrt/internal/instant"
	"github.com/memrt/memrt/runtime/capture"
	"github.com/memrt/memrt/runtime/event"
)

// ChatGPT reads the conversations.json of a data export, one conversation at a time.
// The user's messages are prompts, and the assistant's are closing messages.
func ChatGPT(text io.Reader) iter.Seq2[Turn, error] {
	return func(yield func(Turn, error) bool) {
		counted := &lineCounter{Reader: text}
		decoder := jsontext.NewDecoder(counted, lenient)
		for number := 1; ; number++ {
			object, err := nextElement(decoder)
			line := 1 + counted.lines - bytes.Count(decoder.UnreadBuffer(), []byte("\n")) - bytes.Count(object, []byte("\n"))
			placed := func(err error) error {
				return &event.LineError{Line: line, Err: fmt.Errorf("conversation %d: %w", number, err)}
			}
			if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
				unread := decoder.UnreadBuffer()
				line += bytes.Count(unread[:min(max(syntax.ByteOffset-decoder.InputOffset(), 0), int64(len(unread)))], []byte("\n"))
				err = placed(fmt.Errorf("the text is not valid JSON, so the rest of the file cannot be read: %w", syntax.Err))
			}
			if err != nil {
				if !errors.Is(err, io.EOF) {
					yield(Turn{}, err)
				}
				return
			}
			turns, err := readConversation(object, line)
			if err != nil && !yield(Turn{}, placed(err)) {
				return
			}
			for _, turn := range turns {
				if !yield(turn, nil) {
					return
				}
			}
		}
	}
}

// nextElement returns the next value, whether or not the text has them in lists.
func nextElement(decoder *jsontext.Decoder) (jsontext.Value, error) {
	for kind := decoder.PeekKind(); kind == ']' || kind == '[' && decoder.StackDepth() == 0; kind = decoder.PeekKind() {
		if _, err := decoder.ReadToken(); err != nil {
			return nil, err
		}
	}
	return decoder.ReadValue()
}

type lineCounter struct {
	io.Reader
	lines int
}

func (c *lineCounter) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	c.lines += bytes.Count(p[:n], []byte("\n"))
	return n, err
}

// conversation is a tree, in which an edited prompt or a regenerated answer begins a branch.
type conversation struct {
	ID             string  `json:"id"`
	ConversationID string  `json:"conversation_id"`
	Title          string  `json:"title"`
	CreateTime     float64 `json:"create_time"`
	CurrentNode    string  `json:"current_node"`
	Mapping        map[string]struct {
		Parent  string      `json:"parent"`
		Message chatMessage `json:"message"`
	} `json:"mapping"`
}

type chatMessage struct {
	Author struct {
		Role string `json:"role"`
	} `json:"author"`
	CreateTime float64 `json:"create_time"`
	Recipient  string  `json:"recipient"`
	Content    struct {
		// Parts has texts, and objects such as an image or the transcript of speech.
		Parts []any `json:"parts"`
	} `json:"content"`
	Metadata struct {
		Hidden bool `json:"is_visually_hidden_from_conversation"`
	} `json:"metadata"`
}

// readConversation may return turns together with the fault of one message.
func readConversation(object []byte, line int) (turns []Turn, fault error) {
	var c conversation
	if err := decode(object, &c); err != nil {
		return nil, err
	}
	id := cmp.Or(c.ConversationID, c.ID)
	if !utf8.Valid(object) {
		return nil, errEncoding
	} else if c.Mapping == nil || id == "" {
		return nil, errors.New("it lacks a mapping or an id, which each conversation of ChatGPT's has")
	}
	branch, err := c.currentBranch()
	if err != nil {
		return nil, err
	}
	seconds := c.CreateTime
	for _, node := range branch {
		m := c.Mapping[node].Message
		t := Turn{Observation: capture.Observation{Session: id, Agent: "chatgpt", Text: m.text()}, Title: c.Title, Line: line}
		t.Kind = map[string]capture.Kind{"user": capture.Prompt, "assistant": capture.ClosingMessage}[m.Author.Role]
		if t.Kind == "" && t.Text != "" && !slices.Contains([]string{"system", "developer", "tool"}, m.Author.Role) {
			fault = fmt.Errorf("a message has the role %.40q, which memrt does not know", m.Author.Role)
		}
		if t.Kind == "" || t.Text == "" || m.Metadata.Hidden || cmp.Or(m.Recipient, "all") != "all" {
			continue
		}
		seconds = cmp.Or(m.CreateTime, seconds)
		t.Time = instant.OfEpoch(seconds)
		// A conversation that was branched into a new one begins with the same messages.
		t = named(t, node, t.Time.String(), t.Text)
		if t.Kind == capture.ClosingMessage {
			t.Text = strings.TrimSpace(citations.ReplaceAllString(t.Text, ""))
		}
		turns = append(turns, t)
	}
	return turns, fault
}

// currentBranch returns the nodes that ChatGPT shows, from the root. With no current node, it ends at the newest.
func (c *conversation) currentBranch() (branch []string, _ error) {
	node := c.CurrentNode
	if node == "" && len(c.Mapping) > 0 {
		node = slices.MaxFunc(slices.Sorted(maps.Keys(c.Mapping)), func(a, b string) int {
			return cmp.Compare(c.Mapping[a].Message.CreateTime, c.Mapping[b].Message.CreateTime)
		})
	}
	if _, known := c.Mapping[node]; !known && node != "" {
		return nil, fmt.Errorf("current_node is %.80q, which its mapping lacks", node)
	}
	for ; node != ""; node = c.Mapping[node].Parent {
		if len(branch) > len(c.Mapping) {
			return nil, fmt.Errorf("the message %.80q is its own ancestor", node)
		}
		branch = append(branch, node)
	}
	slices.Reverse(branch)
	return branch, nil
}

func (m *chatMessage) text() string {
	var texts []string
	for _, part := range m.Content.Parts {
		if object, ok := part.(map[string]any); ok {
			part = object["text"]
		}
		if text, ok := part.(string); ok {
			texts = append(texts, withoutWidgets(text))
		}
	}
	return strings.TrimSpace(strings.Join(texts, "\n"))
}

// citations matches the marks of an answer's sources that are no whole widget. Brackets with no dagger are punctuation.
var citations = regexp.MustCompile(strings.Join([]string{
	` ?【[^【】\n]*†[^【】\n]*】`,
	` ?(?:【oaicite:\d+】|:contentReference\[oaicite:\d+\]\{index=\d+\})`,
	` ?(?:\x{e200}|\b)(?:file)?cite(?:\x{e202}?turn\d+[a-z]+\d+)+`,
	`[\x{e200}-\x{e206}]`,
}, "|"))

// withoutWidgets drops the citations and the like that ChatGPT marks with private characters.
// One for an entity, as ["city", "Paris"], stands in the place of its name.
func withoutWidgets(text string) string {
	var out strings.Builder
	for {
		before, rest, opened := strings.Cut(text, "\ue200")
		widget, after, closed := strings.Cut(rest, "\ue201")
		if !opened || !closed {
			return out.String() + text
		}
		out.WriteString(before)
		var entity []any
		if arguments, ok := strings.CutPrefix(widget, "entity\ue202"); ok && decode([]byte(arguments), &entity) == nil && len(entity) > 1 {
			fmt.Fprint(&out, entity[1])
		}
		text = after
	}
}
