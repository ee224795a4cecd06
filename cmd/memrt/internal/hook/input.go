package hook

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/memrt/memrt/cmd/memrt/internal/repository"
	"github.com/memrt/memrt/internal/usertext"
	"github.com/memrt/memrt/runtime/capture"
)

const (
	maxInputBytes = 32 << 20
	// maxFieldFaults bounds what one event's fields cost.
	maxFieldFaults = 4

	sessionStart     = "SessionStart"
	userPromptSubmit = "UserPromptSubmit"
)

// knownFields are those of these events in Claude Code's SDK, version 0.3.358.
const knownFields = ` hook_event_name session_id transcript_path cwd prompt_id permission_mode agent_id agent_type effort
 model context_window source session_title seconds_since_last_response context_tokens prompt_cache_likely_expired
 estimated_cache_write_usd prompt attachments tool_name tool_input tool_response tool_use_id duration_ms mcp_server
 error is_interrupt trigger custom_instructions stop_hook_active last_assistant_message background_tasks session_crons
 reason `

// input is one event of Claude Code.
type input struct {
	event, cwd string
	fields     map[string]json.RawMessage
	mistyped   []string
}

// readInput returns the kind of fault if stdin is no event.
func readInput(stdin io.Reader) (in input, fault string) {
	data, err := io.ReadAll(io.LimitReader(usertext.NewReader(stdin), maxInputBytes+1))
	if len(data) > maxInputBytes {
		_, _ = io.Copy(io.Discard, stdin) // A host may take a broken pipe for a failure.
		return in, faultTooLarge
	}
	if len(bytes.TrimSpace(data)) == 0 {
		return in, faultEmpty
	}
	if err != nil || json.Unmarshal(data, &in.fields) != nil {
		return in, faultMalformed
	}
	in.event = in.text("hook_event_name")
	if in.event == "" {
		return in, faultMalformed
	}
	in.cwd, _ = filepath.Abs(in.text("cwd"))
	return in, ""
}

func (in *input) text(name string) (text string) {
	if raw, ok := in.fields[name]; ok && json.Unmarshal(raw, &text) != nil {
		in.mistyped = append(in.mistyped, name)
	}
	return text
}

func (in *input) faults() (faults []capture.Fault) {
	for _, name := range in.mistyped {
		faults = append(faults, capture.Fault{Kind: faultType, Detail: name})
	}
	known := strings.Fields(knownFields)
	for _, name := range slices.Sorted(maps.Keys(in.fields)) {
		if !slices.Contains(known, name) {
			faults = append(faults, capture.Fault{Kind: faultField, Detail: name})
		}
	}
	return faults[:min(len(faults), maxFieldFaults)]
}

// observation reports whether the event is one that memrt captures.
func (in *input) observation() (o capture.Observation, place repository.Repository, known bool) {
	o = capture.Observation{Session: in.text("session_id"), Agent: "claude-code", Time: time.Now().UTC()}
	// same is what a repeat of the event would have too, and no other event.
	var same string
	switch in.event {
	case sessionStart:
		o.Kind, o.Text = capture.SessionStart, in.text("source")
		if o.Text == "compact" || o.Text == "clear" {
			o.Kind = capture.Compaction
		}
	case userPromptSubmit:
		o.Kind, o.Text = capture.Prompt, in.text("prompt")
		o.Author = in.author()
	case "PostToolUse", "PostToolUseFailure":
		o.Kind, o.Tool, o.Failed = capture.ToolCall, in.text("tool_name"), in.event == "PostToolUseFailure"
		o.Input, o.Output, o.Text = in.fields["tool_input"], in.fields["tool_response"], in.text("error")
		same = in.text("tool_use_id")
	case "PreCompact":
		o.Kind, o.Text = capture.Compaction, in.text("trigger")
	case "Stop":
		o.Kind, o.Text = capture.ClosingMessage, in.text("last_assistant_message")
	case "SessionEnd":
		o.Kind, o.Text = capture.SessionEnd, in.text("reason")
	default:
		return o, place, false
	}
	place = repository.Holding(in.cwd)
	o.Root, o.Project = place.Root, Project(place)
	if same == "" {
		same = fmt.Sprint(rand.Uint64(), rand.Uint64())
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %q", o.Session, in.event, same))
	o.ID = fmt.Sprintf("hook-%x", sum[:12])
	return o, place, true
}

// author reads who the host says sent a prompt. It does not always say.
func (in *input) author() capture.Author {
	switch source := in.text("source"); {
	case in.text("agent_id") != "":
		// A subagent's prompts are its parent's words.
		return capture.ByAgent
	case source == "":
		return ""
	case source == "user":
		return capture.ByUser
	case source == "sdk":
		return capture.ByProgram
	default:
		// Notifications, peers, wake-ups, polled events, and whatever is added to them.
		return capture.ByAgent
	}
}

// Project returns the project of what an agent does in a repository.
func Project(place repository.Repository) string {
	return cmp.Or(os.Getenv("MEMRT_PROJECT"), place.Project())
}

// Answer writes context in the form that the host reads.
func (c *Call) Answer(stdout io.Writer, context string) error {
	encoder := json.NewEncoder(stdout)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(map[string]any{"hookSpecificOutput": map[string]string{"hookEventName": c.Event, "additionalContext": context}})
}
