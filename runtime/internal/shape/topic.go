package shape

import (
	"path"
	"strings"
	"unicode"
)

// Topic is what a prompt is about, by its words alone.
type Topic struct {
	terms map[string]bool
	// names are files and identifiers, of which one is enough for a match.
	names []string
}

// TopicOf reads a prompt.
func TopicOf(prompt string) Topic {
	const maxNames, leastNameBytes = 32, 6
	t := Topic{terms: Terms(prompt)}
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

// IsIn reports whether a text is about the topic. share is its keyword score as
// a part of a full match's, in which rare words weigh more. The longer a
// prompt, the less of it one memory can hold, but one shared word is chance.
func (t *Topic) IsIn(text string, share float64) bool {
	if containsAny(text, t.names...) {
		return true
	}
	shared := 0
	for term := range Terms(text) {
		if t.terms[term] {
			shared++
		}
	}
	switch shared {
	case 0:
		return false
	case 1:
		return len(t.terms) == 1
	default:
		return 2*shared >= len(t.terms) || share >= 0.25 || shared >= 4 && share >= 0.1
	}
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
