package hook

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/memrt/memrt/runtime/capture"
)

// gemini follows Gemini CLI 0.72.
var gemini = adapter{
	name: "gemini",
	fields: `hook_event_name session_id transcript_path cwd timestamp source prompt prompt_response stop_hook_active
 tool_name tool_input tool_response mcp_context original_request_name trigger reason`,
	read:      readGemini,
	listening: []string{"SessionStart", "BeforeAgent"},
	answer:    answerInEnvelope,
}

func readGemini(in *input, o *capture.Observation) (same string, known bool) {
	switch in.event {
	case "SessionStart":
		started(o, in.text("source"))
	case "BeforeAgent":
		readGeminiPrompt(in.text("prompt"), o)
	case "AfterTool":
		readGeminiCall(in, o)
	case "PreCompress":
		// The automatic one comes before every request, whether or not anything is compressed.
		if in.text("trigger") == "manual" {
			o.Kind, o.Text = capture.Compaction, "manual"
		}
	case "AfterAgent":
		o.Kind, o.Text = capture.ClosingMessage, strings.TrimPrefix(in.text("prompt_response"), "[no response text]")
	case "SessionEnd":
		o.Kind, o.Text = capture.SessionEnd, in.text("reason")
	default:
		return "", false
	}
	return "", true
}

// readGeminiPrompt leaves out what the host has added: the files that the prompt names
// with @, and what hooks answered at the start, which only a script's prompt has.
func readGeminiPrompt(prompt string, o *capture.Observation) {
	if _, rest, found := strings.Cut(prompt, "</hook_context>"); found && strings.HasPrefix(prompt, "<hook_context>") {
		prompt, o.Author = rest, capture.ByProgram
	}
	prompt, _, _ = strings.Cut(prompt, "--- Content from referenced files ---")
	o.Kind, o.Text = capture.Prompt, strings.TrimSpace(prompt)
}

// readGeminiCall keeps what the model was told, and not the copy that is for the screen.
func readGeminiCall(in *input, o *capture.Observation) {
	var response struct {
		LLMContent    json.RawMessage
		ReturnDisplay struct{ OriginalContent string }
		Error         *struct{ Message string }
	}
	var mcp struct {
		Server string `json:"server_name"`
		Tool   string `json:"tool_name"`
	}
	// A member of another type is left empty, and the rest are read.
	_, _ = json.Unmarshal(in.fields["tool_response"], &response), json.Unmarshal(in.fields["mcp_context"], &mcp)
	o.Kind, o.Tool, o.Input = capture.ToolCall, in.text("tool_name"), in.fields["tool_input"]
	told := geminiText(response.LLMContent)
	switch {
	case response.LLMContent == nil:
		o.Output = in.fields["tool_response"]
	case o.Tool == "run_shell_command":
		o.Output = commandOutput(cutGeminiTrailer(told))
		o.Failed = strings.HasPrefix(told, "Command was ") // Cancelled, by the user or the clock.
	case o.Tool == "ask_user":
		var given struct{ Answers map[string]string }
		_ = json.Unmarshal([]byte(told), &given) // A dismissed question has no answers.
		asQuestion(o, func(index int, _ string) string { return given.Answers[strconv.Itoa(index)] })
	case response.ReturnDisplay.OriginalContent != "":
		// Under this name, the file shows whether the edit is of a secret.
		o.Output = encode(map[string]string{"content": told, "originalFile": response.ReturnDisplay.OriginalContent})
	default:
		o.Output = encode(map[string]string{"content": told})
	}
	if response.Error != nil {
		o.Failed, o.Text = true, response.Error.Message
	}
	if mcp.Server != "" {
		o.Tool = "mcp__" + mcp.Server + "__" + mcp.Tool
	}
}

// geminiText returns the text of a string, a part or a list of either, with no wrapper.
func geminiText(content json.RawMessage) string {
	var texts []string
	eachString(content, func(name, text string) {
		if name != "" && name != "text" {
			return
		}
		if inner, wrapped := strings.CutSuffix(text, "\n</untrusted_context>"); wrapped {
			_, text, _ = strings.Cut(inner, "\n")
		}
		texts = append(texts, text)
	})
	return strings.Join(texts, "\n")
}

// cutGeminiTrailer parts a command's output from the lines after it, which give an
// exit code unless it is 0. A command that has not ended has no "Output: ".
func cutGeminiTrailer(told string) (printed string, exitCode *int) {
	_, printed, ended := strings.Cut("\n"+told, "\nOutput: ")
	if !ended {
		return told, nil
	}
	const killed = 128
	code := 0
	for {
		at := strings.LastIndexByte(printed, '\n')
		label, value, _ := strings.Cut(printed[at+1:], ": ")
		switch {
		case at < 0 || !slices.Contains([]string{"Exit Code", "Signal", "Background PIDs", "Process Group PGID"}, label):
			return strings.TrimPrefix(printed, "(empty)"), &code
		case label == "Exit Code":
			if stated, _ := strconv.Atoi(value); stated != 0 {
				code = stated
			}
			return strings.TrimPrefix(printed[:at], "(empty)"), &code
		case label == "Signal" && value != "(none)" && value != "0":
			number, _ := strconv.Atoi(value) // It may be a name.
			code = killed + number
		}
		printed = printed[:at]
	}
}
