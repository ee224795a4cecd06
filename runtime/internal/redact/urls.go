package redact

import "strings"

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
	at += strings.LastIndexByte(host, '@')
	if isPlaceholder(after[:at]) {
		return 0, 0
	}
	start = from + len(user) + 1
	return start, start + at
}

// keyedPaths end where a key begins, in a URL.
var keyedPaths = [...]string{
	"hooks.slack.com/services/", "hooks.slack.com/workflows/", "hooks.slack.com/triggers/", "hooks.zapier.com/hooks/catch/",
	"/webhook/", "/webhooks/", "/webhookb2/", "/hook/", "/hooks/", "/with/key/", "/token/", "/apikey/", "/api-key/",
	"infura.io/v3/", "alchemy.com/v2/", "alchemyapi.io/v2/", "quiknode.pro/", "hc-ping.com/",
}

// urlPath finds a key in the path after the slash at i.
func urlPath(text string, i int) (start, end int) {
	start = i + 1
	if !hasAnySuffix(text[:start], keyedPaths[:]...) {
		return 0, 0
	}
	before := text[max(0, i-lookAheadBytes):start]
	before = before[strings.LastIndexAny(before, " \n\"'")+1:]
	if !strings.Contains(before, "://") && !strings.Contains(before, ".com/") && !strings.Contains(before, ".io/") {
		return 0, 0
	}
	path := ahead(text, start)
	path = path[:run(path, func(c byte) bool { return isWord(c) || c == '/' || c == '@' })]
	for part := range strings.SplitSeq(path, "/") {
		if l := lookOf(part); l >= hashed || strings.Contains(before, "hooks.") && l > number {
			return start, start + len(path)
		}
	}
	return 0, 0
}

// urlParameter finds the value of a parameter whose name is only telling in a
// query. The '?' or '&' before it is at i.
func urlParameter(text string, i int) (start, end int) {
	rest := ahead(text, i+1)
	name := rest[:run(rest, isWord)]
	if !strings.HasPrefix(rest[len(name):], "=") {
		return 0, 0
	}
	switch strings.ToLower(name) {
	case "key", "code", "appid", "app_key", "appkey", "ak", "signature", "x-amz-signature", "x-goog-signature", "hmac", "jwt", "pass", "pw":
		start = i + len(name) + len("?=")
		value := ahead(text, start)
		value = strings.TrimRight(value[:run(value, func(c byte) bool { return isBase64(c) || c == '%' })], ".")
		if lookOf(strings.ReplaceAll(value, "%", "")) >= hashed {
			return start, start + len(value)
		}
	}
	return 0, 0
}

// botToken finds the key of a Telegram bot, after the colon at i that ends its number.
func botToken(text string, i int) (start, end int) {
	const leastDigits, mostDigits, leastBytes, mostBytes = 6, 16, 30, 46
	from := i
	for from > 0 && i-from < mostDigits && isDigit(text[from-1]) {
		from--
	}
	key := ahead(text, i+1)
	key = key[:run(key, isWord)]
	if len(key) < leastBytes || !strings.HasSuffix(text[:from], "/bot") && (i-from < leastDigits || len(key) > mostBytes || !hasBothCases(key) || !looksRandom(key)) {
		return 0, 0
	}
	return i + 1, i + 1 + len(key)
}
