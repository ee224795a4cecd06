package hook

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/memrt/memrt/internal/unixpath"
	"github.com/memrt/memrt/runtime/capture"
)

// An adapter knows the events of one host.
type adapter struct {
	name string
	// fields are all that the host's events have, so that a new one is noticed. They
	// are empty if the host publishes no full list.
	fields string
	// read fills in an observation, and reports whether it knows the event. same is
	// what a repeat of the event would have too and no other event, or is empty.
	read func(in *input, o *capture.Observation) (same string, known bool)
	// listening are the events that the host takes context in answer to.
	listening []string
	answer    func(event, context string) any
}

// adapterNamed returns nil for a name that is no host's.
func adapterNamed(name string) *adapter {
	for _, a := range []*adapter{&claudeCode, &codex, &gemini, &cursor} {
		if a.name == name {
			return a
		}
	}
	return nil
}

// sender returns the host that an event comes from. Cursor runs other hosts' hooks,
// so its marks outrank the command line.
func (in *input) sender(named string) *adapter {
	switch {
	case in.has("cursor_version") || in.has("conversation_id"):
		return &cursor
	case named != "":
		return adapterNamed(named)
	case in.has("turn_id") || string(in.fields["transcript_path"]) == "null" || strings.HasPrefix(unixpath.Base(in.text("transcript_path")), "rollout-"):
		return &codex
	case slices.Contains([]string{"BeforeAgent", "AfterTool", "AfterAgent", "PreCompress"}, in.event),
		in.has("timestamp") && strings.HasPrefix(in.event, "Session"):
		return &gemini
	}
	return &claudeCode
}

// answerInEnvelope is the form of Claude Code, which Codex and Gemini CLI share.
func answerInEnvelope(event, context string) any {
	return map[string]any{"hookSpecificOutput": map[string]string{"hookEventName": event, "additionalContext": context}}
}

// started reads the cause of a session's start.
func started(o *capture.Observation, source string) {
	o.Kind, o.Text = capture.SessionStart, source
	if source == "compact" || source == "clear" {
		o.Kind = capture.Compaction
	}
}

// commandOutput is the output of a shell command. Its exit code is nil if the host
// has not told it, which is not the same as success.
func commandOutput(printed string, exitCode *int) json.RawMessage {
	return encode(map[string]any{"stdout": printed, "exit_code": exitCode})
}

// encode leaves < and > as they are, so that tags such as <private> stay in sight.
func encode(value any) json.RawMessage {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // It is made of strings, numbers and valid JSON.
	return json.RawMessage(strings.TrimSpace(text.String()))
}

// unquoted returns the JSON object or array that a string holds, and any other value as it is.
func unquoted(value json.RawMessage) json.RawMessage {
	var text string
	if json.Unmarshal(value, &text) == nil && strings.IndexAny(text, "{[") == 0 && json.Valid([]byte(text)) {
		return json.RawMessage(text)
	}
	return value
}
