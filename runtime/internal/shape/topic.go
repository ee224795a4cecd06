package shape

import (
	"path"
	"strings"
	"unicode"
)

// Topic is what a prompt is about, by its words alone.
type Topic struct {
	terms map[string]bool
	// subjects counts the terms that are no chore.
	subjects int
	// names are files and identifiers, of which one is enough for a match.
	names []string
}

// TopicOf reads a prompt.
func TopicOf(prompt string) Topic {
	const maxNames, leastNameBytes = 32, 6
	t := Topic{terms: Terms(prompt)}
	for term := range t.terms {
		if !chores()[term] {
			t.subjects++
		}
	}
	for _, file := range mentionedFiles(prompt, "") {
		t.names = append(t.names, path.Base(file))
	}
	for word := range strings.FieldsFuncSeq(prompt, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' }) {
		if len(word) >= leastNameBytes && len(t.names) < maxNames && isIdentifier(word) {
			t.names = append(t.names, word)
		}
	}
	return t
}

func isIdentifier(word string) bool {
	var previous rune
	for _, r := range word {
		if unicode.IsLower(previous) && unicode.IsUpper(r) || previous == '_' && unicode.IsLetter(r) {
			return true
		}
		previous = r
	}
	return false
}

// IsEmpty reports whether the prompt is only a word such as "continue".
func (t *Topic) IsEmpty() bool { return len(t.terms) == 0 && len(t.names) == 0 }

// IsChore reports whether the prompt could be that of any task, as "commit it" could.
func (t *Topic) IsChore() bool { return t.subjects == 0 && len(t.names) == 0 }

// shared counts the prompt's terms in a text, and the subjects among them.
func (t *Topic) shared(text string) (terms, subjects int) {
	for term := range Terms(text) {
		if !t.terms[term] {
			continue
		}
		terms++
		if !chores()[term] {
			subjects++
		}
	}
	return terms, subjects
}

// IsMostlyIn is the test for a routine step. A file or a listing has many words,
// so a few in common are chance.
func (t *Topic) IsMostlyIn(text string) bool {
	shared, _ := t.shared(text)
	return containsAny(text, t.names...) || shared > 0 && 4*shared >= 3*len(t.terms)
}

// SubjectsIn counts the prompt's subjects that a text has.
func (t *Topic) SubjectsIn(text string) int {
	_, subjects := t.shared(text)
	return subjects
}

// IsHalfIn reports whether a text has more than half of the prompt's subjects.
func (t *Topic) IsHalfIn(text string) bool { return 2*t.SubjectsIn(text) > t.subjects }

// SharesSubject reports whether a text has any of the prompt's subjects.
func (t *Topic) SharesSubject(text string) bool { return t.SubjectsIn(text) > 0 }

// IsAbout is SharesSubject, for which two words such as "push" and "main" will do as well.
func (t *Topic) IsAbout(text string) bool {
	terms, subjects := t.shared(text)
	return subjects > 0 || terms > 1
}

// Covers reports whether a text has no telling word that the prompt lacks.
func (t *Topic) Covers(text string) bool {
	for term := range Terms(text) {
		if !t.terms[term] {
			return false
		}
	}
	return true
}
