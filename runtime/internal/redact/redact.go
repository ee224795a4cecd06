// Package redact removes private spans and credentials from text and JSON.
//
// Every rule looks a bounded way ahead or consumes what it reads, so the cost
// is linear. It uses no regexp, which a hook would pay to compile. It imports
// only the standard library and jsontext.
package redact

import "strings"

// What stands in the place of a credential, and of a private span.
const (
	Mark        = "[redacted]"
	PrivateMark = "[private]"
)

// lookAheadBytes bounds what a rule reads before it decides.
const lookAheadBytes = 512

// Text returns text without its secrets.
func Text(text string) string { return new(spans).clean(text) }

// spans is what is still open at the end of a string. A diff comes as a list of
// lines, so a span may go on in the next.
type spans struct {
	privateDepth int
	inKey        bool
}

func (s *spans) clean(text string) string {
	text = s.dropKeys(s.dropPrivate(text))
	// A mark is a word boundary, so it can bare a credential that was glued on.
	for range 3 {
		cleaned := dropCredentials(text)
		if cleaned == text {
			break
		}
		text = cleaned
	}
	return text
}

// dropPrivate removes <private> spans. They nest, and one left open runs to the end.
func (s *spans) dropPrivate(text string) string {
	var out strings.Builder
	kept := 0
	for i := 0; i < len(text); i++ {
		next := strings.IndexByte(text[i:], '<')
		if next < 0 {
			break
		}
		i += next
		switch length, closes := privateTag(text[i:]); {
		case length == 0:
		case !closes:
			if s.privateDepth++; s.privateDepth == 1 {
				out.WriteString(text[kept:i] + PrivateMark)
			}
		case s.privateDepth > 0:
			s.privateDepth--
			kept = i + length
		}
	}
	if s.privateDepth > 0 {
		return out.String()
	} else if kept == 0 {
		return text
	}
	return out.String() + text[kept:]
}

// privateTag returns the length of the tag that text begins with, or 0.
func privateTag(text string) (length int, closes bool) {
	const name, maxTagBytes = "private", 128
	text = text[:min(len(text), maxTagBytes)]
	rest, closes := strings.CutPrefix(text[1:], "/")
	if len(rest) <= len(name) || !strings.EqualFold(rest[:len(name)], name) {
		return 0, false
	}
	rest = rest[len(name):]
	end := strings.IndexAny(rest, "<>")
	if end < 0 || rest[end] != '>' || strings.TrimSpace(rest[:end]) != "" && (rest[0] != ' ' || !strings.Contains(rest[:end], "=")) {
		return 0, false
	}
	return len(text) - len(rest) + end + 1, closes
}

// dropKeys removes private keys in PEM or PGP armour. One with no end runs to the end.
func (s *spans) dropKeys(text string) string {
	var out strings.Builder
	for {
		if s.inKey {
			_, end := armour(text, "-----END ")
			if end == 0 {
				return out.String()
			}
			text, s.inKey = text[end:], false
		}
		start, end := armour(text, "-----BEGIN ")
		if end == 0 {
			return out.String() + dropKeyTail(text)
		}
		out.WriteString(dropKeyTail(text[:start]) + Mark)
		text, s.inKey = text[end:], true
	}
}

// dropKeyTail removes what a partial read shows of a key: its last lines, up to
// an end that has no beginning.
func dropKeyTail(text string) string {
	const leastLineBytes = 40
	_, end := armour(text, "-----END ")
	for i := 0; i < end; i++ {
		length := run(text[i:], func(c byte) bool { return isAlnum(c) || c == '+' || c == '/' })
		if length >= leastLineBytes {
			return text[:i] + Mark + text[end:]
		}
		i += length
	}
	return text
}

// armour finds the first line of a private key's armour that has an opening.
func armour(text, opening string) (start, end int) {
	const maxLabelBytes = 48
	for at := 0; ; {
		next := strings.Index(text[at:], opening)
		if next < 0 {
			return 0, 0
		}
		start, at = at+next, at+next+len(opening)
		if label, _, ok := strings.Cut(text[at:min(len(text), at+maxLabelBytes)], "-----"); ok && strings.Contains(label, "PRIVATE KEY") {
			return start, at + len(label) + len("-----")
		}
	}
}

// dropCredentials tries each rule wherever it could begin.
func dropCredentials(text string) string {
	var out strings.Builder
	kept := 0
	for i := 0; i < len(text); i++ {
		var start, end int
		switch c := text[i]; {
		case c == ':' && strings.HasPrefix(text[i:], "://"):
			start, end = urlPassword(text, i+len("://"))
		case c == ':' || c == '=':
			start, end = assigned(text, i)
		case c == '-':
			start, end = flagged(text, i)
		case c == ',':
			start, end = argument(text, i)
		case c == '>':
			start, end = element(text, i)
		case c == ' ':
			start, end = spaced(text, i)
		case isLetter(c):
			start, end = token(text, i)
		}
		if end > start && !strings.HasPrefix(text[start:], Mark) {
			out.WriteString(text[kept:start])
			out.WriteString(Mark)
			kept, i = end, end-1
		}
	}
	if kept == 0 {
		return text
	}
	return out.String() + text[kept:]
}

func isLower(c byte) bool  { return 'a' <= c && c <= 'z' }
func isUpper(c byte) bool  { return 'A' <= c && c <= 'Z' }
func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isLetter(c byte) bool { return isLower(c) || isUpper(c) }
func isAlnum(c byte) bool  { return isLetter(c) || isDigit(c) }
func isWord(c byte) bool   { return isAlnum(c) || c == '_' || c == '-' }
func isBlank(c byte) bool  { return c == ' ' || c == '\t' }
func isQuote(c byte) bool  { return c == '"' || c == '\'' || c == '`' }

// run returns how many bytes at the start of text are of a class.
func run(text string, class func(byte) bool) int {
	for i := range len(text) {
		if !class(text[i]) {
			return i
		}
	}
	return len(text)
}

func has(text string, class func(byte) bool) bool {
	return run(text, func(c byte) bool { return !class(c) }) < len(text)
}

func ahead(text string, from int) string { return text[from:min(len(text), from+lookAheadBytes)] }
