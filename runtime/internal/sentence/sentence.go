// Package sentence cuts prose into sentences.
//
// It imports only the standard library.
package sentence

import (
	"iter"
	"slices"
	"strings"
	"unicode/utf8"
)

// questionMarks are those that end a question.
const questionMarks = "?？؟"

// HasQuestion reports whether a text has a question mark.
func HasQuestion(text string) bool {
	for _, mark := range questionMarks {
		if strings.ContainsRune(text, mark) {
			return true
		}
	}
	return false
}

// nextMark returns the position of the first mark that may end a sentence, or -1.
func nextMark(text string) int {
	for i, r := range text {
		if r == '.' || r == '!' || r == '?' || r == '\n' || r >= utf8.RuneSelf && strings.ContainsRune("。！"+questionMarks, r) {
			return i
		}
	}
	return -1
}

// All yields a text's sentences, each with its closing mark. A point within
// a word, as in a version or a host's name, ends none.
func All(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for start, at := 0, 0; start < len(text); {
			i := nextMark(text[at:])
			if i < 0 {
				yield(strings.TrimSpace(text[start:]))
				return
			}
			mark, size := utf8.DecodeRuneInString(text[at+i:])
			at += i + size
			if size == 1 && mark != '\n' && at < len(text) && text[at] != ' ' && text[at] != '\n' || mark == '.' && endsInTitle(text[start:at]) {
				continue
			}
			if sentence := strings.TrimSpace(text[start:at]); sentence != "" && !yield(sentence) {
				return
			}
			start = at
		}
	}
}

var titles = strings.Fields("Mr. Mrs. Ms. Dr. Prof. St. No. vs. e.g. i.e.")

func endsInTitle(text string) bool {
	return slices.Contains(titles, text[strings.LastIndexByte(text, ' ')+1:])
}

// IsQuestion reports whether a sentence ends in a question mark.
func IsQuestion(sentence string) bool {
	last, _ := utf8.DecodeLastRuneInString(sentence)
	return strings.ContainsRune(questionMarks, last)
}
