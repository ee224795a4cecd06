// Package shape turns observations into memories, and a session's memories into
// its summary, by rules and with no model.
//
// It does no I/O, and imports nothing from memrt but runtime/capture and package sentence.
package shape

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/memrt/memrt/runtime/capture"
)

// The types of a shape.
const (
	TypePrompt  = "prompt"
	TypeReport  = "report"
	TypeRead    = "file_read"
	TypeEdit    = "file_edit"
	TypeSearch  = "search"
	TypeCommand = "command"
	TypeTest    = "test"
	TypeWeb     = "web"
	TypeTool    = "tool"
	// TypeRelayed came as a prompt, from an agent, a tool or the host.
	TypeRelayed = "relayed"
)

const (
	titleBytes           = 120
	factBytes            = 200
	narrativeBytes       = 500
	acknowledgementBytes = 300
	maxFacts             = 5
	maxConcepts          = 6
	maxFiles             = 10
)

// Shape is what is remembered of one observation.
type Shape struct {
	Type string `json:"type"`
	// Title says what was done, and never how it went.
	Title     string   `json:"title"`
	Facts     []string `json:"facts"`
	Narrative string   `json:"narrative"`
	Concepts  []string `json:"concepts"`
	Files     []string `json:"files"`
	// Importance runs from 1, for a search, to 10.
	Importance int  `json:"importance"`
	Failed     bool `json:"failed"`
	// OutcomeUnknown marks a command that may have failed, for all that its host has told.
	OutcomeUnknown bool `json:"outcome_unknown,omitempty"`
	// Text is what recall searches and shows.
	Text string `json:"text"`
	// Rules has the ids of the rules that a prompt stated. Its title, narrative and
	// concepts are then those of the rest of it.
	Rules []string `json:"rules,omitempty"`
	// Acknowledges marks a closing message that only says a rule back.
	Acknowledges bool `json:"acknowledges,omitempty"`
	// Schedules is the [Schedule] of the prompt that a call has set for later.
	Schedules string `json:"schedules,omitempty"`
}

// Schedule returns a digest by which a prompt is known again when its time comes.
func Schedule(prompt string) string {
	return fmt.Sprintf("%.8x", sha256.Sum256([]byte(strings.TrimSpace(prompt))))
}

// IsRoutine reports whether a step only looked around, and all went well.
func (s *Shape) IsRoutine() bool {
	return !s.Failed && (s.Type == TypeRead || s.Type == TypeSearch || s.Type == TypeCommand)
}

// StatesRule reports whether a prompt or a closing message gives a cause, a choice or a rule.
func (s *Shape) StatesRule() bool {
	return (s.Type == TypePrompt || s.Type == TypeReport) && len(s.Facts) > 0
}

// Of shapes a sanitised prompt, tool call or closing message.
func Of(o *capture.Observation) Shape {
	if o.Kind == capture.ToolCall {
		return ofCall(o)
	}
	text := strings.TrimSpace(o.Text)
	first, _, _ := strings.Cut(text, "\n")
	s := Shape{
		Type: TypePrompt, Importance: 7, Title: clip(first, titleBytes), Narrative: clip(text, narrativeBytes), Text: text,
		Facts: reasons(text), Concepts: concepts(text), Files: mentionedFiles(text, o.Root),
	}
	switch {
	case o.Kind == capture.ClosingMessage:
		s.Type, s.Importance, s.Narrative = TypeReport, 8, clip(gist(text), narrativeBytes)
	case o.Author == capture.ByAgent:
		s.Type, s.Importance = TypeRelayed, 5
	case o.Author == capture.ByTool:
		s.Type, s.Importance = TypeRelayed, 2
	}
	if len(s.Facts) > 0 {
		s.Importance++
	} else if len(s.Concepts) == 0 {
		s.Importance = 1
	}
	return s
}

// gist returns a closing message less its headings, and any offer of more that it ends with.
func gist(report string) string {
	lines := slices.DeleteFunc(strings.Split(report, "\n"), func(line string) bool { return strings.HasPrefix(strings.TrimLeft(line, "#"), " ") && line[0] == '#' })
	if last := len(lines) - 1; last > 0 && hasPrefix(lines[last], "Let me know", "Would you like", "Want me to", "Do you want", "Shall I", "If you want", "If you'd like") {
		lines = lines[:last]
	}
	return cmp.Or(strings.TrimSpace(strings.Join(lines, "\n")), report)
}

// IsOnlyRules reports whether a prompt has no subject beside the rules that it states.
func (s Step) IsOnlyRules() bool { return len(s.Rules) > 0 && !s.HasSubject() }

// IsAcknowledgedBy reports whether the answer to a prompt, with no work between them, only says its rules back.
func (s Step) IsAcknowledgedBy(answer string) bool {
	topic := TopicOf(s.Text)
	return s.IsOnlyRules() && len(answer) <= acknowledgementBytes && topic.SharesSubject(answer)
}

// SetApart notes that a prompt's rules are memories of their own, and what else it says.
func (s *Shape) SetApart(rules []string, rest string) {
	own := Of(&capture.Observation{Kind: capture.Prompt, Text: rest})
	s.Rules, s.Title, s.Narrative, s.Concepts = rules, own.Title, own.Narrative, own.Concepts
}

// reasons returns the sentences that give a cause, a choice or a rule.
func reasons(text string) []string {
	found := []string{}
	for sentence := range strings.Lines(strings.ReplaceAll(text, ". ", ".\n")) {
		padded := " " + strings.ToLower(sentence)
		if len(found) < maxFacts && containsAny(padded, " because ", " since ", " so that ", " instead of ", " rather than ",
			" decided ", " chose ", " caused by ", " the reason ", " must ", " never ", " always ") {
			found = append(found, clip(sentence, 2*factBytes))
		}
	}
	return found
}

func containsAny(text string, parts ...string) bool {
	for _, part := range parts {
		if strings.Contains(text, part) {
			return true
		}
	}
	return false
}

// clip puts text on one line of about so many bytes at most.
func clip(text string, maxBytes int) string {
	var line strings.Builder
	for word := range strings.FieldsSeq(text) {
		if line.Len() > 0 {
			line.WriteByte(' ')
		}
		if room := max(0, maxBytes-line.Len()); len(word) > room {
			for room > 0 && !utf8.RuneStart(word[room]) {
				room--
			}
			if room > maxBytes/4 {
				line.WriteString(word[:room])
			}
			return line.String() + "…"
		}
		line.WriteString(word)
	}
	return line.String()
}
