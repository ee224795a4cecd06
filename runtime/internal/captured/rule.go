package captured

import (
	"encoding/json"
	"strings"
	"time"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/directive"
)

const (
	// TypeRule is a rule, a preference or a decision that was taken from a prompt.
	TypeRule = "agent.rule.stated"

	rulePrefix, rulesPrefix = "rule-", "rules:"
)

// Rule is the payload of a [TypeRule]. That of a rule for all projects has it beside a note's members.
type Rule struct {
	Format int            `json:"format"`
	Kind   directive.Kind `json:"kind"`
	Text   string         `json:"text,omitempty"`
	// About is the id of the request that a word such as "it" in the rule stands for.
	About string `json:"about,omitempty"`
	// MayReverse means that its wording suggests that it undoes an earlier rule.
	MayReverse bool `json:"may_reverse,omitempty"`
}

// RulesEntity holds all the rules of a project, so that the log alone can list them.
func RulesEntity(project string) string { return rulesPrefix + Digest(project) }

// InRules reports whether an event is in any project's [RulesEntity].
func InRules(e *event.Event) bool { return strings.HasPrefix(e.EntityID, rulesPrefix) }

// RuleID names a rule by its prompt and its text. It is short, as every session is told it.
func RuleID(promptID, text string) string { return rulePrefix + Digest(promptID, text)[:12] }

// Event returns the rule as one of its project's.
func (r Rule) Event(m Metadata, id string, at time.Time) event.Event {
	return m.Event(id, TypeRule, RulesEntity(m.Project), at, r)
}

// GlobalEvent returns the rule as a note of no project, which is what every project is shown.
func (r Rule) GlobalEvent(m Metadata, id string, at time.Time) event.Event {
	note := struct {
		ID         string            `json:"id"`
		NodeType   string            `json:"node_type"`
		Properties map[string]string `json:"properties"`
		Rule
	}{id, "note", map[string]string{"text": r.Text}, r}
	m.Project, note.Text = "", ""
	return m.Event(id, event.TypeNodeCreated, event.NodeEntity(note.NodeType, id), at, note)
}

// IsRule reports whether capture took an event from a prompt as a rule.
func IsRule(e *event.Event) bool {
	return e.Stamp.Route == event.RouteHook && (e.Type == TypeRule || e.Type == event.TypeNodeCreated && strings.HasPrefix(e.ID, rulePrefix))
}

// RuleOf reads a rule, less its text. It reports false for any other event.
func RuleOf(e *event.Event) (r Rule, ok bool) {
	ok = IsRule(e) && json.Unmarshal(e.Payload, &r) == nil && r.Format == Format
	return r, ok
}
