package e2e_test

import (
	"bytes"
	"encoding/json"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/memrt/memrt/runtime/capture"
)

type fields = map[string]any

// agent is a session of Claude Code in a repository, which calls the real hook.
type agent struct {
	t                  *testing.T
	data, cwd, session string
	env, flags         []string
}

func newAgent(t *testing.T) agent {
	return agent{t: t, data: filepath.Join(t.TempDir(), "data"), cwd: newRepository(t), session: "first"}
}

// newRepository makes one whose base name every other has too.
func newRepository(t *testing.T) string {
	dir := filepath.Join(t.TempDir(), "api")
	must(t, os.MkdirAll(filepath.Join(dir, ".git"), 0o700))
	return dir
}

func (a agent) command(args ...string) *exec.Cmd {
	cmd := command(a.t, args...)
	cmd.Dir, cmd.Env = a.cwd, append(append(cmd.Environ(), "MEMRT_DATA="+a.data), a.env...)
	return cmd
}

// run returns what a command that must succeed prints.
func (a agent) run(args ...string) string {
	a.t.Helper()
	var stderr bytes.Buffer
	cmd := a.command(args...)
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	if err != nil {
		a.t.Fatalf("memrt %q: %v\n%s%s", args, err, stdout, &stderr)
	}
	return string(stdout)
}

func (a agent) encode(name string, more fields) string {
	event := fields{"hook_event_name": name, "session_id": a.session, "cwd": a.cwd, "transcript_path": "/transcript.jsonl"}
	maps.Copy(event, more)
	encoded, _ := json.Marshal(event)
	return string(encoded)
}

// feed runs the hook, which must succeed and print nothing but context. It returns that.
func (a agent) feed(stdin string) string {
	a.t.Helper()
	cmd := a.command(append([]string{"hook"}, a.flags...)...)
	cmd.Stdin = strings.NewReader(stdin)
	printed, err := cmd.CombinedOutput()
	var answer struct {
		HookSpecificOutput struct{ HookEventName, AdditionalContext string }
	}
	if err != nil || len(printed) > 0 && (json.Unmarshal(printed, &answer) != nil || !strings.Contains(stdin, `"`+answer.HookSpecificOutput.HookEventName+`"`)) {
		a.t.Errorf("the hook ended with %v, and printed %q", err, printed)
	}
	return answer.HookSpecificOutput.AdditionalContext
}

// patient returns the agent with hooks that a busy machine cannot time out.
func (a agent) patient() agent {
	a.flags = []string{"--wait", "1m"}
	return a
}

func (a agent) hook(name string, more fields) string {
	a.t.Helper()
	return a.feed(a.encode(name, more))
}

func bash(id, command, stdout string) fields {
	return fields{"tool_name": "Bash", "tool_use_id": id, "tool_input": fields{"command": command}, "tool_response": fields{"stdout": stdout, "stderr": ""}}
}

func (a agent) say(word string) {
	a.t.Helper()
	a.hook("PostToolUse", bash(word, "make "+word, "done"))
}

// calls returns the tool calls in the log, a line each.
func (a agent) calls() string { return a.run("events", "--type", "agent.tool.observed") }

func (a agent) hooks() (status capture.HookStatus) {
	a.t.Helper()
	must(a.t, json.Unmarshal([]byte(a.run("status", "--wait", "0")), &struct{ Hooks *capture.HookStatus }{&status}))
	return status
}

func (a agent) spooled() int {
	files, _ := filepath.Glob(filepath.Join(a.data, "spool", "waiting", "*"))
	bound, _ := filepath.Glob(filepath.Join(a.data, "outbox", "*", "waiting", "*"))
	return len(files) + len(bound)
}

// onDisk reports whether any name or file in the data directory holds a text.
func (a agent) onDisk(text string) bool { return holds(a.t, a.data, text) }

func waitUntil(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("waited a minute for %s", what)
		}
	}
}

// inOrder fails unless the log has one call for each word, in this order.
func (a agent) inOrder(words ...string) {
	a.t.Helper()
	calls := a.calls()
	lines := strings.Split(calls, "\n")
	for i, word := range append(words, "") {
		if len(lines) != len(words)+1 || !strings.Contains(lines[i], word) {
			a.t.Fatalf("want calls for %q, and got\n%s", words, calls)
		}
	}
}
