package redact

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// look is how much a word looks like a secret, whatever is around it.
type look int

const (
	ordinary look = iota
	// number could be a PIN.
	number
	// weak has letters and digits, as hunter2 does.
	weak
	// mixed has digits and both cases, as Summer2026 does, and some names in code.
	mixed
	// hashed is hex, a UUID or a ULID: far more often an id than a key.
	hashed
	// cryptic has a password's punctuation, or is random.
	cryptic
)

const (
	passwordSigns  = "!@#$%^&*?"
	leastKeyBytes  = 16
	leastWeakBytes = 6
)

func lookOf(word string) look {
	const leastPINDigits, leastMixedBytes = 4, 8
	hasSign := strings.ContainsAny(strings.Trim(word, "*?!"), passwordSigns) || strings.HasSuffix(word, "!") && has(word, isDigit)
	switch {
	case len(word) >= leastPINDigits && run(word, isDigit) == len(word):
		return number
	case len(word) < leastWeakBytes || !has(word, isLetter) || isPlaceholder(word) || isReference(word):
		return ordinary
	case isHash(word):
		return hashed
	case looksRandom(word):
		return cryptic
	case hasSign && len(word) >= leastMixedBytes && (has(word, isDigit) || hasBothCases(word[1:])) && !isCode(word):
		return cryptic
	case isCode(word) || strings.ContainsAny(word, "./:=") || isTerm(word) || !has(word, isDigit) && !hasSign:
		return ordinary
	case len(word) >= leastMixedBytes && hasBothCases(word):
		return mixed
	}
	return weak
}

func hasBothCases(word string) bool { return has(word, isLower) && has(word, isUpper) }

// isReference reports whether a word is an address, a path, an option, a variable or a digest.
func isReference(word string) bool {
	if strings.Contains(word, "://") || strings.Contains(word, Mark) || isEmail(word) || isRelease(word) {
		return true
	}
	if word[0] == '$' && strings.HasPrefix(word[1+run(word[1:], isCapital):], "/") {
		return true
	}
	if word[0] == '/' {
		return !looksRandom(word) || strings.Count(word, "/") > 2
	}
	return hasAnyPrefix(word, "./", "../", "~/", "--", "0x", "h1:", "sha1-", "sha256:", "SHA256:", "sha256-", "sha384-", "sha512-") ||
		strings.IndexByte("$@#%&*", word[0]) >= 0 && run(word[1:], isDotted) == len(word)-1 && (!has(word, isDigit) || !hasBothCases(word))
}

func isEmail(word string) bool {
	user, host, _ := strings.Cut(word, "@")
	ending := host[strings.LastIndexByte(host, '.')+1:]
	return user != "" && len(ending) > 1 && len(ending) < len(host) && run(host, isDotted) == len(host) && run(ending, isLower) == len(ending)
}

// isRelease reports whether a word is like react@18.2.0.
func isRelease(word string) bool {
	_, version, _ := strings.Cut(word, "@")
	version = strings.TrimLeft(version, "v^~")
	major := run(version, isDigit)
	return major > 0 && strings.HasPrefix(version[major:], ".")
}

// isCode reports whether a word is a call, an index, a tag or a format.
func isCode(word string) bool {
	return strings.ContainsAny(word, `([{<|\`) && (!has(word, isDigit) || !strings.ContainsAny(word, "!@#^")) ||
		strings.Contains(word, "%s") || strings.Contains(word, "%d") || strings.Contains(word, "${") ||
		strings.Contains(word, ".") && strings.Contains(word, "*") && !has(word, isDigit)
}

// isTerm reports whether a word with digits is a quantity, a ticket, a name in
// code, or one of the things that are talked of along with passwords.
func isTerm(word string) bool {
	if head, tail, ok := strings.Cut(word, "-"); ok && (!has(head, isLetter) || isShouted(word) && !has(tail, isLetter)) {
		return true
	}
	if !hasBothCases(word) && strings.Count(word, "-")+strings.Count(word, "_") > 1 && isPhrase(word) {
		return true
	}
	lower := strings.ToLower(word)
	switch stem := lower[:run(lower, isLetter)]; stem {
	case "sha", "md", "argon", "pbkdf", "blake", "base", "utf", "aes", "rsa", "ed", "hs", "rs", "es", "x", "pkcs", "oauth", "auth", "tls", "ipv",
		"int", "uint", "float", "bytes", "varchar", "rfc", "iso", "fido", "wpa", "chacha", "scram", "ec", "v":
		return run(lower[len(stem):], isDotted) == len(lower)-len(stem)
	}
	return lower == "1password"
}

func isHex(c byte) bool { return isDigit(c) || 'a' <= c|0x20 && c|0x20 <= 'f' }

func isHash(word string) bool {
	const idBytes = 26 // Of a ULID, and of the ids that memrt makes.
	return len(word) >= leastKeyBytes && !hasBothCases(word) &&
		(has(word, isDigit) && run(word, func(c byte) bool { return isHex(c) || c == '-' }) == len(word) || len(word) == idBytes && run(word, isAlnum) == idBytes && looksRandom(word))
}

// looksRandom tells a generated key from a long name: little of it can be read as
// words, or it keeps changing between digits, small letters and capitals.
func looksRandom(word string) bool {
	if len(word) < leastKeyBytes || run(word, isBase64) < len(word) {
		return false
	}
	readable, changes, total, longest, sinceBreak := 0, 0, 0, 0, 0
	for i := 0; i < len(word); {
		length := pieceLength(word[i:])
		if length == 0 {
			i, sinceBreak = i+1, 0
			continue
		}
		if sinceBreak > 0 {
			changes++
		}
		if isReadable(word[i : i+length]) {
			readable += length
		}
		i, total, sinceBreak = i+length, total+length, sinceBreak+length
		longest = max(longest, sinceBreak)
	}
	// Dates, versions and paths come in short parts.
	const leastPartBytes = 9
	if longest < leastPartBytes {
		return changes*3 >= total && readable*2 < total
	}
	return has(word, isLetter) && (readable*2 < total && (changes > 2 || longest >= leastKeyBytes) || changes*3 >= total && readable*4 < total*3)
}

// pieceLength measures the number, or the part of a camel-case name, that text begins with.
func pieceLength(text string) int {
	capitals := run(text, isUpper)
	switch small := run(text[capitals:], isLower); {
	case capitals > 1 && small > 0:
		return capitals - 1
	case capitals+small > 0:
		return capitals + small
	}
	return run(text, isDigit)
}

// isReadable reports whether a piece could be a word.
func isReadable(piece string) bool {
	const leastLetters, mostConsonants = 3, 4
	vowels, consonants := 0, 0
	for i := range len(piece) {
		if strings.IndexByte("aeiouy", piece[i]|0x20) >= 0 {
			vowels, consonants = vowels+1, 0
			continue
		}
		consonants++
		if consonants > mostConsonants {
			return false
		}
	}
	return len(piece) >= leastLetters && vowels*5 >= len(piece)
}

// isUnspaced reports whether a value may stand right against a rune: it is wide
// punctuation, or of a script after Latin, Greek and Cyrillic.
func isUnspaced(r rune) bool {
	return r >= 0x530 && (r < 0x1e00 || r > 0x1fff) && r != '€' || r == '«' || r == '»' || r == '\u00a0'
}

// wordLength measures the word that text begins with. It ends at a space, a
// quote or wide punctuation, and where Chinese or the like begins or ends.
func wordLength(text string) int {
	first, _ := utf8.DecodeRuneInString(text)
	for i, r := range text {
		if r <= ' ' || r < utf8.RuneSelf && isQuote(byte(r)) || isUnspaced(r) != isUnspaced(first) || isUnspaced(r) && !isLetterRune(r) {
			return i
		}
	}
	return len(text)
}

func isLetterRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsMark(r) }

// valueLength measures the unquoted value at start. The next member of a query
// or a connection string is not part of it.
func valueLength(text string, start, limit int) int {
	before := text[max(0, start-maxNameBytes):start]
	inQuery := strings.ContainsAny(before[strings.LastIndexAny(before, " \n")+1:], "?&")
	for end := start; ; {
		rest := text[end:min(len(text), start+limit)]
		part := rest[:run(rest, func(c byte) bool {
			return c > ' ' && !isQuote(c) && c != '&' && c != ';' && c != ',' && c < utf8.RuneSelf
		})]
		end += len(part)
		r, size := utf8.DecodeRuneInString(rest[len(part):])
		switch {
		case size == 0 || r <= ' ' || r < utf8.RuneSelf && isQuote(byte(r)), r == '&' && inQuery,
			isUnspaced(r) && (!isLetterRune(r) || end > start && text[end-1] < utf8.RuneSelf),
			(r == ';' || r == ',') && end > start && opensSetting(text[end+1:]):
			return end - start
		}
		end += size
	}
}

// opensSetting reports whether text begins with NAME=.
func opensSetting(text string) bool {
	const leastNameBytes = 3
	text = text[:min(len(text), maxNameBytes)]
	name := run(text, func(c byte) bool { return isLetter(c) || c == '_' })
	return name >= leastNameBytes && strings.HasPrefix(text[name:], "=")
}

func hasAnyPrefix(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

func hasAnySuffix(text string, suffixes ...string) bool {
	return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(text, suffix) })
}
