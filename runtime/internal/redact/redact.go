// Package redact removes private spans and credentials from text and JSON.
//
// Every rule looks a bounded way ahead or consumes what it reads, so the cost
// is linear. It uses no regexp, which a hook would pay to compile. It imports
// only the standard library and jsontext.
package redact

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"
	"unicode/utf8"
)

// What stands in the place of a credential, and of a private span.
const (
	Mark        = "[redacted]"
	PrivateMark = "[private]"
)

// lookAheadBytes bounds what a rule reads before it decides.
const lookAheadBytes = 512

// Text returns text without its secrets.
func Text(text string) string { return new(spans).clean(text) }

// Shortened is [Text] for a text that something else has cut short. Its last
// word may be too little of a key to be known, so that goes unless it is plain.
func Shortened(text string) string {
	text = Text(text)
	start := len(text)
	for start > 0 && text[start-1] > ' ' && text[start-1] < utf8.RuneSelf {
		start--
	}
	if last := text[start:]; strings.HasSuffix(last, "]") || !has(last, isDigit) && (last == "" || !hasBothCases(last[1:])) && !strings.ContainsAny(last, ":=") {
		return text
	}
	return text[:start]
}

// Entity returns an entity id with a hash in the place of a name that holds a secret.
func Entity(id string) string {
	if Text(id) == id {
		return id
	}
	kind := "entity:"
	if parts := strings.SplitN(id, ":", 3); len(parts) == 3 && parts[0] == "node" && Text(parts[1]) == parts[1] {
		kind = "node:" + parts[1] + ":"
	}
	sum := sha256.Sum256([]byte(id))
	return kind + hex.EncodeToString(sum[:16])
}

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
		cleaned := dropTold(dropCredentials(text))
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
		case s.privateDepth == 0 && i > 0 && text[i-1] == '`' && strings.HasPrefix(text[i+length:], "` "): // It is only spoken of.
		case !closes:
			s.privateDepth++
			if s.privateDepth == 1 {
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
		if isSpokenOf(ahead(text, end)) {
			out.WriteString(dropKeyTail(text[:end]))
			text = text[end:]
			continue
		}
		out.WriteString(dropKeyTail(text[:start]) + Mark)
		text, s.inKey = text[end:], true
	}
}

// isSpokenOf reports whether the first line of an armour is followed by a sentence, and by no key.
func isSpokenOf(after string) bool {
	words := strings.TrimLeft(after, "\"'`,.")
	return len(words) > 2 && words[0] == ' ' && isLetter(words[1]) && isLower(words[2]) && !holdsRandom(after)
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
	known := prefixes()
	return dropFound(text, func(i int) (start, end int) {
		switch c := text[i]; {
		case c == ':' && strings.HasPrefix(text[i:], "://"):
			return urlPassword(text, i+len("://"))
		case c == ':' && i > 0 && isDigit(text[i-1]):
			if start, end = botToken(text, i); end > start {
				return start, end
			}
			return assigned(text, i)
		case c == ':' || c == '=':
			return assigned(text, i)
		case c == '-':
			return flagged(text, i)
		case c == ',':
			return argument(text, i)
		case c == '>':
			return element(text, i)
		case c == ' ':
			return spaced(text, i)
		case c == '/':
			return urlPath(text, i)
		case c == '?' || c == '&':
			return urlParameter(text, i)
		case isAlnum(c):
			return known.token(text, i)
		}
		return 0, 0
	})
}

// dropFound puts a mark in the place of whatever a rule finds from each byte.
func dropFound(text string, rule func(i int) (start, end int)) string {
	var out strings.Builder
	kept := 0
	for i := 0; i < len(text); i++ {
		if start, end := rule(i); end > start && start >= kept && !strings.HasPrefix(text[start:], Mark) {
			out.WriteString(text[kept:start])
			out.WriteString(Mark)
			kept, i = end, max(i, end-1)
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
