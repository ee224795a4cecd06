package redact

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// assigned finds the value that the ':' or '=' at i gives to a secret's name, in
// an .env line, a header, a query, YAML, JSON or code.
func assigned(text string, i int) (start, end int) {
	name, opensLine := nameBefore(text, i)
	level := secrecyOf(name)
	if strings.EqualFold(name, "value") {
		level = max(namedBefore(text, i), namedAfter(text, i))
	} else if name == "PASS" && text[i] == '=' {
		level = likely // With a colon it is a test's verdict.
	} else if start, end = members(text, i, vaultOf(name)); end > start {
		return start, end
	}
	if level == plain || isExpansionIfSet(text, i, name) {
		return 0, 0
	}
	start = i + 1
	if declared, _, ok := strings.Cut(ahead(text, start), " = "); ok && text[i] == ':' && isTypeName(strings.TrimLeft(declared, " &")) {
		start += len(declared) + len(" =")
	}
	if start < len(text) && (text[i] == ':' && text[start] == '=' || text[i] == '=' && text[start] == '>') {
		start++
	}
	tight := run(ahead(text, start), isBlank) == 0
	start += run(ahead(text, start), isBlank)
	if strings.HasPrefix(text[start:], `\"`) {
		start++
	}
	switch {
	case start == len(text) || text[start] == '=' || text[start] == ':':
		return 0, 0
	case isQuote(text[start]):
		return quoted(text, start, level)
	case text[i] == ':' && (text[start] == '|' || text[start] == '>') && level == certain:
		return block(text, start)
	case text[i] == ':' && tight && !isQuote(text[i-1]) && isResource(text, i, name, level):
		return 0, 0
	}
	if text[i] == ':' && hasAnySuffix(strings.ToLower(name), "authorization", "cookie") {
		return header(text, start, level)
	} else if text[i] == '=' && tight && isShouted(name) {
		return setting(text, start, level, name, opensLine)
	}
	return bare(text, start, level, func(value, after string) bool {
		return isLiteral(value, after, name, tight && text[i] == '=', opensLine)
	})
}

// isExpansionIfSet reports whether the sign at i is that of a shell's ${NAME:+word $NAME},
// which gives the name no value. Without the second $NAME, it could be a default that begins with a plus.
func isExpansionIfSet(text string, i int, name string) bool {
	rest, opens := strings.CutPrefix(ahead(text, i), ":+")
	if !opens || !strings.HasSuffix(text[:i], "${"+name) {
		return false
	}
	rest, _, _ = strings.Cut(rest, "}")
	before, _, usesName := strings.Cut(strings.ReplaceAll(rest, "${", "$"), "$"+name)
	words := strings.FieldsFunc(before, func(r rune) bool { return strings.ContainsRune(" :=\"'", r) })
	return usesName && !slices.ContainsFunc(words, func(word string) bool { return lookOf(word) != ordinary })
}

// isResource tells an entity id or a resource's name, such as node:secret:42, from
// a header with no space after the colon at i.
func isResource(text string, i int, name string, level secrecy) bool {
	from := i - len(name)
	return level != certain || strings.HasSuffix(strings.ToLower(name), "secret") || from > 0 && strings.IndexByte(":/", text[from-1]) >= 0 ||
		text[i+1] == '/' || strings.HasPrefix(text[i+1+run(ahead(text, i+1), isWord):], ":")
}

// nameBefore returns the name that ends before the sign at i, and whether only
// indentation, a line number, a diff's sign or "export" comes before it.
func nameBefore(text string, i int) (name string, opensLine bool) {
	const maxGapBytes = 32
	end := i
	for end > 0 && i-end < maxGapBytes && (isBlank(text[end-1]) || isQuote(text[end-1]) || text[end-1] == '\\' || text[end-1] == ']') {
		end--
	}
	start := end
	for start > 0 && end-start < maxNameBytes && isDotted(text[start-1]) {
		start--
	}
	if start > 0 && text[start-1] == '[' {
		return "", false // An index, or one of the marks.
	}
	before := text[max(0, start-maxGapBytes):start]
	before = strings.TrimSuffix(before[strings.LastIndexByte(before, '\n')+1:], "export ")
	return text[start:end], !has(before, isLetter) && !strings.ContainsAny(before, `{("'`)
}

// quoted finds a value in the quotes that open at i.
func quoted(text string, i int, level secrecy) (start, end int) {
	rest, escaped := ahead(text, i+1), text[i-1] == '\\'
	length := 0
	for length < len(rest) && rest[length] != text[i] && rest[length] != '\n' {
		if rest[length] == '\\' && !escaped {
			length++
		}
		length++
	}
	length = min(length, len(rest))
	// A quote that follows `"Password: ` closes a string, and code comes after it.
	if value := strings.TrimSuffix(rest[:length], `\`); !level.hides(value) || strings.IndexByte(" ),;", value[0]) >= 0 {
		return 0, 0
	} else if length < lookAheadBytes && !strings.HasPrefix(rest[length:], text[i:i+1]) {
		return i + 1, i + 1 + wordLength(value) // The quote is never closed.
	} else if length < lookAheadBytes {
		return i + 1, i + 1 + len(value)
	}
	return i + 1, i + 1 + run(text[i+1:], func(c byte) bool { return c != text[i] && c != '\n' })
}

// header finds a scheme and its credential, or cookies. Either may be a list.
func header(text string, start int, level secrecy) (int, int) {
	end := start + valueLength(text, start, lookAheadBytes)
	scheme := text[start:end]
	more := run(scheme, isWord) == len(scheme) && (isPhrase(scheme) || strings.HasPrefix(scheme, "AWS"))
	if more && strings.HasPrefix(text[end:], " ") {
		end += 1 + valueLength(text, end+1, lookAheadBytes)
	}
	if value := text[start:end]; !level.hides(value) || isPhrase(value) && (!strings.Contains(value, "=") || strings.HasSuffix(value, "=")) && (scheme != "Basic" || !has(value[1:], isUpper)) {
		return 0, 0
	}
	for end += wordLength(text[end:]); hasAnySuffix(text[:end], ",", ";") && strings.HasPrefix(text[end:], " "); {
		next := ahead(text, end+1)
		if !strings.HasPrefix(next[run(next, isDotted):], "=") {
			break
		}
		end += 1 + wordLength(text[end+1:])
	}
	return start, end
}

// setting finds the value of NAME=value.
func setting(text string, from int, level secrecy, name string, opensLine bool) (start, end int) {
	start, end = bare(text, from, level, func(value, _ string) bool { return !isPlainToken(name, value) })
	if end == start || !opensLine || run(text[start:end], isLetter) < end-start || !strings.Contains(name, "PASS") {
		return start, end
	}
	// A passphrase has several words, and in a file of settings so may a password.
	rest, nextLine, _ := strings.Cut(ahead(text, end), "\n")
	words, earlier := strings.Fields(rest), text[max(0, start-lookAheadBytes):max(0, start-len(name)-len("\n="))]
	if len(words) == 0 || strings.ContainsAny(rest, "#=/-&|") || vocabulary().roleOf(words[0]) != 0 {
		return start, end
	}
	if strings.HasSuffix(name, "PHRASE") || len(words) == 1 && has(rest, isDigit) || opensSetting(nextLine) || opensSetting(earlier[strings.LastIndexByte(earlier, '\n')+1:]) {
		end += len(strings.TrimRight(rest, " \r"))
	}
	return start, end
}

// isPlainToken tells STYLE_TOKEN=watercolor from a token that lets someone in.
func isPlainToken(name, value string) bool {
	value = strings.TrimRight(value, ".,;")
	return strings.HasSuffix(name, "_TOKEN") && secrecyOf(strings.ToLower(name)) != certain && run(value, isLower) == len(value) && len(value) < leastKeyBytes &&
		isReadable(value) && !hasAnySuffix(name, "ADMIN_TOKEN", "ROOT_TOKEN", "SECRET_TOKEN", "VAULT_TOKEN")
}

// bare finds a value that is not in quotes.
func bare(text string, start int, level secrecy, accept func(value, after string) bool) (int, int) {
	rest := ahead(text, start)
	value := rest[:valueLength(text, start, lookAheadBytes)]
	if !level.hides(value) || !accept(value, rest[len(value):]) {
		return 0, 0
	}
	return start, start + valueLength(text, start, len(text))
}

// isLiteral tells a value in a configuration from an expression in code or a word in prose.
func isLiteral(value, after, name string, tight, opensLine bool) bool {
	word := strings.TrimRight(value, ",;:)}")
	path := run(word, func(c byte) bool { return isAlnum(c) || c == '_' || c == '.' })
	switch {
	case len(word) < 3 || isPlaceholder(word) || isTypeName(word) || strings.IndexByte("&*[{(<|>", word[0]) >= 0:
		return false
	case !has(word, isAlnum) && word[0] >= utf8.RuneSelf: // A sentence in another script.
		return false
	case path < len(word) && strings.IndexByte("([{<", word[path]) >= 0:
		return false
	case path == len(word) && isLetter(word[0]) && !has(word, isDigit) && len(word) < 20:
		// A word of letters, which could as well be a variable.
		isVariable := strings.ContainsAny(word, "._") || secrecyOf(word) != plain || strings.EqualFold(word, name)
		line, _, _ := strings.Cut(after, "\n")
		return !isVariable && (tight && !strings.ContainsAny(value, ",)") || opensLine && word == value && strings.TrimSpace(line) == "")
	default:
		return path < len(word) || !strings.ContainsAny(word, "._") || !isPhrase(word)
	}
}

// flagged finds the value of an option at i: --password VALUE, or curl's -u USER:VALUE.
func flagged(text string, i int) (start, end int) {
	if i == 0 || !isBlank(text[i-1]) {
		return 0, 0
	}
	if start, end = shortFlagged(text, i); end > start {
		return start, end
	}
	rest := ahead(text, i)
	flag := rest[:run(rest, isWord)]
	start = i + len(flag) + 1
	if start >= len(text) || text[start-1] != ' ' && (text[start-1] != '=' || flag != "--user") {
		return 0, 0
	}
	if flag == "-u" || flag == "--user" {
		user, _, ok := strings.Cut(ahead(text, start), ":")
		if !ok || strings.ContainsAny(user, " \n") || !strings.Contains(text[max(0, i-lookAheadBytes):i], "curl") {
			return 0, 0
		}
		return bare(text, start+len(user)+1, certain, func(value, _ string) bool { return value[0] != '/' })
	}
	level := optionOf(flag)
	if level == plain {
		return 0, 0
	}
	if isQuote(text[start]) {
		return quoted(text, start, level)
	}
	return bare(text, start, level, func(value, _ string) bool {
		return value[0] != '-' && run(value, isLower) < len(value) && run(value, isUpper) < len(value)
	})
}
