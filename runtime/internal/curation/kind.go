package curation

import (
	"strings"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/captured"
	"github.com/memrt/memrt/runtime/internal/directive"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/redact"
)

// MemoryKind says what sort of thing a memory is.
type MemoryKind string

// The kinds of memory.
const (
	// KindRule, KindPreference and KindDecision are taken from the user's prompts.
	KindRule       MemoryKind = MemoryKind(directive.Rule)
	KindPreference MemoryKind = MemoryKind(directive.Preference)
	KindDecision   MemoryKind = MemoryKind(directive.Decision)
	// KindRecord is an approved decision or procedure.
	KindRecord MemoryKind = "record"
	// KindNote is a note, or any other memory that is only text.
	KindNote MemoryKind = "note"
	// KindFact is the value of an entity's key.
	KindFact MemoryKind = "fact"
	// KindSession is a session's summary.
	KindSession MemoryKind = "session"
	// KindMessage is a turn of a conversation, and KindLesson a candidate that waits for approval.
	// In a list that names no kinds, one that is pinned or corrected is a note.
	KindMessage MemoryKind = "message"
	KindLesson  MemoryKind = "lesson"
)

// Lasting are the types of what someone chose to remember, and of summaries.
var Lasting = []string{
	event.TypeNodeCreated, event.TypeNodeUpdated, event.TypeMemoryObserved, event.TypeMemoryCorrected, event.TypeDecisionRecorded,
}

// KindOf judges a memory by its event.
func KindOf(e *event.Event) MemoryKind {
	rule, isRule := captured.RuleOf(e)
	key, _ := log.ClaimedKey(e)
	switch {
	case isRule:
		return MemoryKind(rule.Kind)
	case captured.InRules(e) && e.Type == event.TypeMemoryCorrected:
		return KindRule
	case e.Standing() == event.StandingApproved:
		return KindRecord
	case strings.HasPrefix(e.EntityID, event.NodeEntity(captured.SessionNode, "")):
		return KindSession
	case e.Type == event.TypeDecisionRecorded:
		return KindDecision
	case key != event.TextKey:
		return KindFact
	}
	return KindNote
}

// WithSubject puts a fact's entity before its text, which has only the key and the value.
func WithSubject(e *event.Event, text string) string {
	if KindOf(e) != KindFact {
		return text
	}
	return "About " + redact.Text(e.EntityID) + ", " + text
}
