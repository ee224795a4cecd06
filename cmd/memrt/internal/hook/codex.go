package hook

import (
	"bytes"
	"encoding/json"
	"strconv"
	"strings"
	"time"

	"github.com/memrt/memrt/runtime/capture"
)

// codex follows the hook schemas of Codex 0.177. Its events say neither how a command
// ended nor who sent a prompt, but its transcript does.
var codex = adapter{
	name: "codex",
	fields: `hook_event_name session_id transcript_path cwd model permission_mode turn_id agent_id agent_type source prompt
 tool_name tool_input tool_response tool_use_id parent_tool_use_id tool_target_is_remote workspace_cwd trigger
 stop_hook_active last_assistant_message reason`,
	read:      readCodex,
	listening: []string{"SessionStart", "UserPromptSubmit"},
	answer:    answerInEnvelope,
}

// codexRecord is the payload of a line in a transcript.
type codexRecord struct {
	ExitCode *int `json:"exit_code"`
	Item     struct {
		ExitCode *int `json:"exit_code"`
	}
	Attribution struct {
		Trigger string `json:"turn_trigger"`
	} `json:"turn_attribution"`
}

func readCodex(in *input, o *capture.Observation) (same string, known bool) {
	same, known = readCommonEvent(in, o)
	var printed string
	switch {
	case o.Kind == capture.Prompt && o.Author == "":
		o.Author = in.codexAuthor()
	case o.Tool == "request_user_input":
		var response struct {
			Answers map[string]struct{ Answers []string }
		}
		_ = json.Unmarshal(unquoted(o.Output), &response) // A dismissed question has no answers.
		asQuestion(o, func(_ int, id string) string { return strings.Join(response.Answers[id].Answers, ", ") })
	case (o.Tool == "Bash" || o.Tool == "apply_patch") && json.Unmarshal(o.Output, &printed) == nil:
		printed, exitCode := cutCodexHeader(printed)
		if exitCode == nil && o.Tool == "Bash" {
			exitCode = in.codexExitCode(same)
		}
		o.Output = commandOutput(printed, exitCode)
	}
	return same, known
}

// cutCodexHeader takes off the lines that Codex may put before a tool's output.
func cutCodexHeader(output string) (printed string, exitCode *int) {
	header, printed, found := strings.Cut(output, "\nOutput:\n")
	if !found || !strings.Contains(header, "Wall time: ") || strings.Count(header, "\n") > 4 {
		return output, nil
	}
	for line := range strings.SplitSeq(header, "\n") {
		for _, label := range []string{"Exit code: ", "Process exited with code "} {
			if code, err := strconv.Atoi(strings.TrimPrefix(line, label)); err == nil && strings.HasPrefix(line, label) {
				return printed, &code
			}
		}
	}
	return output, nil
}

// codexExitCode returns nil if the transcript does not tell how a call ended.
func (in *input) codexExitCode(call string) *int {
	id := string(encode(call))
	record := in.findCodexRecord(`"type":"CommandExecution","id":`+id, `"type":"exec_command_end","call_id":`+id)
	if record.ExitCode != nil {
		return record.ExitCode
	}
	return record.Item.ExitCode
}

func (in *input) codexAuthor() capture.Author {
	switch in.findCodexRecord(`"turn_attribution":{"turn_id":` + string(encode(in.text("turn_id")))).Attribution.Trigger {
	case "exec":
		return capture.ByProgram
	case "workflow", "event_subscription", "memory_consolidation", "project_review":
		return capture.ByAgent
	}
	return ""
}

// findCodexRecord returns the last record near the transcript's end that has one of
// some marks, or an empty one. No text in a record can pass for a mark, since its
// quotes are escaped.
func (in *input) findCodexRecord(marks ...string) codexRecord {
	// A record holds up to 1 MiB of output, and Codex writes it while the hook starts.
	const nearBytes, farBytes, attempts, pause = 128 << 10, 4 << 20, 4, 10 * time.Millisecond
	path, size := in.text("transcript_path"), int64(nearBytes)
	for attempt := range attempts {
		lines, _ := in.rules.lastLines(path, size)
		for _, mark := range marks {
			var record struct{ Payload codexRecord }
			if at := bytes.LastIndex(lines, []byte(mark)); at >= 0 {
				line, _, _ := bytes.Cut(lines[bytes.LastIndexByte(lines[:at], '\n')+1:], []byte("\n"))
				if json.Unmarshal(line, &record) == nil {
					return record.Payload
				}
			}
		}
		if attempt > 0 {
			// Only a transcript that has records of these kinds is worth waiting for.
			if !bytes.Contains(lines, []byte(`"turn_attribution":`)) && !bytes.Contains(lines, []byte(`"type":"CommandExecution"`)) {
				break
			}
			time.Sleep(pause)
		}
		size = farBytes
	}
	return codexRecord{}
}
