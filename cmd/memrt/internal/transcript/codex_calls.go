package transcript

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/memrt/memrt/runtime/capture"
)

// maxOutputBytes bounds what is kept of a command that prints on and on.
const maxOutputBytes = 1 << 20

type codexCall struct {
	id, tool string
	input    map[string]any
	// output is what a command has printed so far.
	output string
}

func (s *codexSession) begin(item *codexItem) {
	call := &codexCall{id: item.CallID, tool: cmp.Or(item.Name, "shell")}
	if item.Namespace != "" {
		call.tool = strings.TrimSuffix(item.Namespace, "__") + "__" + item.Name
	}
	arguments := textOf(item.Arguments)
	switch {
	case item.Type == "local_shell_call":
		_ = decode(item.Action, &call.input) // A call with no input still has its output.
	case item.Type == "custom_tool_call":
		call.input = map[string]any{"code": textOf(item.Input)}
	case item.Type != "function_call":
		return
	case decode([]byte(arguments), &call.input) != nil:
		call.input = map[string]any{"command": arguments}
	}
	if call.tool == "apply_patch" {
		// Hooks are given a patch as a command, and the exclusions look for its files there.
		patch, _ := call.input["input"].(string)
		call.input = map[string]any{"command": cmp.Or(textOf(item.Input), patch, arguments)}
	}
	s.calls[call.id] = call
}

// finish returns the call that an output ends. A slow command ends in a later call that polls it.
func (s *codexSession) finish(t Turn, item *codexItem) []Turn {
	call, known := s.calls[item.CallID]
	if !known {
		return nil
	}
	delete(s.calls, call.id)
	result := readResult(textOf(item.Output))
	if call.tool == "write_stdin" {
		process, typed := fmt.Sprint(call.input["session_id"]), call.input["chars"]
		call, known = s.running[process]
		if !known {
			return nil
		}
		delete(s.running, process)
		if typed, _ := typed.(string); typed != "" && call.input != nil {
			before, _ := call.input["chars"].(string)
			call.input["chars"] = before + typed
		}
	}
	if result.process == "" || len(call.output) < maxOutputBytes {
		call.output += result.Output
	}
	if result.process != "" {
		s.running[result.process] = call
		return nil
	}
	t.Kind, t.Tool, t.Input, t.Output = capture.ToolCall, call.tool, encode(call.input), encode(call.output)
	if code := result.Metadata.ExitCode; code != nil {
		t.Output, t.Failed = encode(map[string]any{"output": call.output, "exit_code": *code}), *code != 0
	} else if call.tool == "apply_patch" {
		t.Failed = !strings.HasPrefix(call.output, "Success")
	}
	return []Turn{named(t, s.meta.Thread, t.Time.UTC().String(), call.id)}
}

type codexResult struct {
	Output   string `json:"output"`
	Metadata struct {
		ExitCode *int `json:"exit_code"`
	} `json:"metadata"`
	// process is set while the command runs.
	process string
}

// readResult takes what a command printed out of what Codex told the model: JSON, or lines such as "Exit code: 1" above it.
func readResult(text string) (r codexResult) {
	if strings.HasPrefix(text, `{"output":`) && decode([]byte(text), &r) == nil && r.Metadata.ExitCode != nil {
		return r
	}
	header, output, found := strings.Cut(text, "\nOutput:")
	if !found || !strings.Contains(header, "Wall time") {
		return codexResult{Output: text}
	}
	r = codexResult{Output: strings.TrimPrefix(output, "\n")}
	for line := range strings.SplitSeq(header, "\n") {
		label, value := line[:strings.LastIndexByte(line, ' ')+1], line[strings.LastIndexByte(line, ' ')+1:]
		if code, err := strconv.Atoi(value); err == nil && (label == "Exit code: " || label == "Process exited with code ") {
			r.Metadata.ExitCode = &code
		} else if label == "Process running with session ID " {
			r.process = value
		}
	}
	return r
}
