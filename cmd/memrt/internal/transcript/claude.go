package transcript

import (
	"cmp"
	"errors"
	"io"
	"iter"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/memrt/memrt/runtime/capture"
)

// ClaudeCode reads a session's file in ~/.claude/projects, or a subagent's.
func ClaudeCode(text io.Reader) iter.Seq2[Turn, error] {
	return readLines(text, &claudeSession{calls: map[string]claudeBlock{}})
}

// claudeRow is a line of the type user, assistant or attachment. The other types are bookkeeping.
type claudeRow struct {
	UUID      string `json:"uuid"`
	SessionID string `json:"sessionId"`
	Cwd       string `json:"cwd"`
	Timestamp string `json:"timestamp"`
	Message   struct {
		Content    jsontext.Value `json:"content"`
		Model      string         `json:"model"`
		StopReason string         `json:"stop_reason"`
	} `json:"message"`
	ToolUseResult jsontext.Value `json:"toolUseResult"`
	Attachment    jsontext.Value `json:"attachment"`
	ForkedFrom    jsontext.Value `json:"forkedFrom"`
	IsSidechain   bool           `json:"isSidechain"`
	IsAPIError    bool           `json:"isApiErrorMessage"`
	Entrypoint    string         `json:"entrypoint"`
	claudeSender
}

// claudeSender is what Claude Code notes of where a prompt came from.
type claudeSender struct {
	IsMeta           bool           `json:"isMeta"`
	IsCompactSummary bool           `json:"isCompactSummary"`
	IsTranscriptOnly bool           `json:"isVisibleInTranscriptOnly"`
	PromptSource     string         `json:"promptSource"`
	Origin           jsontext.Value `json:"origin"`
}

type claudeBlock struct {
	Type      string         `json:"type"`
	ID        string         `json:"id"`
	Name      string         `json:"name"`
	Input     jsontext.Value `json:"input"`
	ToolUseID string         `json:"tool_use_id"`
	Content   jsontext.Value `json:"content"`
	IsError   bool           `json:"is_error"`
}

type claudeSession struct {
	id, dir string
	// calls holds those that have no result yet.
	calls map[string]claudeBlock
	// closing is a message that ends its turn unless a call follows. command is one that
	// the user gave Claude Code or the shell, whose output comes on a line of its own.
	closing, command waiting
}

func (s *claudeSession) end() []Turn { return s.closing.release() }

func (s *claudeSession) add(line []byte, number int) ([]Turn, error) {
	var kind struct {
		Type string `json:"type"`
	}
	if err := decode(line, &kind); err != nil {
		return nil, err
	} else if kind.Type == "" {
		return nil, errors.New("it has no type, as each line of Claude Code's does")
	} else if kind.Type != "user" && kind.Type != "assistant" && kind.Type != "attachment" {
		return nil, nil
	}
	var row claudeRow
	if err := decode(line, &row); err != nil {
		return nil, err
	}
	s.id, s.dir = cmp.Or(row.SessionID, s.id), cmp.Or(row.Cwd, s.dir)
	if row.ForkedFrom.Kind() == '{' {
		return nil, nil // It is a copy of another session's line.
	}
	at, err := timeOf(row.Timestamp)
	if err != nil {
		return nil, err
	}
	t := Turn{Observation: capture.Observation{Session: s.id, Agent: "claude-code", Time: at}, Dir: s.dir, Subagent: row.IsSidechain, Line: number}
	if kind.Type == "attachment" {
		return s.addQueued(t, &row), nil
	}
	var blocks []claudeBlock
	if row.Message.Content.Kind() == '[' {
		err = decode(row.Message.Content, &blocks)
	} else if row.Message.Content.Kind() != '"' {
		err = errors.New("message.content is neither a text nor a list")
	}
	switch {
	case err != nil:
		return nil, err
	case kind.Type == "assistant":
		return s.addAnswer(t, &row, blocks), nil
	case slices.ContainsFunc(blocks, func(b claudeBlock) bool { return b.Type == "tool_result" }):
		return s.addResults(t, &row, blocks), nil
	default:
		return s.addPrompt(t, &row, textOf(row.Message.Content)), nil
	}
}

// name leaves the session out of an id, since a resumed session may begin with copies of the old one's lines.
func (r *claudeRow) name(t Turn, content string) Turn {
	return named(t, cmp.Or(r.UUID, t.Session), t.Time.UTC().String(), content)
}

func (s *claudeSession) addPrompt(t Turn, row *claudeRow, text string) []Turn {
	text = strings.TrimSpace(text)
	if row.IsSidechain || row.IsMeta || row.IsCompactSummary || row.IsTranscriptOnly || text == "" || strings.HasPrefix(text, "[Request interrupted") {
		return nil
	}
	t.Kind, t.Text, t.Author = capture.Prompt, text, row.author()
	t = row.name(t, text)
	turns, command := s.closing.release(), s.command.release()
	switch {
	case strings.HasPrefix(text, "<local-command-"):
		return turns // Such as /clear or /model, which no hook reports.
	case strings.HasPrefix(text, "<bash-stdout>") || strings.HasPrefix(text, "<bash-stderr>"):
		// Only with its command can an output be held against the exclusions.
		for i := range command {
			command[i].Text += "\n" + text
		}
		return append(turns, command...)
	case strings.HasPrefix(text, "<bash-input>") && !strings.Contains(text, "<bash-stdout>"), strings.HasPrefix(text, "<command-name>"):
		s.command.hold(t)
		return append(turns, command...)
	}
	return slices.Concat(turns, command, []Turn{t})
}

// author is empty where Claude Code does not say, and then the text decides, as it does for a hook.
func (r *claudeRow) author() capture.Author {
	var origin struct {
		Kind string `json:"kind"`
	}
	_ = decode(r.Origin, &origin) // It may be absent.
	switch {
	case origin.Kind == "human":
		return capture.ByUser
	case origin.Kind != "" || r.PromptSource == "system":
		return capture.ByAgent
	// The editors' extensions and the desktop app also send what a person types through the SDK.
	case strings.HasPrefix(r.Entrypoint, "sdk-"), r.PromptSource == "sdk" && r.Entrypoint == "":
		return capture.ByProgram
	}
	return ""
}

// addQueued takes a prompt that came while the agent was working.
func (s *claudeSession) addQueued(t Turn, row *claudeRow) []Turn {
	var queued struct {
		Type   string         `json:"type"`
		Prompt jsontext.Value `json:"prompt"`
		Mode   string         `json:"commandMode"`
		claudeSender
	}
	if decode(row.Attachment, &queued) != nil || queued.Type != "queued_command" {
		return nil
	}
	row.claudeSender = queued.claudeSender
	if queued.Mode != "" && queued.Mode != "prompt" {
		row.PromptSource = "system"
	}
	return s.addPrompt(t, row, textOf(queued.Prompt))
}

func (s *claudeSession) addAnswer(t Turn, row *claudeRow, blocks []claudeBlock) []Turn {
	turns, goesOn := s.command.release(), row.Message.StopReason == "tool_use"
	for _, block := range blocks {
		if block.Type == "tool_use" {
			s.calls[block.ID], goesOn = block, true
		}
	}
	t.Kind, t.Text = capture.ClosingMessage, textOf(row.Message.Content)
	switch {
	case row.IsSidechain: // Its report is the result of its parent's call.
	case goesOn:
		s.closing.release()
	case t.Text == "" || row.IsAPIError || row.Message.Model == "<synthetic>":
	default:
		s.closing.hold(row.name(t, t.Text))
		if row.Message.StopReason != "" {
			turns = append(turns, s.closing.release()...)
		}
	}
	return turns
}

func (s *claudeSession) addResults(t Turn, row *claudeRow, blocks []claudeBlock) (turns []Turn) {
	for _, result := range blocks {
		call, known := s.calls[result.ToolUseID]
		if !known {
			continue
		}
		delete(s.calls, call.ID)
		t := t
		t.Kind, t.Tool, t.Input, t.Failed = capture.ToolCall, call.Name, []byte(call.Input), result.IsError
		switch {
		case result.IsError:
			t.Text = textOf(result.Content)
		case row.ToolUseResult != nil && len(blocks) == 1:
			t.Output = []byte(row.ToolUseResult)
		default:
			t.Output = encode(textOf(result.Content))
		}
		turns = append(turns, row.name(t, call.ID))
	}
	return turns
}
