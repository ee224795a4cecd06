package redact

import (
	"slices"
	"strings"
)

// members finds all that is inside a collection of secrets, whose sign is at i. A
// list or a YAML block often holds only their names, so there a value decides.
func members(text string, i int, level secrecy) (start, end int) {
	if level == plain {
		return 0, 0
	}
	opening := i + 1 + run(ahead(text, i+1), isBlank)
	switch inside := ahead(text, opening); {
	case strings.HasPrefix(inside, "{") && level == certain:
		if has(inside[1:1+run(inside[1:], isFiller)], isQuote) {
			return opening + 1, closing(text, opening, '}')
		}
	case strings.HasPrefix(inside, "{") && holdsRandom(inside[:closing(inside, 0, '}')]):
		return opening + 1, closing(text, opening, '}')
	case strings.HasPrefix(inside, "[") && holdsRandom(inside[:closing(inside, 0, ']')]):
		return opening + 1, closing(text, opening, ']')
	case text[i] == ':' && level == certain:
		start, end = block(inside, 0)
		if end > start && holdsRandom(inside[start:end]) {
			return block(text, opening)
		}
	}
	return 0, 0
}

// closing finds the partner of the bracket at i. One left open runs to the end.
func closing(text string, i int, closer byte) int {
	depth, inString := 0, false
	for end := i; end < len(text); end++ {
		switch c := text[end]; {
		case c == '"' || c == '\n':
			inString = c == '"' && !inString
		case c == text[i] && !inString:
			depth++
		case c == closer && !inString:
			depth--
			if depth == 0 {
				return end
			}
		}
	}
	return len(text)
}

// holdsRandom reports whether a text has a long word of digits and both cases.
func holdsRandom(text string) bool {
	const leastBytes = 12
	words := strings.FieldsFunc(text, func(r rune) bool { return r >= 128 || !isAlnum(byte(r)) })
	return slices.ContainsFunc(words, func(word string) bool {
		return len(word) >= leastBytes && has(word, isDigit) && (has(word, isLower) && has(word, isUpper) || len(word) >= 2*leastBytes)
	})
}
