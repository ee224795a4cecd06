package redact

import "strings"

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
	if level == plain {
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
	lower := strings.ToLower(name)
	header := text[i] == ':' && (strings.HasSuffix(lower, "authorization") || strings.HasSuffix(lower, "cookie"))
	if setting := text[i] == '=' && tight && isShouted(name); header || setting && opensLine {
		return restOfLine(text, start, level, header)
	} else if setting {
		return bare(text, start, level, func(string, string) bool { return true })
	}
	return bare(text, start, level, func(value, after string) bool {
		return isLiteral(value, after, name, tight && text[i] == '=', opensLine)
	})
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
	} else if length < lookAheadBytes {
		return i + 1, i + 1 + len(value)
	}
	return i + 1, i + 1 + run(text[i+1:], func(c byte) bool { return c != text[i] && c != '\n' })
}

// restOfLine finds a value that may hold spaces.
func restOfLine(text string, start int, level secrecy, header bool) (int, int) {
	inLine := func(c byte) bool { return c != '\n' && c != '\r' && (!header || !isQuote(c)) }
	value := ahead(text, start)
	value = strings.TrimSpace(value[:run(value, inLine)])
	first, rest, _ := strings.Cut(value, " ")
	if !level.hides(value) || !header && !level.hides(first) || header && isPhrase(value) && first != "Basic" {
		return 0, 0
	}
	// What follows a setting may be a comment, more settings, or the command that they are for.
	if !header && (strings.HasPrefix(rest, "#") || strings.ContainsAny(rest, "=/-&|")) {
		return bare(text, start, level, func(string, string) bool { return true })
	}
	return start, start + run(text[start:], inLine)
}

// bare finds a value that ends at a space or a quote.
func bare(text string, start int, level secrecy, accept func(value, after string) bool) (int, int) {
	before := text[max(0, start-maxNameBytes):start]
	inQuery := strings.ContainsAny(before[strings.LastIndexAny(before, " \n")+1:], "?&")
	inValue := func(c byte) bool { return c > ' ' && !isQuote(c) && (c != '&' || !inQuery) }
	rest := ahead(text, start)
	value := rest[:run(rest, inValue)]
	if !level.hides(value) || !accept(value, rest[len(value):]) {
		return 0, 0
	}
	return start, start + run(text[start:], inValue)
}

// isLiteral tells a value in a configuration from an expression in code or a word in prose.
func isLiteral(value, after, name string, tight, opensLine bool) bool {
	word := strings.TrimRight(value, ",;:)}")
	path := run(word, func(c byte) bool { return isAlnum(c) || c == '_' || c == '.' })
	switch {
	case len(word) < 3 || isPlaceholder(word) || isTypeName(word) || strings.IndexByte("&*[{(<|>", word[0]) >= 0:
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
	if start = i + len(flag) + 1; start >= len(text) || text[start-1] != ' ' && (text[start-1] != '=' || flag != "--user") {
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
