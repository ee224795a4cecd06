// Package author tells what a person typed from what a host put into a prompt.
// Hosts send notifications, peers' messages and commands' output by the same route
// as the user's words, and often say so only in the text.
//
// The forms are those of Claude Code 2.1.358 and of Codex. The package does no
// I/O, and imports nothing from memrt but runtime/capture.
package author

import (
	"cmp"
	"strings"

	"github.com/memrt/memrt/runtime/capture"
)

// Parts is a prompt by who wrote it. Either text may be empty.
type Parts struct {
	// Request is what the session was asked to do.
	Request string
	// Relayed is what the host passed on from others, or wrote itself.
	Relayed string
	// RequestBy is the user or a program, and RelayedBy an agent or a tool.
	RequestBy, RelayedBy capture.Author
}

// Split divides a prompt. stated is the host's word for who sent it, if it gave one.
func Split(prompt string, stated capture.Author) Parts {
	prompt = strings.TrimSpace(prompt)
	if stated == capture.ByAgent || stated == capture.ByTool {
		return Parts{Relayed: prompt, RelayedBy: stated}
	}
	p := Parts{RequestBy: cmp.Or(stated, capture.ByUser), RelayedBy: capture.ByTool}
	var request, relayed strings.Builder
	for rest := prompt; rest != ""; {
		e := nextEnvelope(rest)
		request.WriteString(rest[:e.start])
		// A host writes on after a message, in words that have no mark.
		if e.kind == message && stated != capture.ByUser && strings.TrimSpace(request.String()) == "" {
			return Parts{Relayed: prompt, RelayedBy: capture.ByAgent}
		}
		switch e.kind {
		case message:
			p.RelayedBy = capture.ByAgent
			fallthrough
		case attachment:
			relayed.WriteString(rest[e.start:e.end] + "\n")
		case typed:
			request.WriteString(e.body + " ")
		}
		rest = rest[e.end:]
	}
	p.Request, p.Relayed = strings.TrimSpace(request.String()), strings.TrimSpace(relayed.String())
	if stated != capture.ByUser && (hasHostHeading(p.Request) || isOneEnvelope(p.Request)) {
		return Parts{Relayed: prompt, RelayedBy: capture.ByAgent}
	}
	return p
}

// hasHostHeading reports whether a prompt begins with a host's own words.
func hasHostHeading(prompt string) bool {
	line, _, _ := strings.Cut(prompt, "\n")
	line = strings.TrimSpace(line)
	if strings.HasPrefix(line, "[") && strings.Contains(line, "NOT USER INPUT") {
		return true
	}
	for _, start := range []string{
		"[SYSTEM NOTIFICATION", "[SCHEDULED TASK", "[Request interrupted", "[A message arrived",
		"Another Claude session sent a message", "A peer session sent a message", "The coordinator sent a message",
		"A message arrived in the bound", "Activity was observed in the bound", "Activity in the bound", "Your background observer (",
		"Stop hook feedback:", "SubagentStop hook feedback:", "TeammateIdle hook feedback:", "TaskCompleted hook feedback:",
		"# Autonomous loop", "<<autonomous-loop", "Continue from where you left off.",
		"I hit my usage limit while you were working", "My computer went to sleep while you were working",
		"This session is being continued from", "Caveat: The messages below", "Base directory for this skill:",
		"# AGENTS.md instructions", "Message Type: MESSAGE", "Message Type: NEW_TASK",
	} {
		if strings.HasPrefix(line, start) {
			return true
		}
	}
	return strings.HasSuffix(line, " plugin sent a message:") || strings.HasSuffix(line, " plugin sent a message while you were working:") ||
		strings.HasPrefix(line, "A message arrived from ") && strings.HasSuffix(line, ":")
}

// isOneEnvelope reports whether a prompt is one element that is named as hosts name
// theirs, with a hyphen or an underscore. They add such kinds all the time.
func isOneEnvelope(prompt string) bool {
	name := tagName(prompt)
	isUsers := strings.HasPrefix(name, "user") || name == "pasted_content"
	return strings.ContainsAny(name, "-_") && !isUsers && strings.HasSuffix(prompt, "</"+name+">")
}
