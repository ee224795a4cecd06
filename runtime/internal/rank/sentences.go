package rank

import (
	"strings"

	"github.com/memrt/memrt/runtime/internal/sentence"
)

// askingShare returns the part of a text that is questions.
func askingShare(text string) float64 {
	if !sentence.HasQuestion(text) {
		return 0
	}
	asking := 0
	for one := range sentence.All(text) {
		if sentence.IsQuestion(one) {
			asking += len(one)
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
	for one := range sentence.All(text) {
		if sentence.IsQuestion(one) {
			last = one
		}
	}
	return last
}
