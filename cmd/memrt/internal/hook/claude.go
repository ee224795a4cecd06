package hook

import (
	"encoding/json"
	"os"

	"github.com/memrt/memrt/runtime/capture"
)

// claudeCode follows the types in Claude Code's SDK, version 0.3.358.
var claudeCode = adapter{
	name: "claude-code",
	fields: `hook_event_name session_id transcript_path cwd prompt_id permission_mode agent_id agent_type effort
 model context_window source session_title seconds_since_last_response context_tokens prompt_cache_likely_expired
 estimated_cache_write_usd prompt attachments tool_name tool_input tool_response tool_use_id duration_ms mcp_server
 error is_interrupt trigger custom_instructions stop_hook_active last_assistant_message background_tasks session_crons
 reason`,
	read:      readClaudeCode,
	listening: []string{"SessionStart", "UserPromptSubmit"},
	answer:    answerInEnvelope,
}

func readClaudeCode(in *input, o *capture.Observation) (same string, known bool) {
	same, known = readCommonEvent(in, o)
	switch {
	case o.Kind == capture.Prompt && o.Author == "":
		o.Author = claudeAuthor(in.text("source"), o.Session)
	case o.Tool == "Bash":
		o.Output = withPersistedEnd(o.Output, in.rules)
	}
	return same, known
}

// readCommonEvent reads the events that Claude Code and Codex have alike.
func readCommonEvent(in *input, o *capture.Observation) (same string, known bool) {
	inSubagent := in.text("agent_id") != ""
	switch in.event {
	case "SessionStart":
		started(o, in.text("source"))
	case "UserPromptSubmit":
		o.Kind, o.Text = capture.Prompt, in.text("prompt")
		if inSubagent {
			o.Author = capture.ByAgent // Its prompts are its parent's words.
		}
	case "PostToolUse", "PostToolUseFailure":
		if tool := in.text("tool_name"); inSubagent && (tool == "TodoWrite" || tool == "update_plan") {
			break // Its plan is not the session's.
		}
		o.Kind, o.Tool, o.Failed = capture.ToolCall, in.text("tool_name"), in.event == "PostToolUseFailure"
		o.Input, o.Output, o.Text = in.fields["tool_input"], in.fields["tool_response"], in.text("error")
		same = in.text("tool_use_id")
	case "PreCompact":
		if !inSubagent {
			o.Kind, o.Text = capture.Compaction, in.text("trigger")
		}
	case "Stop":
		o.Kind, o.Text = capture.ClosingMessage, in.text("last_assistant_message")
	case "SubagentStop":
		// The report reaches the session as a tool's result or a notification, and is
		// captured there. This event also comes with the summary of a compaction.
	case "SessionEnd":
		o.Kind, o.Text = capture.SessionEnd, in.text("reason")
	default:
		return "", false
	}
	return same, true
}

// claudeAuthor reads who the host says sent a prompt. It does not always say.
func claudeAuthor(source, session string) capture.Author {
	// A hook inherits the variables of any session that started this one.
	isScript := os.Getenv("CLAUDE_CODE_ENTRYPOINT") == "sdk-cli" && os.Getenv("CLAUDE_CODE_SESSION_ID") == session
	switch {
	case source == "sdk", source == "" && isScript:
		return capture.ByProgram
	case source == "":
		return ""
	case source == "user":
		return capture.ByUser
	default:
		// Notifications, peers, wake-ups, polled events, and whatever is added to them.
		return capture.ByAgent
	}
}

// withPersistedEnd adds the end of a long output, of which the event has only the
// start. It takes far more than is kept, so that a secret there is seen whole.
func withPersistedEnd(output json.RawMessage, rules Rules) json.RawMessage {
	const endBytes = 128 << 10
	var saved struct{ PersistedOutputPath string }
	if json.Unmarshal(output, &saved) != nil || saved.PersistedOutputPath == "" {
		return output
	}
	end, whole := rules.lastLines(saved.PersistedOutputPath, endBytes)
	var members map[string]any
	if len(end) == 0 || json.Unmarshal(output, &members) != nil {
		return output
	}
	if start, _ := members["stdout"].(string); whole {
		members["stdout"] = string(end)
	} else {
		members["stdout"] = start + "\n[trimmed]\n" + string(end)
	}
	return encode(members)
}
