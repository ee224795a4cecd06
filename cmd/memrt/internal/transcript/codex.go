package transcript

import (
	"cmp"
	"errors"
	"io"
	"iter"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/memrt/memrt/runtime/capture"
)

// Codex reads a rollout file in ~/.codex/sessions.
func Codex(text io.Reader) iter.Seq2[Turn, error] {
	return readLines(text, &codexSession{calls: map[string]*codexCall{}, running: map[string]*codexCall{}})
}

type codexLine struct {
	Timestamp string         `json:"timestamp"`
	Ordinal   float64        `json:"ordinal"`
	Type      string         `json:"type"`
	Payload   jsontext.Value `json:"payload"`
}

// codexMeta is the payload of the first line.
type codexMeta struct {
	// Thread is the file's own id, and Session that of the thread at the root of its subagents.
	Thread       string `json:"id"`
	Session      string `json:"session_id"`
	ParentThread string `json:"parent_thread_id"`
	ForkedFrom   string `json:"forked_from_id"`
	Cwd          string `json:"cwd"`
	Git          struct {
		URL string `json:"repository_url"`
	} `json:"git"`
	// Source is a name such as "cli", or an object such as {"subagent": …}.
	Source       any     `json:"source"`
	ThreadSource string  `json:"thread_source"`
	OwnFrom      float64 `json:"subagent_history_start_ordinal"`
}

func (m *codexMeta) isSubagent() bool {
	source, _ := m.Source.(map[string]any)
	return source["subagent"] != nil || source["internal"] != nil
}

func (m *codexMeta) author() capture.Author {
	if m.Source == "exec" || m.Source == "mcp" || m.ThreadSource == "automation" {
		return capture.ByProgram
	}
	return ""
}

// codexItem is the payload of an event_msg, a response_item or a turn_context. Members of
// one name differ in type among their many kinds.
type codexItem struct {
	Type    string         `json:"type"`
	Role    string         `json:"role"`
	Phase   string         `json:"phase"`
	TurnID  string         `json:"turn_id"`
	Cwd     jsontext.Value `json:"cwd"`
	Content jsontext.Value `json:"content"`
	Message jsontext.Value `json:"message"`
	Last    jsontext.Value `json:"last_agent_message"`
	Item    *codexItem     `json:"item"`
	// Provenance is on the items of versions that mark every prompt with an event.
	Provenance jsontext.Value `json:"internal_chat_message_metadata_passthrough"`

	CallID    string         `json:"call_id"`
	Name      string         `json:"name"`
	Namespace string         `json:"namespace"`
	Arguments jsontext.Value `json:"arguments"`
	Input     jsontext.Value `json:"input"`
	Action    jsontext.Value `json:"action"`
	Output    jsontext.Value `json:"output"`
}

type codexSession struct {
	meta codexMeta
	// inherited means that the turn is a copy of one in the thread that this was forked from.
	inherited bool
	// working means that a turn has started and not ended, and marksPrompts that an event has told of a prompt.
	working, marksPrompts bool
	// promptID is that of the last prompt.
	promptID string
	// unmarked is a message with the user's role, which injected context has too.
	unmarked, closing waiting
	// calls holds those that have no output yet, and running the commands that have not exited, by their process.
	calls, running map[string]*codexCall
}

func (s *codexSession) end() []Turn {
	if s.working {
		return nil
	}
	return s.closing.release()
}

func (s *codexSession) add(line []byte, number int) ([]Turn, error) {
	var l codexLine
	if err := decode(line, &l); err != nil {
		return nil, err
	}
	switch {
	case l.Type == "":
		return nil, errors.New("it has no type, as each line of Codex's does")
	case l.Type == "session_meta" && s.meta.Thread == "":
		return nil, decode(l.Payload, &s.meta)
	case l.Type != "event_msg" && l.Type != "response_item" && l.Type != "turn_context", l.Ordinal < s.meta.OwnFrom:
		return nil, nil
	case s.meta.Thread == "":
		return nil, errors.New("no session_meta with an id comes before it")
	}
	var item codexItem
	if err := decode(l.Payload, &item); err != nil {
		return nil, err
	}
	at, err := timeOf(l.Timestamp)
	if err != nil {
		return nil, err
	}
	if l.Type == "turn_context" {
		s.meta.Cwd = cmp.Or(textOf(item.Cwd), s.meta.Cwd)
	}
	if item.Type == "task_started" || item.Type == "turn_started" {
		// Both ids are UUIDs that sort by time.
		s.working, s.inherited = true, s.meta.ForkedFrom != "" && len(item.TurnID) == len(s.meta.Thread) && item.TurnID < s.meta.Thread
	}
	if s.inherited {
		return nil, nil
	}
	t := Turn{Dir: s.meta.Cwd, Origin: s.meta.Git.URL, Subagent: s.meta.isSubagent(), Line: number}
	t.Session, t.Agent, t.Time = cmp.Or(s.meta.Session, s.meta.ParentThread, s.meta.Thread), "codex", at
	switch {
	case strings.HasSuffix(item.Type, "_call") && l.Type == "response_item":
		s.closing.release()
		s.begin(&item)
		return s.unmarked.release(), nil
	case strings.HasSuffix(item.Type, "_call_output"):
		return s.finish(t, &item), nil
	case t.Subagent: // Its task and its report are in its parent's calls.
		return nil, nil
	}
	return s.addMessage(t, &item), nil
}

func (s *codexSession) addMessage(t Turn, item *codexItem) []Turn {
	if item.Type == "item_completed" && item.Item != nil {
		item = item.Item
	}
	text := cmp.Or(textOf(item.Message), textOf(item.Content), textOf(item.Last))
	switch {
	case item.Type == "user_message" || item.Type == "UserMessage":
		s.marksPrompts = true
		s.unmarked.release()
		return append(s.closing.release(), s.prompt(t, text))
	case item.Role == "user" && !s.marksPrompts && item.Provenance == nil && !strings.HasPrefix(text, "<") && !strings.HasPrefix(text, "# AGENTS.md"):
		s.unmarked.hold(s.prompt(t, text))
		return s.closing.release()
	case item.Role == "assistant" || item.Type == "AgentMessage" || item.Type == "agent_message" && item.Message != nil:
		if item.Phase != "commentary" {
			s.holdClosing(t, text)
		}
		return s.unmarked.release()
	case item.Type == "task_complete" || item.Type == "turn_complete":
		s.working = false
		s.holdClosing(t, text)
		return append(s.unmarked.release(), s.closing.release()...)
	case item.Type == "turn_aborted":
		s.working = false
		s.closing.release()
	}
	return nil
}

func (s *codexSession) prompt(t Turn, text string) Turn {
	// The editor's extension puts its open tabs and its selection first.
	if _, request, ok := strings.Cut(text, "## My request for Codex:"); ok {
		text = request
	}
	t.Kind, t.Text, t.Author = capture.Prompt, strings.TrimSpace(text), s.meta.author()
	t = named(t, s.meta.Thread, t.Time.UTC().String(), t.Text)
	s.promptID = t.ID
	return t
}

// holdClosing gives the same id to each of the lines that tell of one message.
func (s *codexSession) holdClosing(t Turn, text string) {
	t.Kind, t.Text = capture.ClosingMessage, strings.TrimSpace(text)
	if t.Text != "" {
		s.closing.hold(named(t, s.meta.Thread, s.promptID, t.Text))
	}
}
