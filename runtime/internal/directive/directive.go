// Package directive finds what a user asks an agent to keep to: rules, preferences and
// decisions, each with its reason. It goes by the wording, which cues.txt describes, and
// uses no model. When in doubt it finds nothing, since a false rule is told to every session.
//
// It does no I/O, and may import package sentence.
package directive

import (
	"regexp"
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
	maxSequels = 3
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
	statements, typedBytes := make([][]statement, len(lines)), 0
	for i, l := range lines {
		statements[i], typedBytes = readLine(prompt, l), typedBytes+l.end-l.start
	}
	all := slices.Concat(statements...)
	if len(all) == 0 || len(all) > 1 && cue("paste-precedes").in(all[len(all)-1].main) {
		return nil
	}
	// A fault that is told later on is more often a rule's reason than a task.
	isLong := typedBytes > briefBytes
	hasTask := isLong || cue("trouble").in(all[0].main) || slices.ContainsFunc(all, func(s statement) bool { return s.requests() })
	for i, l := range lines {
		if l.listed && len(statements[i]) > 0 {
			found = append(found, directiveOf(prompt, Rule, statements[i]))
		} else {
			found = append(found, findInLine(prompt, statements[i], setting{hasTask, isLong || hasTask && l.item, hasRuleOn})...)
		}
	}
	return found
}

// aside is where a sentence turns from a task to something that is to last.
var aside = regexp.MustCompile(`(?i)(?:,? (?:and|but)|,),? ((?:from now on|going forward|by the way|btw|in general|for next time|don'?t ever|do not ever)\b|(?:never|always) \w+)`)

// readLine returns a line's sentences. One that sets a task and then turns aside counts as two.
func readLine(prompt string, l line) (statements []statement) {
	at := l.start
	for one := range sentence.All(prompt[l.start:l.end]) {
		at += strings.Index(prompt[at:], one)
		whole := span{at, at + len(one)}
		at = whole.end
		if turn := aside.FindStringSubmatchIndex(one); turn != nil && turn[0] > 0 {
			task, rest := read(prompt, span{whole.start, whole.start + turn[0]}), read(prompt, span{whole.start + turn[2], whole.end})
			// "Add a retry and always log it" is all one task.
			if cue("task").in(task.main) && !cue("quoting").in(task.whole) && (one[turn[0]] == ',' || cue("lasting").in(rest.whole)) {
				statements = append(statements, task, rest)
				continue
			}
		}
		statements = append(statements, read(prompt, whole))
	}
	return statements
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

// IsUnderRulesHeading reports whether a section of a file is headed as one on how to work, such as
// "Code style". Its first line has its headings, joined by " > ".
func IsUnderRulesHeading(section string) bool {
	line, _, _ := strings.Cut(section, "\n")
	headings := strings.Split(line, " > ")
	// The first of several is the file's title, which may well be "Guidelines".
	return cue("rules-heading").in(plain(strings.Join(headings[min(1, len(headings)-1):], " ")))
}

// IsRequest reports whether a prompt only asks for something, and tells nothing.
func IsRequest(prompt string) bool {
	var statements []statement
	for _, l := range typedLines(prompt) {
		statements = append(statements, readLine(prompt, l)...)
	}
	return len(statements) > 0 && !slices.ContainsFunc(statements, func(s statement) bool { return !s.requests() })
}

// IsChoice reports whether the answer to an agent's question settles something that lasts.
// Leave to do one thing does not, and nor does the order of the work.
func IsChoice(question, answer string) bool {
	question, answer = plain(question), plain(answer)
	return answer != "" && !cue("consent").in(answer) && !cue("procedure").in(question) && !cue("passing").in(question+" , "+answer)
}

// Without returns what a prompt says besides its directives.
func Without(prompt string, directives []Directive) string {
	for _, d := range directives {
		prompt = strings.Replace(prompt, d.Text, "", 1)
	}
	return strings.TrimSpace(prompt)
}
