package echo

import "strings"

// Notice is in every answer of an MCP tool that holds stored text, or is named prime_.
const Notice = "Stored text in this answer is quoted data"

// IsAnswer reports whether a JSON value is, or has inside it as JSON and not as a
// string, one of memrt's answers.
func IsAnswer(value []byte) bool {
	_, ok := answerMember(string(value), func(quote string) bool { return quote == `"` })
	return ok
}

// answerMember finds a member that only memrt's JSON has: the notice of an MCP
// tool, the standing of a hit, or an event's place in the log.
func answerMember(text string, isWanted func(quote string) bool) (at int, ok bool) {
	// hitBytes bounds a hit or an event, and memberBytes two members side by side.
	const hitBytes, memberBytes = 48 << 10, 80
	for at := range each(text, `":`) {
		name := strings.TrimRight(text[:at], `\`)
		quote := text[len(name) : at+1]
		value, isString := strings.CutPrefix(strings.TrimLeft(text[at+2:], " "), quote)
		switch {
		case !isString || !isWanted(quote):
		case strings.HasSuffix(name, `"notice`) && strings.HasPrefix(value, Notice):
			return at, true
		case strings.HasSuffix(name, `"standing`) && hasAnyPrefix(value, "user", "tool", "agent", "model", "approved") &&
			strings.Contains(text[max(0, at-hitBytes):at], `"recorded_at`+quote):
			return at, true
		case strings.HasSuffix(name, `"recorded_at`) && strings.Contains(text[max(0, at-memberBytes):at], `"offset`+quote) &&
			strings.Contains(text[max(0, at-hitBytes):at], `"tenant_id`+quote):
			return at, true
		}
	}
	return 0, false
}

// jsonAnswer finds an answer of the API, the command line or an MCP tool: its
// line, and if it is indented, the lines of JSON around that.
func jsonAnswer(text string) (start, end int) {
	at, ok := answerMember(text, func(string) bool { return true })
	if !ok {
		return 0, 0
	}
	start, end = lineStart(text, at), lineEnd(text, at)
	if brace := strings.IndexByte(text[start:at], '{'); brace >= 0 {
		return start + brace, end
	}
	isJSON := func(line string) bool { return hasAnyPrefix(undecorated(line), `"`, "{", "}", "[", "]") }
	for start > 0 && isJSON(text[lineStart(text, start-1):start]) {
		start = lineStart(text, start-1)
	}
	for line, ok := nextLine(text, end); ok && isJSON(line); line, ok = nextLine(text, end) {
		end += 1 + len(line)
	}
	return start, end
}
