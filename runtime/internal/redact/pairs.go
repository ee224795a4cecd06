package redact

import (
	"slices"
	"strings"
)

// namedBefore judges the "value" that begins at i by the name or key just before
// it, as in a container's environment or an XML attribute.
func namedBefore(text string, i int) secrecy {
	words := strings.FieldsFunc(text[max(0, i-2*maxNameBytes):i], func(r rune) bool { return r >= 128 || !isDotted(byte(r)) })
	words = slices.DeleteFunc(words, func(word string) bool { return !has(word, isLetter) })
	if n := len(words); n >= 3 && isLabel(words[n-3]) {
		return secrecyOf(words[n-2])
	}
	return plain
}

// namedAfter is namedBefore for a name that follows its value in the same object.
func namedAfter(text string, i int) secrecy {
	rest, closer := strings.TrimLeft(ahead(text, i+1), " \t\\"), "\n"
	if rest != "" && isQuote(rest[0]) {
		rest, closer = rest[1:], rest[:1]
	}
	_, rest, _ = strings.Cut(rest, closer)
	var words [2]string
	for w := range words {
		rest = rest[run(rest, isFiller):]
		words[w] = rest[:run(rest, isDotted)]
		rest = rest[len(words[w]):]
	}
	if !isLabel(words[0]) {
		return plain
	}
	return secrecyOf(words[1])
}

// isFiller reports whether a byte neither begins a word nor ends an object, an
// element or an item of a list. Digits are those of line numbers.
func isFiller(c byte) bool { return !isLetter(c) && strings.IndexByte("{}<>-_", c) < 0 }

// block finds the lines of a YAML block whose sign is at i.
func block(text string, i int) (start, end int) {
	start = i + run(ahead(text, i), func(c byte) bool { return strings.IndexByte("|>+-\r", c) >= 0 })
	if !strings.HasPrefix(text[start:], "\n") {
		return 0, 0
	}
	indent := text[start : start+1+run(ahead(text, start+1), isBlank)]
	for end = start; len(indent) > 1 && strings.HasPrefix(text[end:], indent); {
		end += 1 + run(text[end+1:], func(c byte) bool { return c != '\n' })
	}
	return start + len(indent), end
}

// argument finds the second of ("NAME", "value") or of "--name", "value", whose comma is at i.
func argument(text string, i int) (start, end int) {
	start = i + 1 + run(ahead(text, i+1), isBlank)
	if i == 0 || !isQuote(text[i-1]) || start == len(text) || !isQuote(text[start]) {
		return 0, 0
	}
	name, _ := nameBefore(text, i)
	if level := optionOf(name); level != plain && !strings.HasPrefix(text[start+1:], "-") {
		return quoted(text, start, level)
	}
	if !strings.HasSuffix(text[:i], "("+text[i-1:i]+name+text[i-1:i]) {
		return 0, 0
	}
	start, end = quoted(text, start, secrecyOf(name))
	if !isShouted(name) && isPhrase(text[start:end]) {
		return 0, 0
	}
	return start, end
}

// element finds the text of <password>…</password>, whose first '>' is at i.
func element(text string, i int) (start, end int) {
	name, _ := nameBefore(text, i)
	if !strings.HasSuffix(text[:i], "<"+name) {
		return 0, 0
	}
	value, after, _ := strings.Cut(ahead(text, i+1), "<")
	if !strings.HasPrefix(after, "/"+name+">") || !secrecyOf(name).hides(value) {
		return 0, 0
	}
	return i + 1, i + 1 + len(value)
}

// spaced finds a value that only the space at i parts from its name, as in .netrc,
// a Dockerfile, SQL or a sentence. Outside SQL's quotes it must look like no word.
func spaced(text string, i int) (start, end int) {
	const leastBytes, leastOneCaseBytes = 8, 16
	start = i + 1
	if i == 0 || start == len(text) || !isLetter(text[i-1]) {
		return 0, 0
	}
	before := text[max(0, i-maxNameBytes):i]
	if text[start] == '\'' {
		if upper := strings.ToUpper(before); strings.HasSuffix(before, " PASSWORD") || strings.HasSuffix(upper, "WITH PASSWORD") || strings.HasSuffix(upper, "IDENTIFIED BY") {
			return quoted(text, start, certain)
		}
		return 0, 0
	}
	value := ahead(text, start)
	value = strings.TrimRight(value[:wordLength(value)], ".,;")
	if len(value) < leastBytes || !has(value, isDigit) || isPhrase(value) || strings.ContainsAny(value, ".:()[]<>") || value[0] == '/' || value[0] == '-' ||
		len(value) < leastOneCaseBytes && (!has(value, isLower) || !has(value, isUpper)) {
		return 0, 0
	}
	before = strings.TrimSuffix(before, " is")
	if name, _ := nameBefore(before, len(before)); secrecyOf(name) != certain || isPlaceholder(value) || isTerm(value) {
		return 0, 0
	}
	return start, start + len(value)
}

// shortFlags are the programs that take a password after one letter. To MySQL's,
// a word after a space is the database.
var shortFlags = [...]struct{ program, flag string }{
	{"mysql", "-p"}, {"mariadb", "-p"}, {"sshpass", "-p "}, {" login", "-p "}, {"mongo", "-p "}, {"redis-cli", "-a "}, {"sqlcmd", "-P "},
}

// shortFlagged finds the password of such an option at i.
func shortFlagged(text string, i int) (start, end int) {
	for _, f := range shortFlags {
		start = i + len(f.flag)
		if start >= len(text) || !strings.HasPrefix(text[i:], f.flag) {
			continue
		}
		command := text[max(0, i-lookAheadBytes):i]
		at := strings.LastIndex(command, f.program)
		if at < 0 || strings.ContainsAny(command[at:], "\n;&|") || strings.Contains(command[at:], " "+f.flag) {
			continue
		}
		if isQuote(text[start]) {
			return quoted(text, start, certain)
		}
		return bare(text, start, certain, func(value, _ string) bool { return value[0] != '-' })
	}
	return 0, 0
}
