package directive

import (
	"slices"
	"strings"

	"github.com/memrt/memrt/runtime/internal/sentence"
)

// maxSentenceBytes is more than people write in one breath. Cues are not looked for in a longer one.
const maxSentenceBytes = 500

var clauseEnds = strings.NewReplacer(" : ", " , ", " so ", " , ")

// statement is a sentence, read for cues.
type statement struct {
	span
	text string
	// whole is all of it, and main is what comes before its reason, less any lead-in.
	whole, main string
	clauses     []string
	hasReason   bool
	asks        bool
}

func read(text string, at span) statement {
	s := statement{span: at, text: text[at.start:at.end]}
	if len(s.text) > maxSentenceBytes {
		return s
	}
	s.whole = plain(s.text)
	s.main = withoutLeadIn(s.whole)
	if reason := cue("because").find(s.main); reason != nil && reason[0] > 0 {
		s.main, s.hasReason = strings.TrimRight(s.main[:reason[0]], " ,"), true
	}
	for clause := range strings.SplitSeq(clauseEnds.Replace(s.main), " , ") {
		s.clauses = append(s.clauses, withoutLeadIn(clause))
	}
	// "Could you always…?" is a request.
	s.asks = sentence.IsQuestion(s.text) && !strings.Contains(strings.TrimSuffix(s.whole, s.main), " you ")
	return s
}

func (s *statement) has(c cue) bool { return slices.ContainsFunc(s.clauses, c.holds) }

// requests reports whether it asks for an answer or a piece of work.
func (s *statement) requests() bool { return s.asks || slices.ContainsFunc(s.clauses, cue("task").in) }

// setting is what the rest of a prompt says of one sentence.
type setting struct {
	// hasTask means that the prompt sets a task, which a plain "don't" is then a part of.
	hasTask bool
	// isSpecification means that it is in a long prompt, or in a list under a task. Nearly
	// all of that reads like rules, and is about the one piece of work.
	isSpecification bool
	hasRuleOn       func(sentence string) bool
}

// judge returns "" for a sentence that is not to last.
func (s *statement) judge(in setting) Kind {
	switch {
	case s.whole == "" || s.asks || cue("quoting").in(s.whole) && !cue("own-words").in(s.whole):
		return ""
	case s.isReversal() && !cue("passing").in(s.whole):
		return Decision
	case cue("lasting").holds(s.whole) || cue("lasting").holds(s.main):
		return s.namedKind()
	case in.isSpecification || cue("passing").in(s.whole):
		return ""
	case s.has("rule") && (!cue("trouble").in(s.clauses[0]) || cue("always").begins(s.main)):
		return s.namedKind()
	case s.has("preference"):
		return Preference
	case cue("trouble").in(s.clauses[0]):
		return ""
	case s.has("decision") || s.hasReason && cue("choice").holds(s.main):
		return Decision
	case s.has("second-thought") && in.hasRuleOn != nil && in.hasRuleOn(s.text):
		return Decision
	case s.statesNorm(in):
		return Rule
	case in.hasTask:
		return ""
	case s.has("lone-rule") || (s.has("style") || cue("style").holds(s.main)) && !cue("specific").in(s.main):
		return Rule
	}
	return ""
}

// statesNorm reports whether it says how a sort of thing is done, or what holds in the whole project.
func (s *statement) statesNorm(in setting) bool {
	if cue("not-norm").in(s.clauses[0]) || in.hasTask && !cue("throughout").in(s.main) {
		return false
	}
	return cue("here").in(s.main) || s.has("norm")
}

// namedKind tells the kind of a sentence that is known to last.
func (s *statement) namedKind() Kind {
	switch {
	case s.has("preference"):
		return Preference
	case s.has("decision") && !s.has("rule"):
		return Decision
	}
	return Rule
}

func (s *statement) isReversal() bool {
	return cue("reversal").in(s.whole) || cue("reversal").in(s.main)
}

// continues reports whether it belongs with the directive before it, as its reason, an
// exception, or what to do in its place. A rule in its own right does not, unless it
// spells a decision out.
func (s *statement) continues(before Kind, in setting) bool {
	switch {
	case s.whole == "" || s.asks || cue("new-subject").in(s.whole):
		return false
	case s.has("rule") || s.has("preference") || cue("lasting").in(s.whole):
		return before == Decision || s.leansBack()
	case cue("sequel").in(s.main):
		return true
	}
	return s.judge(in) != "" || !s.requests() && !cue("command").holds(s.main) && !cue("passing").in(s.whole)
}

func (s *statement) leansBack() bool {
	if len(s.clauses) == 0 {
		return false // It was too long to read.
	}
	return cue("pronoun").in(s.clauses[0]) && !strings.Contains(s.main, " : ") || !strings.Contains(s.main, " ") && s.main < "\u0080"
}
