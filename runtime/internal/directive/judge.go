package directive

import (
	"slices"
	"strings"

	"github.com/memrt/memrt/runtime/internal/sentence"
)

// maxSentenceBytes is more than people write in one breath. Cues are not looked for in a longer one.
const maxSentenceBytes = 500

// statement is a sentence, read for cues.
type statement struct {
	span
	// whole is all of it, and main is what comes before its reason, less any lead-in.
	whole, main string
	clauses     []string
	hasReason   bool
	asks        bool
}

func read(text string, at span) statement {
	s := statement{span: at}
	if at.end-at.start > maxSentenceBytes {
		return s
	}
	s.whole = plain(text[at.start:at.end])
	s.main = withoutLeadIn(s.whole)
	if reason := cue("because").find(s.main); reason != nil && reason[0] > 0 {
		s.main, s.hasReason = strings.TrimRight(s.main[:reason[0]], " ,"), true
	}
	for clause := range strings.SplitSeq(strings.ReplaceAll(s.main, " : ", " , "), " , ") {
		s.clauses = append(s.clauses, withoutLeadIn(clause))
	}
	// "Could you always…?" is a request.
	s.asks = sentence.IsQuestion(text[at.start:at.end]) && !strings.Contains(strings.TrimSuffix(s.whole, s.main), " you ")
	return s
}

func (s *statement) has(c cue) bool { return slices.ContainsFunc(s.clauses, c.holds) }

// requests reports whether it asks for an answer or a piece of work.
func (s *statement) requests() bool { return s.asks || slices.ContainsFunc(s.clauses, cue("task").in) }

func (s *statement) setsTask() bool { return s.requests() || cue("trouble").in(s.main) }

// setting is what the rest of a prompt says of one sentence.
type setting struct {
	// hasTask means that the prompt sets a task, which a plain "don't" is then a part of.
	hasTask bool
	// isBrief means that it is too short to be a specification or a pasted document.
	isBrief bool
}

// judge returns "" for a sentence that is not to last.
func (s *statement) judge(in setting) Kind {
	switch {
	case s.whole == "" || s.asks || cue("quoting").in(s.whole) && !cue("own-words").in(s.whole):
		return ""
	case s.isReversal():
		return Decision
	case cue("lasting").in(s.whole) || cue("lasting").in(s.main):
		return s.namedKind()
	case !in.isBrief || cue("passing").in(s.whole):
		return ""
	case s.has("rule") && !cue("trouble").in(s.clauses[0]):
		return s.namedKind()
	case s.has("preference"):
		return Preference
	case cue("trouble").in(s.clauses[0]):
		return ""
	case s.has("decision") || s.hasReason && cue("choice").holds(s.main):
		return Decision
	case s.statesNorm():
		return Rule
	case in.hasTask:
		return ""
	case s.has("lone-rule") || s.has("style") && !cue("specific").in(s.main):
		return Rule
	}
	return ""
}

// statesNorm reports whether it says how a sort of thing is done, or what holds in the whole project.
func (s *statement) statesNorm() bool {
	opening := s.clauses[0]
	if cue("task").in(opening) {
		return false
	}
	return cue("here").in(s.main) && !strings.HasPrefix(opening, "i ") || !cue("not-norm").in(opening) && s.has("norm")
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

// continues reports whether it gives the reason for the sentence before, or what to do in its place.
func (s *statement) continues() bool {
	return !s.asks && cue("sequel").in(s.main) && !strings.HasPrefix(s.whole, "now ") && (!cue("task").in(s.main) || strings.Contains(s.main, "instead"))
}

func (s *statement) leansBack() bool { return cue("pronoun").in(s.main) }
