package author

import "strings"

// kind says whose words are inside one of a host's tags.
type kind int

const (
	none kind = iota
	// message is a turn of its own, from an agent, a schedule or another service.
	message
	// attachment is a command's output, or context that comes with a prompt.
	attachment
	// typed is a part of a slash command, and label only repeats its name.
	typed
	label
)

// kindOf judges the opening tag that text begins with. A name that any document
// might use counts only with the host's attribute, or as the whole of a turn.
func kindOf(name, text string) kind {
	switch name {
	case "task-notification", "agent-message", "teammate-message", "cross-session-message", "non-user-message", "coordinator-relay",
		"coordinator-task", "remote-review", "slack-ping", "slack-tag-message", "webhook-payload", "scheduled-task",
		"subagent_notification", "codex_internal_context", "goal_context", "hook_prompt", "turn_aborted":
		return message
	case "system-reminder", "system_reminder", "system-note", "user-prompt-submit-hook", "ide_opened_file", "ide_selection", "new-diagnostics",
		"bash-input", "bash-stdout", "bash-stderr", "bash-exit-code", "local-command-stdout", "local-command-stderr", "local-command-caveat",
		"command-contents", "skill-format", "fetched-web-content", "mcp-resource", "persisted-output", "tool_use_error", "function_results",
		"environment_context", "user_instructions", "user_shell_command":
		return attachment
	case "command-name", "command-args":
		return typed
	case "command-message":
		return label
	case "channel", "event", "relay", "wake":
		attribute, _, _ := strings.Cut(text[1+len(name):min(len(text), 32)], `="`)
		if attribute == " source" || attribute == " kind" || attribute == " nonce" || attribute == " from" || attribute == " reason" {
			return message
		}
	}
	return none
}

// envelope is an element of a host's in a prompt.
type envelope struct {
	kind       kind
	start, end int
	body       string
}

// nextEnvelope returns the first in a text, or an empty one at the text's end.
func nextEnvelope(text string) envelope {
	for at := range len(text) {
		name := tagName(text[at:])
		if name == "" {
			continue
		}
		e, closing := envelope{kind: kindOf(name, text[at:]), start: at, end: len(text)}, "</"+name+">"
		if at == 0 && (name == "tick" || name == "wake" || name == "skill") && strings.HasSuffix(text, closing) {
			e.kind = message
		}
		if e.kind == none {
			continue
		}
		length := strings.Index(text[at:], closing)
		if e.kind == message {
			// Its sender may have written a closing tag, to pass the rest off as the user's.
			length = strings.LastIndex(text[at:], closing)
		}
		before := strings.TrimRight(text[:at], " \t")
		if length >= 0 {
			_, e.body, _ = strings.Cut(text[at:at+length], ">")
			e.end = at + length + len(closing)
			return e
		}
		// One that was cut short runs to the end. Inside a line, a person speaks of the tag.
		if (before == "" || strings.HasSuffix(before, "\n")) && e.kind <= attachment {
			return e
		}
	}
	return envelope{start: len(text), end: len(text)}
}

// tagName returns the name of the opening tag that text begins with, or "".
func tagName(text string) string {
	rest, ok := strings.CutPrefix(text, "<")
	if !ok {
		return ""
	}
	after := strings.TrimLeft(rest, "abcdefghijklmnopqrstuvwxyz-_")
	if after == "" || !strings.ContainsAny(after[:1], "> \n") {
		return ""
	}
	return rest[:len(rest)-len(after)]
}
