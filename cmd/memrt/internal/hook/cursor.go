package hook

import (
	"bytes"
	"cmp"
	"encoding/json"
	"os"

	"github.com/memrt/memrt/internal/unixpath"
	"github.com/memrt/memrt/runtime/capture"
)

// cursor follows Cursor's documented payloads, by which it takes no context with a prompt.
var cursor = adapter{
	name:      "cursor",
	read:      readCursor,
	listening: []string{"sessionStart"},
	answer:    func(_, context string) any { return map[string]string{"additional_context": context} },
}

// readCursor knows every event again, since Cursor may give one to several hooks.
func readCursor(in *input, o *capture.Observation) (same string, known bool) {
	o.Session = cmp.Or(in.text("conversation_id"), o.Session)
	switch in.event {
	case "sessionStart":
		started(o, "startup")
	case "beforeSubmitPrompt":
		o.Kind, o.Text = capture.Prompt, in.text("prompt")
	case "postToolUse", "postToolUseFailure":
		o.Kind, o.Tool, o.Failed = capture.ToolCall, in.text("tool_name"), in.event == "postToolUseFailure"
		o.Input, o.Output, o.Text = unquoted(in.fields["tool_input"]), unquoted(in.fields["tool_output"]), in.text("error_message")
		var printed string
		if o.Tool == "Shell" && json.Unmarshal(o.Output, &printed) == nil {
			o.Output = commandOutput(printed, nil)
		}
	case "preCompact":
		o.Kind, o.Text = capture.Compaction, in.text("trigger")
	case "afterAgentResponse":
		o.Kind, o.Text = capture.ClosingMessage, in.text("text")
	case "stop", "subagentStop":
		// These stand for Claude Code's hooks, but what was said comes with other events.
	case "sessionEnd":
		o.Kind, o.Text = capture.SessionEnd, in.text("reason")
	default:
		return "", false
	}
	return string(encode([]any{in.text("generation_id"), in.text("tool_use_id"), o.Text, o.Input, o.Output})), true
}

// workspace returns the first folder of Cursor's workspace, or "" for another host.
// Cursor runs a user's hooks elsewhere, and gives a directory only with a tool call.
func (in *input) workspace() string {
	var roots []string
	if json.Unmarshal(in.fields["workspace_roots"], &roots) != nil || len(roots) == 0 {
		return ""
	}
	return roots[0]
}

// cursorHasOwnHook reports whether 'memrt connect cursor' has run. The hooks that
// Cursor borrows from Claude Code then leave its events to that one.
func cursorHasOwnHook() bool {
	settings, _ := os.ReadFile(unixpath.Join(os.Getenv("HOME"), ".cursor", "hooks.json"))
	return bytes.Contains(settings, []byte(" hook --host cursor"))
}
