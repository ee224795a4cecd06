package transcript

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/memrt/memrt/runtime/capture"
)

// Claude Code 2.1.358 and Codex 0.177.4 wrote the files in testdata, each run from a script
// against a mock model. Some lines are left out, and long texts and paths are shortened.
func fixture(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// wantTurns compares each turn or fault with the start of its description.
func wantTurns(t *testing.T, read Reader, text string, want ...string) (turns []Turn) {
	t.Helper()
	var got []string
	for turn, err := range read(strings.NewReader(text)) {
		switch {
		case err != nil:
			got = append(got, err.Error())
		case turn.Kind == capture.ToolCall:
			got = append(got, fmt.Sprintf("%s failed=%t %s %s%s", turn.Tool, turn.Failed, turn.Input, turn.Text, turn.Output))
		default:
			got = append(got, fmt.Sprintf("%s: %s", cmp.Or(string(turn.Author), string(turn.Kind)), turn.Text))
		}
		turns = append(turns, turn)
	}
	if !slices.EqualFunc(got, want, strings.HasPrefix) {
		t.Fatalf("got\n%s", strings.Join(got, "\n"))
	}
	return turns
}

func TestARealSessionOfClaudeCode(t *testing.T) {
	turns := wantTurns(t, ClaudeCode, fixture(t, "claude-code.jsonl"),
		"program: Raise the limit", `Read failed=false {"file_path":"/src/shop/limit.go"} {"type":"text","file"`, "Edit failed=false",
		`Bash failed=true {"command":"echo migration broke; exit 3"} Exit code 3`, "Bash failed=false",
		"agent: <task-notification>", "closing_message: I raised the limit")
	if first := turns[0]; first.Session != "636f4614-6793-4924-9433-c94d9ccac5b2" || first.Dir != "/src/shop" || first.Time.Format("15:04:05.000") != "20:54:16.509" {
		t.Errorf("got %+v", first)
	}
}

func TestARealSessionOfCodex(t *testing.T) {
	turns := wantTurns(t, Codex, fixture(t, "codex.jsonl"),
		"program: Raise the limit", `exec_command failed=false {"cmd":"cat limit.go"} {"exit_code":0,"output":"package shop`,
		"exec_command failed=true", `apply_patch failed=false {"command":"*** Begin Patch`, "apply_patch failed=true", "update_plan failed=false",
		`exec_command failed=true {"cmd":"sleep 1; echo late; exit 4"`, "mcp__memrt__prime_recall", "closing_message: I raised the limit")
	if first := turns[0]; first.Session != "01a2cde1-d593-7f80-8e5c-c36c588421e1" || first.Dir != "/src/shop" || first.Time.Format("15:04:05.000") != "20:54:19.388" {
		t.Errorf("got %+v", first)
	}
}

func TestATranscriptKeepsItsIDsAsItGrows(t *testing.T) {
	for name, c := range map[string]struct {
		read    Reader
		firstID string
	}{"claude-code.jsonl": {ClaudeCode, "import-6ce6492e52a8c74a7a2911e3"}, "codex.jsonl": {Codex, "import-ac62b6f90eb475e453a45ea6"}} {
		ids := func(text string) (ids []string) {
			for turn, err := range c.read(strings.NewReader(text)) {
				if err == nil {
					ids = append(ids, turn.ID)
				}
			}
			return ids
		}
		text := fixture(t, name)
		whole := ids(text)
		for cut := 0; cut < len(text); cut += 97 {
			if part := ids(text[:cut]); len(part) > len(whole) || !slices.Equal(part, whole[:len(part)]) {
				t.Fatalf("%s cut at %d has %q", name, cut, part)
			}
		}
		if whole[0] != c.firstID {
			t.Errorf("%s: ids have changed, so old imports would be stored again: got %s", name, whole[0])
		}
	}
}

func TestOnlyWhatAPersonTypedToClaudeCodeMayBeTheUsers(t *testing.T) {
	row := func(kind, content, more string) string {
		return `{"type":"` + kind + `","sessionId":"s","cwd":"/src","timestamp":"2025-03-01T09:00:00Z","message":{"content":` + content + `}` + more + "}\n"
	}
	wantTurns(t, ClaudeCode, row("user", `"old version"`, "")+
		row("user", `[{"type":"image"},{"type":"text","text":"cut \ud83d"}]`, `,"origin":{"kind":"human"},"promptSource":"sdk"`)+
		row("user", `"in an editor"`, `,"promptSource":"sdk","entrypoint":"claude-vscode"`)+
		row("user", `"a skill's text"`, `,"isMeta":true`)+row("user", `"a summary"`, `,"isCompactSummary":true`)+
		row("user", `"a subagent's task"`, `,"isSidechain":true`)+row("assistant", `"its report"`, `,"isSidechain":true`)+
		row("user", `"a fork's copy"`, `,"forkedFrom":{"sessionId":"other"}`)+row("user", `"[Request interrupted by user]"`, "")+
		row("user", `"a peer's message"`, `,"origin":{"kind":"peer"}`)+
		row("attachment", "null", `,"attachment":{"type":"hook_additional_context","content":["a hook's output"]}`)+
		row("attachment", "null", `,"attachment":{"type":"queued_command","commandMode":"prompt","prompt":"typed meanwhile"}`)+
		row("user", `"<command-name>/clear</command-name>"`, "")+row("user", `"<local-command-stdout></local-command-stdout>"`, "")+
		row("user", `"<bash-input>cat .env</bash-input>"`, "")+row("user", `"<bash-stdout>A=1</bash-stdout>"`, "")+
		row("assistant", `[{"type":"text","text":"Let me look."}]`, "")+row("assistant", `[{"type":"tool_use","id":"c","name":"Read"}]`, "")+
		row("assistant", `"API Error"`, `,"isApiErrorMessage":true`)+"{broken\n"+`{"type":"user","message":{"content":"undated"}}`+"\n"+
		row("assistant", `[{"type":"text","text":"Done."}]`, "")+`{"type":"us`,
		"prompt: old version", "user: cut \ufffd", "prompt: in an editor", "agent: a peer's message", "prompt: typed meanwhile",
		"prompt: <bash-input>cat .env</bash-input>\n<bash-stdout>A=1", "line 20: the text is not valid JSON", `line 21: timestamp is ""`,
		"closing_message: Done.", "line 23: the file ends in the middle")
}

func TestOlderAndForkedSessionsOfCodex(t *testing.T) {
	line := func(kind, payload string) string {
		return `{"timestamp":"2025-10-01T09:00:00Z","type":"` + kind + `","payload":{` + payload + "}}\n"
	}
	said := func(role, text string) string {
		return line("response_item", `"type":"message","role":"`+role+`","content":[{"text":"`+text+`"}]`)
	}
	typed := func(text string) string {
		return said("user", text) + line("event_msg", `"type":"user_message","message":"`+text+`"`)
	}
	call := line("response_item", `"type":"function_call","name":"shell","call_id":"c","arguments":"{\"command\":[\"ls\"]}"`) +
		line("response_item", `"type":"function_call_output","call_id":"c","output":"{\"output\":\"no\",\"metadata\":{\"exit_code\":2}}"`)
	const failedCall = `shell failed=true {"command":["ls"]} {"exit_code":2,"output":"no"}`
	start := line("session_meta", `"id":"t5","cwd":"/src","source":"cli"`) + said("user", "# AGENTS.md instructions") + said("user", "<environment_context/>")

	wantTurns(t, Codex, start+typed(`# Context from my IDE setup:\n## My request for Codex:\nlist it`)+said("assistant", "Looking.")+call+
		said("user", "Warning: injected")+line("event_msg", `"type":"agent_message","message":"Empty."`)+said("assistant", "Empty."),
		"prompt: list it", failedCall, "closing_message: Empty.")
	wantTurns(t, Codex, start+said("user", "with no event")+said("assistant", "Fine."), "prompt: with no event", "closing_message: Fine.")
	wantTurns(t, Codex, line("session_meta", `"id":"t5","forked_from_id":"t1","cwd":"/src"`)+line("session_meta", `"id":"t1"`)+
		line("event_msg", `"type":"task_started","turn_id":"t2"`)+typed("the parent's")+line("event_msg", `"type":"task_started","turn_id":"t6"`)+typed("its own"),
		"prompt: its own")
	turns := wantTurns(t, Codex, line("session_meta", `"id":"t5","session_id":"t1","cwd":"/src","source":{"subagent":"review"}`)+typed("a task")+call+said("assistant", "Report."), failedCall)
	if turns[0].Session != "t1" {
		t.Errorf("a subagent's call is in the session %q", turns[0].Session)
	}
}

func TestChatGPTIsReadAlongItsCurrentBranch(t *testing.T) {
	node := func(id, parent, role, parts, more string) string {
		return fmt.Sprintf(`%q:{"parent":%q,"message":{"author":{"role":%q},"content":{"parts":[%s]}%s}}`, id, parent, role, parts, more)
	}
	mapping := strings.Join([]string{
		`"root":{"parent":null,"message":null}`,
		node("a", "root", "user", `"instructions"`, `,"metadata":{"is_visually_hidden_from_conversation":true}`),
		node("draft", "a", "user", `"edited away"`, ""),
		node("b", "a", "user", `{"content_type":"image_asset_pointer"},"Where is this?"`, `,"create_time":1715176560500`),
		node("c", "b", "assistant", `"search(it)"`, `,"recipient":"web"`), node("x", "c", "tool", `"a page"`, ""), node("d", "x", "critic", `"bad"`, ""),
		node("e", "d", "assistant", `"In \ue200entity\ue202[\"city\",\"Porto\"]\ue201.\ue200cite\ue202turn0\ue201 Go!"`, `,"create_time":null,"recipient":"all"`),
	}, ",")
	turns := wantTurns(t, ChatGPT, "[\n"+`{"id":"loop","current_node":"a","mapping":{"a":{"parent":"a"}}},`+"\n"+
		`{"title":null,"conversation_id":"c1","create_time":1715176000,"current_node":"e","mapping":{`+mapping+"}},\n{\"id\":\n oops",
		`line 2: conversation 1: the message "a" is its own ancestor`, `line 3: conversation 2: a message has the role "critic"`,
		"prompt: Where is this?", "closing_message: In Porto. Go!", "line 5: conversation 3: the text is not valid JSON")
	if last := turns[3]; last.Session != "c1" || last.Time.UnixMilli() != 1715176560500 {
		t.Errorf("got %+v", last)
	}
}

func TestChatGPTsCitationsAreDropped(t *testing.T) {
	for _, c := range []struct{ role, text, want string }{
		{"assistant", "See a doctor 【4:0†source】【11†L3-L9】.", "See a doctor."},
		{"assistant", "\ue203It rains.\ue204 \ue200cite\ue202turn0search1\ue202turn0news2\ue201\ue206", "It rains."},
		{"assistant", "It rains citeturn0search1turn0news2. Cut \ue200filecite\ue202turn1file0", "It rains. Cut"},
		{"assistant", "Yes :contentReference[oaicite:0]{index=0}.【oaicite:1】", "Yes."},
		{"assistant", "【重要】 cite turn 3 †", "【重要】 cite turn 3 †"},
		{"user", "What is 【4:0†source】?", "What is 【4:0†source】?"},
	} {
		text := fmt.Sprintf(`[{"id":"c","mapping":{"a":{"message":{"author":{"role":%q},"content":{"parts":[%q]}}}}}]`, c.role, c.text)
		if got := wantTurns(t, ChatGPT, text, "")[0].Text; got != c.want {
			t.Errorf("%q became %q", c.text, got)
		}
	}
}
