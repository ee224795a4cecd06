package capture

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/memrt/memrt/runtime/internal/echo"
)

// IsOwnCall reports whether the observation is a call of one of memrt's MCP tools, or
// of its API on the usual port. Those are not recorded, or every recall would be
// remembered again.
func (o *Observation) IsOwnCall() bool {
	if strings.Contains(o.CommandLine(), ":7733/api/") {
		return true
	}
	if o.Kind != ToolCall {
		return false
	}
	// Hosts write mcp__SERVER__TOOL, mcp_SERVER_TOOL, MCP:TOOL or the tool alone, and the user names the server.
	name := strings.ToLower(o.Tool)
	before, after, named := strings.Cut(name, "memrt")
	switch {
	case named && before == "mcp__" && strings.HasPrefix(after, "__"), named && before == "":
		return true
	case slices.ContainsFunc(ownTools, func(tool string) bool { return strings.HasSuffix(name, tool) }):
		return true
	case named && strings.Contains(after, "prime_"):
		return true
	}
	// AllSource has tools named prime_ too, so only the answer tells whose this is.
	return (named || strings.Contains(name, "prime_")) && bytes.Contains(o.Output, []byte(echo.Notice))
}

// ownTools are the MCP tools that no other server has.
var ownTools = []string{
	"memrt_remember", "memrt_observe", "memrt_correct", "memrt_retract", "memrt_decide", "memrt_expand", "memrt_why", "memrt_why_not",
}

// CommandLine returns what a tool ran in a shell, or what the user did if the prompt
// relays that. It is empty for any other observation.
func (o *Observation) CommandLine() string {
	if o.Kind == Prompt {
		return between(o.Text, "<bash-input>", "</bash-input>") +
			between(between(o.Text, "<user_shell_command>", "</user_shell_command>"), "<command>", "</command>")
	}
	var input struct{ Command, Cmd, Commands, Script, Code, Chars any }
	// Codex sends a patch as a command.
	if o.Kind != ToolCall || strings.Contains(o.Tool, "patch") || json.Unmarshal(o.Input, &input) != nil {
		return ""
	}
	var lines []string
	for _, value := range []any{input.Command, input.Cmd, input.Commands, input.Script, input.Code, input.Chars} {
		if line := commandLine(value); line != "" {
			lines = append(lines, line)
		}
	}
	return strings.Join(lines, "\n")
}

// commandLine reads a line, a program with its arguments, or a list of lines.
func commandLine(value any) string {
	list, ok := value.([]any)
	if !ok {
		line, _ := value.(string)
		return line
	}
	words := make([]string, len(list))
	for i, item := range list {
		words[i], _ = item.(string)
	}
	if len(words) > 0 && strings.Contains(words[0], " ") {
		return strings.Join(words, "\n")
	}
	for i, word := range words {
		words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	return strings.Join(words, " ")
}

// between returns the bodies of all the elements with a pair of tags, a line each.
func between(text, opening, closing string) string {
	var bodies strings.Builder
	for _, rest := range strings.Split(text, opening)[1:] {
		body, _, _ := strings.Cut(rest, closing)
		bodies.WriteString(body + "\n")
	}
	return bodies.String()
}
