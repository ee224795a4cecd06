// Package capture defines what an agent's host reports, and cleans it of
// secrets before it touches a disk.
//
// A hook links it and must start in milliseconds, so it imports only the
// standard library, jsontext, internal/redact and internal/echo, and does no work at init.
package capture

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

// Kind says what happened.
type Kind string

// The moments of a session.
const (
	SessionStart Kind = "session_start"
	Prompt       Kind = "prompt"
	ToolCall     Kind = "tool_call"
	// Compaction means that the agent has lost its context, and with it what was
	// delivered. Report a cleared conversation as one too.
	Compaction     Kind = "compaction"
	ClosingMessage Kind = "closing_message"
	SessionEnd     Kind = "session_end"
)

// Author says who sent a prompt.
type Author string

// Only the user's prompts have the user's standing.
const (
	ByUser Author = "user"
	// ByProgram is a script that gives the session its task, with nobody at the keyboard.
	ByProgram Author = "program"
	// ByAgent is another agent, a schedule or the host itself, and ByTool a command's
	// output. Neither sets a session's goal.
	ByAgent Author = "agent"
	ByTool  Author = "tool"
)

const (
	// maxNameBytes bounds an id, a session, an agent and a tool.
	maxNameBytes = 256
	// maxPathBytes bounds a project and a root directory.
	maxPathBytes = 1024
	// maxSkew is how far ahead of the clock an observation's time may be.
	maxSkew = 24 * time.Hour
)

// Observation is one thing that happened in an agent's session, on any host.
type Observation struct {
	// ID is unique in the tenant. The same id again is a no-op.
	ID      string `json:"id"`
	Kind    Kind   `json:"kind" enum:"session_start,prompt,tool_call,compaction,closing_message,session_end"`
	Session string `json:"session"`
	Project string `json:"project"`
	Agent   string `json:"agent,omitempty"`
	// Time is when it happened. It defaults to when it is stored.
	Time time.Time `json:"time,omitzero"`
	// Root is the top of the working tree. Files in it are named relative to it,
	// so that the worktrees of a project agree.
	Root string `json:"root,omitempty"`
	// Text is the prompt, the closing message or a failed call's error. For the
	// other kinds it is the host's word for the cause, such as "resume".
	Text string `json:"text,omitempty"`
	// Author is who sent a prompt, if the host knows. Otherwise the text decides.
	Author Author `json:"author,omitempty" enum:"user,program,agent,tool"`

	// Tool, Input, Output and Failed belong to a tool call. Input and Output are any JSON.
	Tool   string          `json:"tool,omitempty"`
	Input  json.RawMessage `json:"input,omitempty"`
	Output json.RawMessage `json:"output,omitempty"`
	Failed bool            `json:"failed,omitempty"`

	// Redacted and Trimmed say what [Observation.Sanitise] has done.
	Redacted bool `json:"redacted,omitempty"`
	Trimmed  bool `json:"trimmed,omitempty"`
}

// Check says what would keep the observation from being stored.
func (o *Observation) Check() error {
	for _, f := range []struct {
		name, value string
		required    bool
		maxBytes    int
	}{
		{"id", o.ID, true, maxNameBytes},
		{"session", o.Session, true, maxNameBytes},
		{"project", o.Project, true, maxPathBytes},
		{"agent", o.Agent, false, maxNameBytes},
		{"root", o.Root, false, maxPathBytes},
		{"tool", o.Tool, o.Kind == ToolCall, maxNameBytes},
	} {
		switch {
		case f.required && strings.TrimSpace(f.value) == "":
			return fmt.Errorf("%s is missing", f.name)
		case len(f.value) > f.maxBytes:
			return fmt.Errorf("%s is %d bytes, past the limit of %d", f.name, len(f.value), f.maxBytes)
		case !utf8.ValidString(f.value) || strings.ContainsFunc(f.value, unicode.IsControl):
			return fmt.Errorf("%s must be UTF-8 with no control characters", f.name)
		}
	}
	switch o.Kind {
	case SessionStart, Prompt, ToolCall, Compaction, ClosingMessage, SessionEnd:
	default:
		return fmt.Errorf("kind is %.40q, but it must be session_start, prompt, tool_call, compaction, closing_message or session_end", o.Kind)
	}
	switch o.Author {
	case "", ByUser, ByProgram, ByAgent, ByTool:
	default:
		return fmt.Errorf("author is %.40q, but it must be user, program, agent or tool", o.Author)
	}
	if !o.Time.IsZero() && (o.Time.Year() < 2000 || time.Until(o.Time) > maxSkew) {
		return fmt.Errorf("time is %s, but it must be from the year 2000 to a day from now: check the sender's clock", o.Time.Format(time.RFC3339))
	}
	return nil
}
