package agent

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/memrt/memrt/runtime/capture"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/captured"
	"github.com/memrt/memrt/runtime/internal/directive"
)

// askingTool is the host's own tool for putting a question to the user. A tool
// of an MCP server has a longer name, and so cannot pass for it.
const askingTool = "AskUserQuestion"

// choicesOf returns what the user decided in answer to an agent's questions.
func choicesOf(o *capture.Observation) (choices []directive.Directive) {
	var output struct{ Answers map[string]string }
	if o.Kind != capture.ToolCall || o.Tool != askingTool || o.Failed || json.Unmarshal(o.Output, &output) != nil {
		return nil
	}
	for _, question := range slices.Sorted(maps.Keys(output.Answers)) {
		answer := strings.TrimSpace(output.Answers[question])
		if directive.IsChoice(question, answer) {
			choices = append(choices, directive.Directive{Kind: directive.Decision, Text: fmt.Sprintf("%s (chosen when the agent asked: %s)", answer, question)})
		}
	}
	return choices
}

// choiceEvents stores the choices as the user's turn. The options that were turned down are not kept.
func choiceEvents(o *capture.Observation, m captured.Metadata, choices []directive.Directive) []event.Event {
	var lines []string
	for _, choice := range choices {
		lines = append(lines, choice.Text)
	}
	return userEvents(o, m, turn{}, strings.Join(lines, "\n"), choices)
}
