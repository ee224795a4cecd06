// Package directive finds what a user asks an agent to keep to: rules, preferences and
// decisions, each with its reason. It goes by the wording, which cues.txt describes, and
// uses no model. When in doubt it finds nothing, since a false rule is told to every session.
//
// It does no I/O, and may import package sentence.
package directive

import (
	"slices"
	"strings"

	"github.com/memrt/memrt/runtime/internal/sentence"
)

// Kind says what sort of thing was stated.
type Kind string

// The kinds of directive.
const (
	Rule       Kind = "rule"
	Preference Kind = "preference"
	Decision   Kind = "decision"
)

const (
	// briefBytes is the most that a prompt's typed lines have before it reads as a specification.
	briefBytes = 1200
	// maxSentences bounds the work on a prompt. Of a longer one, the start and the end are read.
	maxSentences = 40
	maxSequels   = 3
)

// Directive is one or more sentences of a prompt, as they were typed.
type Directive struct {
	Kind Kind
	Text string
	// Everywhere means that the user said it of all their projects.
	Everywhere bool
	// LeansBack means that it has a word such as "it" for something in an earlier prompt.
	LeansBack bool
	// MayReverse means that its wording suggests that it undoes an earlier one.
	MayReverse bool
}

// Find returns the directives of a prompt, in order. hasRuleOn, unless nil, says whether a rule
// is known on a sentence's subject: only then is "Sass is fine now" a reversal, and not a remark.
func Find(prompt string, hasRuleOn func(sentence string) bool) (found []Directive) {
	lines := typedLines(prompt)
	statements, in := readAll(prompt, lines)
	if len(statements) > 1 && cue("paste-precedes").in(statements[len(statements)-1].main) {
		return nil
	}
	for _, l := range lines {
		own := slices.DeleteFunc(slices.Clone(statements), func(s statement) bool { return s.start < l.start || s.end > l.end })
		if l.listed && len(own) > 0 {
			found = append(found, directiveOf(prompt, Rule, own))
		} else {
			found = append(found, findInLine(prompt, own, setting{in.hasTask, in.isSpecification || in.hasTask && l.item, hasRuleOn})...)
		}
	}
	return found
}

func readAll(prompt string, lines []line) (statements []statement, in setting) {
	var spans []span
	typedBytes := 0
	for _, l := range lines {
		typedBytes += l.end - l.start
		at := l.start
		for one := range sentence.All(prompt[l.start:l.end]) {
			at += strings.Index(prompt[at:], one)
			spans = append(spans, span{at, at + len(one)})
			at += len(one)
		}
	}
	if len(spans) > maxSentences {
		spans = slices.Delete(spans, maxSentences/2, len(spans)-maxSentences/2)
	}
	for _, at := range spans {
		s := read(prompt, at)
		statements, in.hasTask = append(statements, s), in.hasTask || s.setsTask()
	}
	in.isSpecification = typedBytes > briefBytes
	return statements, in
}

// findInLine gives each directive the sentences around it that it cannot do without.
func findInLine(prompt string, statements []statement, in setting) (found []Directive) {
	taken := 0
	for i := 0; i < len(statements); i++ {
		kind := statements[i].judge(in)
		if kind == "" {
			continue
		}
		first := i
		if i > taken && statements[i].leansBack() {
			first--
		}
		for sequels := 0; sequels < maxSequels && i+1 < len(statements) && statements[i+1].continues(kind, in); sequels++ {
			i++
		}
		found, taken = append(found, directiveOf(prompt, kind, statements[first:i+1])), i+1
	}
	return found
}

func directiveOf(prompt string, kind Kind, statements []statement) Directive {
	d := Directive{Kind: kind, Text: prompt[statements[0].start:statements[len(statements)-1].end], LeansBack: statements[0].leansBack()}
	for _, s := range statements {
		d.Everywhere = d.Everywhere || cue("everywhere").in(s.main)
		d.MayReverse = d.MayReverse || s.isReversal() || s.has("second-thought") || cue("change").in(s.whole)
	}
	return d
}

// IsStatedBy reports whether a note is, for the most part, directives.
func IsStatedBy(note string) bool {
	return len(note) <= briefBytes && 2*len(Without(note, Find(note, nil))) < len(note)
}

// IsRequest reports whether a prompt only asks for something, and tells nothing.
func IsRequest(prompt string) bool {
	statements, _ := readAll(prompt, typedLines(prompt))
	return len(statements) > 0 && !slices.ContainsFunc(statements, func(s statement) bool { return !s.requests() })
}

// Without returns what a prompt says besides its directives.
func Without(prompt string, directives []Directive) string {
	for _, d := range directives {
		prompt = strings.Replace(prompt, d.Text, "", 1)
	}
	return strings.TrimSpace(prompt)
}
