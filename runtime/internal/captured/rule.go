package captured

import (
	"cmp"
	"strings"
	"time"

	"github.com/memrt/memrt/internal/bind"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/directive"
	"github.com/memrt/memrt/runtime/internal/log"
)

const (
	// TypeRule is a rule, a preference or a decision that was taken from a prompt.
	TypeRule = "agent.rule.stated"

	rulePrefix, rulesPrefix = "rule-", "rules:"
)

// Rule is the payload of a [TypeRule].
type Rule struct {
	Format int            `json:"format"`
	Kind   directive.Kind `json:"kind"`
	Text   string         `json:"text"`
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

// Event returns the rule as one of its project's, or with none as one of every project's.
func (r Rule) Event(m Metadata, id string, at time.Time) event.Event {
	return m.Event(id, TypeRule, RulesEntity(m.Project), at, r)
}

// IsRule reports whether capture took an event from a prompt as a rule.
func IsRule(e *event.Event) bool { return e.Type == TypeRule && e.Stamp.Route == event.RouteHook }

// Wording returns the text of a rule or of its correction, in the form by which a repeat is known.
func Wording(e *event.Event) string {
	text := cmp.Or(bind.StringMember(e.Payload, "text"), bind.StringMember(e.Payload, "value"), bind.StringMember(bind.Member(e.Payload, "properties"), "text"), e.ID)
	return strings.ToLower(strings.TrimRight(text, ".! "))
}

// RuleOf reads a rule. It reports false for any other event.
func RuleOf(e *event.Event) (r Rule, ok bool) {
	ok = IsRule(e) && log.Decode(e, &r, Format) == nil
	return r, ok
}
