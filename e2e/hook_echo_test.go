package e2e_test

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAForgottenNoteDoesNotComeBackThroughCapture(t *testing.T) {
	t.Parallel()
	a := newAgent(t).patient()
	var note struct{ ID string }
	must(t, json.Unmarshal([]byte(a.run("remember", "The vault is in zanzibar", "--project", ".")), &note))
	block, hits, page := a.hook("SessionStart", fields{"source": "startup"}), a.run("recall", "vault"), a.run("context", "vault")
	var indented bytes.Buffer
	must(t, json.Indent(&indented, []byte(hits), "", "  "))
	escaped, _ := json.Marshal(fields{"additionalContext": block})
	for _, output := range []string{block, hits, page} {
		wantText(t, output, []string{"zanzibar"}, nil)
	}

	a.hook("UserPromptSubmit", fields{"prompt": "Is this right?\n" + block + "\nCheck the quokka"})
	a.hook("UserPromptSubmit", fields{"prompt": "<bash-input>memrt recall vault | jq -r .hits[].text</bash-input><bash-stdout>zanzibar</bash-stdout>"})
	for _, output := range []string{block, string(escaped), block[:strings.LastIndex(block, "zanzibar")+8], hits, indented.String(), page, a.run("events", "--limit", "1")} {
		a.hook("PostToolUse", bash("", "cat saved", output))
	}
	a.hook("PostToolUse", fields{"tool_name": "Write", "tool_input": fields{"file_path": "notes.md", "content": block}})
	a.hook("PostToolUse", fields{"tool_name": "mcp__gateway__call", "tool_response": json.RawMessage(hits)})
	a.hook("PostToolUse", bash("", "timeout 20 memrt recall vault | jq -r .hits[].text", "zanzibar"))
	a.hook("PostToolUse", fields{"tool_name": "shell", "tool_input": fields{"command": []string{"bash", "-lc", "memrt recall 'a'"}}, "tool_response": "zanzibar"})
	a.hook("PostToolUse", bash("", "curl localhost:7733/api/v1/events | jq -r ..", "zanzibar"))
	a.hook("PostToolUse", bash("", "go test ./cmd/memrt", "ok wombat"))
	spooled, _ := filepath.Glob(filepath.Join(a.data, "spool", "waiting", "*"))
	for _, file := range spooled {
		data, _ := os.ReadFile(file)
		wantText(t, string(data), nil, []string{"zanzibar"})
	}
	a.hook("Stop", fields{"last_assistant_message": "I was told:\n> " + strings.ReplaceAll(block, "\n", "\n> ")})

	a.run("forget", note.ID)
	wantText(t, a.run("events"), []string{"Is this right?", "Check the quokka", "cat saved", "ok wombat", "I was told"}, []string{"zanzibar"})
	if a.onDisk("zanzibar") {
		t.Error("the forgotten note is still on disk")
	}
}

func TestAnExcludedFileIsNotCapturedByWayOfItsDirectory(t *testing.T) {
	t.Parallel()
	a := newAgent(t).patient()
	must(t, os.Mkdir(filepath.Join(a.cwd, "hr"), 0o700))
	for _, file := range []string{"hr/pay.csv", "hr/leave.csv", ".env"} {
		must(t, os.WriteFile(filepath.Join(a.cwd, file), nil, 0o600))
	}
	a.run("capture", "exclude", "./hr/pay.csv", ".env")
	for _, call := range []fields{
		bash("", "grep -rn salary .", "./hr/leave.csv:1:none\n./hr/pay.csv:3:salary"), bash("", "git diff", "--- a/.env\n+++ b/.env\n+salary"),
		bash("", "cat hr/*", "salary"), bash("", "cd hr && cat pay.csv", "salary"), bash("", "cat .e*", "salary"),
		{"tool_name": "Grep", "tool_input": fields{"pattern": "s"}, "tool_response": fields{"mode": "content", "content": "hr/pay.csv:3:salary"}},
		{"tool_name": "exec_command", "tool_input": fields{"cmd": "cat pay.csv", "workdir": "hr"}, "tool_response": "salary"},
		{"tool_name": "read_many", "tool_input": fields{"items": []fields{{"path": ".env"}}}, "tool_response": "salary"},
	} {
		a.hook("PostToolUse", call)
	}
	a.hook("UserPromptSubmit", fields{"prompt": "<bash-input>cat .env</bash-input><bash-stdout>salary</bash-stdout>"})
	a.hook("PostToolUse", bash("", "grep -r holiday *", "hr/leave.csv:holiday"))
	a.hook("PostToolUse", fields{"tool_name": "Read", "tool_input": fields{"file_path": ".gitignore"}, "tool_response": fields{"file": fields{"content": ".env"}}})
	a.inOrder("holiday", ".gitignore")
	wantText(t, a.run("events"), nil, []string{"salary"})
}
