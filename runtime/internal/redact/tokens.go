package redact

import "strings"

// format is a kind of credential that says what it is.
type format struct {
	prefix string
	// least is the fewest bytes after the prefix.
	least int
	body  func(byte) bool
	// alone means that the prefix also occurs in words, so it must begin one.
	alone bool
}

func isCapital(c byte) bool { return isUpper(c) || isDigit(c) }
func isDotted(c byte) bool  { return isWord(c) || c == '.' }
func isBase64(c byte) bool  { return isDotted(c) || c == '+' || c == '/' || c == '=' || c == '~' }

// formats holds them by their first byte. Bare hex and base64 are not among
// them: nothing tells those from hashes, unless a name does.
var formats = [128][]format{
	'A': {{"AKIA", 16, isCapital, false}, {"ASIA", 16, isCapital, true}, {"AIza", 35, isWord, true},
		{"AGE-SECRET-KEY-", 40, isCapital, false}, {"ATATT", 40, isBase64, true}},
	'B': {{"Bearer ", 16, isBase64, true}},
	'G': {{"GOCSPX-", 20, isWord, false}},
	'S': {{"SG.", 40, isDotted, true}},
	'b': {{"bearer ", 16, isBase64, true}},
	'd': {{"dop_v1_", 40, isAlnum, false}, {"dckr_pat_", 20, isWord, false}, {"dapi", 32, isAlnum, true},
		{"discord.com/api/webhooks/", 40, isBase64, false}},
	'g': {{"ghp_", 20, isAlnum, false}, {"gho_", 20, isAlnum, false}, {"ghu_", 20, isAlnum, false}, {"ghs_", 20, isAlnum, false},
		{"ghr_", 20, isAlnum, false}, {"github_pat_", 22, isWord, false}, {"glpat-", 20, isDotted, false}, {"gsk_", 40, isAlnum, true}},
	'h': {{"hf_", 30, isAlnum, true}, {"hvs.", 24, isWord, true}, {"hooks.slack.com/services/", 20, isBase64, false}},
	'l': {{"lin_api_", 30, isAlnum, false}},
	'm': {{"memrt_", 40, isAlnum, false}},
	'n': {{"npm_", 30, isAlnum, true}},
	'p': {{"pypi-AgE", 40, isWord, false}},
	'r': {{"rk_live_", 16, isAlnum, false}, {"rk_test_", 16, isAlnum, true}},
	's': {{"sk-ant-", 16, isWord, true}, {"sk-proj-", 16, isWord, true}, {"sk-", 20, isWord, true}, {"sk_live_", 16, isAlnum, false},
		{"sk_test_", 16, isAlnum, true}, {"shpat_", 32, isAlnum, false}, {"sbp_", 40, isAlnum, true}},
	'w': {{"whsec_", 24, isBase64, false}},
	'x': {{"xoxb-", 10, isWord, false}, {"xoxp-", 10, isWord, false}, {"xoxa-", 10, isWord, false}, {"xoxr-", 10, isWord, false},
		{"xoxs-", 10, isWord, false}, {"xapp-", 20, isWord, true}, {"xai-", 40, isAlnum, true}},
	'y': {{"ya29.", 20, isDotted, false}},
}

// token finds a credential that begins at i.
func token(text string, i int) (start, end int) {
	if text[i] == 'e' {
		return webToken(text, i)
	}
	for _, f := range formats[text[i]] {
		if !strings.HasPrefix(text[i:], f.prefix) || f.alone && !beginsWord(text, i) {
			continue
		}
		from := i + len(f.prefix)
		body := ahead(text, from)
		if body = body[:run(body, f.body)]; len(body) < f.least || f.alone && isPhrase(body) {
			continue
		}
		if strings.HasSuffix(f.prefix, " ") {
			i = from
		}
		return i, from + len(strings.TrimRight(text[from:from+run(text[from:], f.body)], "."))
	}
	return 0, 0
}

// isPhrase tells "sk-learn-compatible-estimator" from a key, which has a digit,
// or a run that is longer than a word.
func isPhrase(body string) bool {
	const longestWord = 16
	for rest := body; rest != ""; {
		n := run(rest, isAlnum)
		if n >= longestWord || n > 3 && has(rest[:n], isDigit) {
			return false
		}
		rest = rest[min(len(rest), n+1):]
	}
	return true
}

// beginsWord sees through what often comes just before a word in a tool's
// output: an escaped line break, a percent escape and a terminal's colour.
func beginsWord(text string, i int) bool {
	return i == 0 || !isAlnum(text[i-1]) || i >= 2 && text[i-2] == '\\' || i >= 3 && text[i-3] == '%' ||
		text[i-1] == 'm' && strings.Contains(text[max(0, i-12):i], "\x1b[")
}

// webToken finds a JWT or a JWE: JSON in base64, and more parts after dots.
func webToken(text string, i int) (start, end int) {
	const leastHeaderBytes, leastRestBytes = 10, 8
	if !strings.HasPrefix(text[i:], "eyJ") || i > 0 && isWord(text[i-1]) && (!isAlnum(text[i-1]) || !beginsWord(text, i)) && !gluedOnce(text, i) {
		return 0, 0
	}
	header := i + run(text[i:], isWord)
	if header-i < leastHeaderBytes || !strings.HasPrefix(text[header:], ".") {
		return 0, 0
	}
	if rest := ahead(text, header+1); run(rest, isDotted) < leastRestBytes || !strings.HasPrefix(rest, "ey") && strings.Count(rest[:run(rest, isDotted)], ".") < 1 {
		return 0, 0
	}
	return i, i + len(strings.TrimRight(text[i:i+run(text[i:], isDotted)], "."))
}

// gluedOnce reports whether i follows a short label such as "session_". Only a
// few places in a word can, so the word is not read again and again.
func gluedOnce(text string, i int) bool {
	const maxLabelBytes = 32
	return !isAlnum(text[i-1]) && (i <= maxLabelBytes || run(text[i-maxLabelBytes:i], isWord) < maxLabelBytes)
}

// urlPassword finds the password of a URL whose authority begins at from.
func urlPassword(text string, from int) (start, end int) {
	rest := ahead(text, from)
	rest = rest[:run(rest, func(c byte) bool { return c > ' ' && c != '"' && c != '`' })]
	// A token may stand in the user's place.
	const leastTokenBytes = 20
	if n := run(rest, isWord); n >= leastTokenBytes && strings.HasPrefix(rest[n:], "@") && !isPhrase(rest[:n]) {
		return from, from + n
	}
	user, after, ok := strings.Cut(rest, ":")
	at := strings.IndexByte(after, '@')
	if !ok || at <= 0 || strings.ContainsAny(user, "/?#[") {
		return 0, 0
	}
	if port := run(after, isDigit); port > 0 && strings.IndexByte("/?#,'", after[port]) >= 0 {
		return 0, 0
	}
	host, _, _ := strings.Cut(after[at:], "/")
	if at += strings.LastIndexByte(host, '@'); isPlaceholder(after[:at]) {
		return 0, 0
	}
	start = from + len(user) + 1
	return start, start + at
}
