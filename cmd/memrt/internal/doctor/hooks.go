package doctor

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/memrt/memrt/cmd/memrt/internal/hosts"
	"github.com/memrt/memrt/internal/spool"
	"github.com/memrt/memrt/runtime/capture"
)

type fields = map[string]any

// madeUpSessions returns events as a host sends them: a session with a failure that
// names a word, and then the event on which the next session should be told of it.
func madeUpSessions(host, dir, word string) []fields {
	call, failure := fields{"command": "make migrate"}, "the migration failed on the table "+word
	report, prompt := "The migration failed because the table "+word+" is locked.", "Why has the migration failed on the locked table?"
	events := map[string][]fields{
		"claude-code": {
			{"hook_event_name": "PostToolUseFailure", "tool_use_id": "1", "tool_name": "Bash", "tool_input": call, "error": failure},
			{"hook_event_name": "Stop", "last_assistant_message": report},
			{"hook_event_name": "UserPromptSubmit", "prompt": prompt},
		},
		"codex": {
			{"hook_event_name": "PostToolUse", "turn_id": "1", "tool_use_id": "1", "tool_name": "Bash", "tool_input": call, "tool_response": failure},
			{"hook_event_name": "Stop", "turn_id": "1", "last_assistant_message": report},
			{"hook_event_name": "UserPromptSubmit", "turn_id": "2", "prompt": prompt},
		},
		"gemini": {
			{"hook_event_name": "AfterTool", "tool_name": "run_shell_command", "tool_input": call,
				"tool_response": fields{"llmContent": "Output: " + failure + "\nExit Code: 2"}},
			{"hook_event_name": "AfterAgent", "prompt_response": report},
			{"hook_event_name": "BeforeAgent", "prompt": prompt},
		},
		"cursor": {
			{"hook_event_name": "postToolUseFailure", "tool_use_id": "1", "tool_name": "Shell", "tool_input": call, "error_message": failure},
			{"hook_event_name": "afterAgentResponse", "text": report},
			{"hook_event_name": "sessionStart"},
		},
	}[host]
	for i, session := range []string{"first", "first", "second"} {
		if host == "cursor" {
			events[i]["conversation_id"], events[i]["workspace_roots"] = session, []string{dir}
		} else {
			events[i]["session_id"], events[i]["cwd"] = session, dir
		}
	}
	return events
}

// RoundTrip has a host's installed hooks capture a failure, and deliver it to another
// session. If it is not delivered, troubles words what the hooks have reported.
func RoundTrip(ctx context.Context, host string, hooks map[string]string, troubles func(*capture.HookStatus) []string) error {
	data, err := os.MkdirTemp("", "memrt-doctor-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(data)
	word := "probe" + strings.ToLower(rand.Text()[:8])
	var answer []byte
	for _, event := range madeUpSessions(host, data, word) {
		if answer, err = runInstalledHook(ctx, hooks, event, data); err != nil {
			return err
		}
	}
	var reply struct {
		HookSpecificOutput struct{ AdditionalContext string }
		ForCursor          string `json:"additional_context"`
	}
	if json.Unmarshal(answer, &reply) == nil && strings.Contains(reply.HookSpecificOutput.AdditionalContext+reply.ForCursor, word) {
		return nil
	}
	return errors.New(strings.Join(append([]string{"what one session captured was not delivered to the next"},
		troubles(spool.In(data).Status())...), "; "))
}

// runInstalledHook adds a --data of its own to the command, which outranks any before it.
func runInstalledHook(ctx context.Context, hooks map[string]string, event fields, data string) ([]byte, error) {
	name := fmt.Sprint(event["hook_event_name"])
	if hooks[name] == "" {
		return nil, fmt.Errorf("there is no hook for %s", name)
	}
	input, err := json.Marshal(event)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	cmd, stderr := probeCommand(ctx, os.Environ(), "/bin/sh", "-c", hooks[name]+" "+hosts.Quote("--data", data, "--wait", (checkTimeout/2).String()))
	cmd.Stdin = bytes.NewReader(input)
	answer, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("the hook for %s ended with %w (%.200s): run 'memrt connect' again", name, err, strings.TrimSpace(stderr.String()))
	}
	return answer, nil
}
