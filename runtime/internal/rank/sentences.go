package rank

import (
	"iter"
	"strings"
	"unicode/utf8"
)

const questionMarks = "?？؟"

// sentences yields a text's sentences, each with its closing mark. A point within
// a word, as in a version or a host's name, ends none.
func sentences(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for start, at := 0, 0; start < len(text); {
			i := strings.IndexAny(text[at:], ".!\n。！"+questionMarks)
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

var titles = wordSet("Mr. Mrs. Ms. Dr. Prof. St. No. vs. e.g. i.e.")

func endsInTitle(text string) bool { return titles[text[strings.LastIndexByte(text, ' ')+1:]] }

func isQuestion(sentence string) bool {
	last, _ := utf8.DecodeLastRuneInString(sentence)
	return strings.ContainsRune(questionMarks, last)
}

// askingShare returns the part of a text that is questions.
func askingShare(text string) float64 {
	if !strings.ContainsAny(text, questionMarks) {
		return 0
	}
	asking := 0
	for sentence := range sentences(text) {
		if isQuestion(sentence) {
			asking += len(sentence)
		}
	}
	return float64(asking) / float64(len(text))
}

// isBareQuestion reports whether a text asks and tells nothing. A long question, or
// one with a clause before it, tends to tell something on the way.
func isBareQuestion(text string) bool {
	const longestBytes, most = 100, 0.9
	return len(text) <= longestBytes && askingShare(text) >= most && !strings.ContainsAny(text, ",;")
}

// LastQuestion returns the last sentence of a text that asks something, or "".
func LastQuestion(text string) (last string) {
	for sentence := range sentences(text) {
		if isQuestion(sentence) {
			last = sentence
		}
	}
	return last
}
