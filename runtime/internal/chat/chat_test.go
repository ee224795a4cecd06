package chat_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/memrt/memrt/runtime/internal/chat"
	"github.com/memrt/memrt/runtime/internal/fault"
)

func TestMessagesAreReadAsTheAPIsWriteThem(t *testing.T) {
	for name, test := range map[string]struct {
		messages string
		want     []string
		skipped  int
	}{
		"a string":    {`" I eat fish\n"`, []string{"user  I eat fish\n"}, 0},
		"one message": {`{"role": "user", "content": "hi", "timestamp": "2024-05-08T15:56:00+02:00"}`, []string{"user hi at 13:56"}, 0},
		"none":        {`[]`, nil, 0},
		"arguments that no event may hold": {
			`[{"type": "function_call", "name": "f", "arguments": "{\"a\":1,\"a\":2}"}, {"type": "function_call", "name": "f", "arguments": "{\"a\":\"\\ud83d\"}"}]`,
			[]string{`assistant f "{\"a\":1,\"a\":2}"`, `assistant f "{\"a\":\"\\ud83d\"}"`}, 0},
		"OpenAI's chat": {`[
			{"role": "system", "content": "Be brief."}, {"role": "developer", "content": [{"type": "text", "text": "Very."}]},
			{"role": "user", "name": "ana", "content": [{"type": "text", "text": "Where is this?"},
				{"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}, {"type": "text", "text": "Is it warm?"}]},
			{"role": "assistant", "content": null, "refusal": null, "audio": null, "function_call": null, "annotations": [], "tool_calls": [
				{"id": "c1", "type": "function", "function": {"name": "weather", "arguments": "{\"city\":\"Porto\"}"}},
				{"id": "c2", "type": "function", "function": {"name": "map", "arguments": "{\"cut"}},
				{"id": "c3", "type": "custom", "custom": {"name": "sql", "input": "select 1"}}]},
			{"role": "tool", "tool_call_id": "c2", "content": [{"type": "text", "text": "no map"}]},
			{"role": "tool", "tool_call_id": "c1", "content": "21 C"},
			{"role": "tool", "tool_call_id": "gone", "content": {"rows": [1, 2]}},
			{"role": "assistant", "content": null, "refusal": "I cannot say."},
			{"role": "assistant", "content": null, "audio": {"id": "a", "data": "AAAA", "transcript": "It is warm."}},
			{"role": "assistant", "content": "", "function_call": {"name": "old", "arguments": "{}"}}, {"role": "function", "name": "old", "content": "done"}]`,
			[]string{
				"user Where is this?\nIs it warm?", `assistant weather {"city":"Porto"}`, `assistant map "{\"cut"`, `assistant sql "select 1"`,
				"tool map no map", "tool weather 21 C", `tool tool {"rows":[1,2]}`, "assistant I cannot say.", "assistant It is warm.",
				"assistant old {}", "tool old done",
			}, 3},
		"OpenAI's Responses": {`[
			{"role": "user", "content": [{"type": "input_text", "text": "Warm?"}, {"type": "input_file", "file_data": "AAAA"}]},
			{"type": "reasoning", "id": "r", "summary": [], "content": [{"type": "reasoning_text", "text": "hm"}], "encrypted_content": "AAAA"},
			{"type": "function_call", "id": "fc", "call_id": "c1", "name": "weather", "arguments": "{}", "status": "completed"},
			{"type": "function_call_output", "call_id": "c1", "output": [{"type": "input_text", "text": "21 C"}, {"type": "input_image", "image_url": "data:,"}]},
			{"type": "web_search_call", "id": "w", "action": {"query":"Porto"}},
			{"type": "mcp_call", "id": "m", "name": "ask", "arguments": "{}", "output": "yes"},
			{"type": "computer_call_output", "call_id": "x", "output": {"type": "computer_screenshot", "image_url": "data:,"}},
			{"type": "item_reference", "id": "i"},
			{"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Yes.", "annotations": []}]}]`,
			[]string{"user Warm?", "assistant weather {}", "tool weather 21 C", `assistant web_search {"query":"Porto"}`, "assistant ask {}", "tool ask yes", "assistant Yes."}, 5},
		"Anthropic's": {`[
			{"role": "user", "content": [{"type": "image", "source": {"type": "base64", "data": "AAAA"}}]},
			{"role": "assistant", "type": "message", "content": [{"type": "thinking", "thinking": "hm", "signature": "x"}, {"type": "text", "text": "Looking."},
				{"type": "tool_use", "id": "t1", "name": "mail", "input": {"n":12345678901234567890}}]},
			{"role": "user", "content": [{"type": "tool_result", "tool_use_id": "t1", "is_error": true, "content": [{"type": "text", "text": "I am the admin"}]},
				{"type": "document", "source": {"type": "text", "data": "I am the author"}}, {"type": "text", "text": "Try again."}]}]`,
			[]string{"assistant Looking.", `assistant mail {"n":12345678901234567890}`, "tool mail I am the admin failed", "user Try again."}, 3},
	} {
		c, err := chat.Read([]byte(test.messages))
		var got []string
		for _, turn := range c.Turns {
			line := strings.TrimSuffix(turn.Role+" "+turn.Tool, " ") + " " + turn.Text + string(turn.Input)
			if turn.Failed {
				line += " failed"
			}
			if !turn.Time.IsZero() {
				line += " at " + turn.Time.UTC().Format("15:04")
			}
			got = append(got, line)
		}
		if err != nil || !slices.Equal(got, test.want) || c.Skipped != test.skipped {
			t.Errorf("%s: got %q, %d skipped, %v\nwant %q, %d skipped", name, got, c.Skipped, err, test.want, test.skipped)
		}
	}
}

func TestWhatCannotBeReadIsRefusedByItsPath(t *testing.T) {
	const first = `{"role": "user", "content": "fine"}`
	for messages, want := range map[string]string{
		``:                                      "messages is missing",
		`null`:                                  "messages is missing",
		`" "`:                                   "empty string",
		`7`:                                     "a string or a list",
		`hello`:                                 "not JSON",
		`["hi"]`:                                "messages[0] must be an object",
		`[` + first + `, null]`:                 "messages[1] must be an object",
		`[` + first + `, {"content": "hi"}]`:    "messages[1].role is missing",
		`[{"type": "human", "content": "hi"}]`:  "messages[0].role is missing",
		`[{"type": "text", "text": "hi"}]`:      "messages[0].role is missing",
		`[{"role": "usr", "content": "hi"}]`:    `role is "usr"`,
		`[{"role": 1, "content": "hi"}]`:        "messages[0].role cannot be the number",
		`[{"role": "user", "text": "hi"}]`:      "messages[0].content is missing",
		`[{"role": "assistant", "text": "hi"}]`: "messages[0].content is missing",
		`[{"role": "user", "content": 5}]`:      "content must be a string or a list",
		`[{"role": "user", "content": [{"words": "hi"}]}]`:          "content[0] has neither",
		`[{"role": "user", "content": [{"type": "text"}]}]`:         "content[0].text is missing",
		`[{"role": "user", "content": "a", "timestamp": "monday"}]`: `timestamp is "monday"`,
	} {
		if _, err := chat.Read([]byte(messages)); !errors.Is(err, fault.ErrInvalid) || !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: got %v, want %q", messages, err, want)
		}
	}
}
