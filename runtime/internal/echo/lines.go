package echo

import (
	"slices"
	"strings"
)

const (
	date = "0000-00-00"
	// labelBytes bounds what stands on a line before a memory's text.
	labelBytes = 512
)

// quotedMemory finds a line of a delivery, or of a page of context:
//
//   - 2026-01-31, the user said, id "n1": "text"
//   - "n1" 2026-01-31: "text"
func quotedMemory(text string) (start, end int) {
	for at := range each(text, ":") {
		if !hasAnyPrefix(text[at+1:], " ", "\n") || quoteAt(text[at+2:]) == "" {
			continue
		}
		quote, from := quoteAt(text[at+2:]), max(0, at-labelBytes)
		if place, ok := memoryLabel(text[from:at], quote); ok {
			return from + place, quotationEnd(text, at+2+len(quote), quote)
		}
	}
	return 0, 0
}

// memoryLabel returns where a memory's line begins in what comes before its colon.
func memoryLabel(label, quote string) (start int, ok bool) {
	// standingBytes bounds the words between a date and an id.
	const standingBytes = 200
	if named, ok := strings.CutSuffix(label, quote); ok && strings.Contains(named, "id") {
		// A terminal may have wrapped the line at any space.
		label = strings.ReplaceAll(label, "\n", " ")
		id := strings.LastIndex(label, ", id "+quote)
		if id < 0 || strings.Count(label[id:], quote) != 2 {
			return 0, false
		}
		for at := id - len(date); at >= max(0, id-standingBytes); at-- {
			if fits(label[at:], date+", ") {
				return len(strings.TrimSuffix(label[:at], "- ")), true
			}
		}
		return lineOfCutLabel(label, id)
	}
	for _, mark := range []string{", seems to replace a memory of " + date, ", seems outdated by a memory of " + date, ", global"} {
		if at := len(label) - len(mark); at > 0 && fits(label[at:], mark) {
			label = label[:at]
		}
	}
	if dated := len(label) - len(date) - len(quote) - 1; dated > 0 && fits(label[dated:], quote+" "+date) {
		start = strings.LastIndex(label[:dated], "- "+quote)
		return start, start >= 0
	}
	return 0, false
}

// lineOfCutLabel knows a line that has lost its date by the words for its standing.
func lineOfCutLabel(label string, id int) (start int, ok bool) {
	for _, words := range []string{"user said", "tool showed", "agent reported", "model wrote", "approved record", "session summary", "file says"} {
		if strings.HasSuffix(label[:id], words) {
			return id - len(words), true
		}
	}
	return 0, false
}

// quoteAt returns the quotation mark that text begins with, as it is escaped there.
func quoteAt(text string) string {
	if strings.HasPrefix(text, "&quot;") {
		return "&quot;"
	}
	if rest := strings.TrimLeft(text, `\`); strings.HasPrefix(rest, `"`) {
		return text[:len(text)-len(rest)+1]
	}
	return ""
}

// quotationEnd returns where the quotation that is open at a place ends. One that
// was cut short ends with its line, or with the JSON string that it is in.
func quotationEnd(text string, from int, quote string) int {
	// wrappedBytes bounds a memory that a terminal has broken into lines.
	const wrappedBytes = 4 << 10
	// Each round of escaping doubles the backslashes before a mark, and adds one.
	escapes, mark := strings.Count(quote, `\`), strings.TrimLeft(quote, `\`)
	window := text[from:min(len(text), from+wrappedBytes)]
	for at := range each(window, mark) {
		quoted := strings.TrimRight(window[:at], `\`)
		backslashes, end := at-len(quoted), from+at+len(mark)
		if backslashes%(2*escapes+2) == 2*escapes+1 {
			continue
		}
		endsLine := hasAnyPrefix(text[end:], "\n", "\r") || end == len(text)
		if strings.Contains(quoted, "\n") && (!endsLine || strings.Contains(quoted, "\n\n")) {
			break
		}
		if backslashes%(2*escapes+2) != escapes {
			return from + len(quoted)
		}
		return end
	}
	return lineEnd(text, from)
}

// indexLine finds a line of the index, which names nodes by their text:
//
//   - "ops" (2): "Deploys are frozen" and 1 more
func indexLine(text string) (start, end int) {
	for at := range each(text, "): ") {
		quote, from := quoteAt(text[at+3:]), max(0, at-labelBytes)
		name, counted := strings.CutSuffix(strings.TrimRight(text[from:at], "0123456789"), " (")
		if quote == "" || !counted || !strings.HasSuffix(name, quote) && !strings.HasSuffix(name, "no domain") {
			continue
		}
		dash := max(strings.LastIndex(name, "- "+quote), strings.LastIndex(name, "- no domain"))
		if dash >= lineStart(name, len(name)) {
			return from + dash, lineEnd(text, at)
		}
	}
	return 0, 0
}

// printedHit finds a hit as recall or expand prints it at a terminal: a line of
// details, the text indented under it, and any lists of what surrounds it.
func printedHit(text string) (start, end int) {
	const indent, separator = "   ", " · "
	for at := range each(text, separator) {
		rest := text[at+len(separator):]
		offset, isHit := strings.CutPrefix(rest, "offset ")
		number := strings.TrimLeft(offset, "0123456789")
		isHit = isHit && (fits(number, " · relevance 0.00") || fits(number, " · score 0.00"))
		if !isHit && !fits(rest, "0000-00-00T00:00:00Z · ") {
			continue
		}
		end = lineEnd(text, at)
		for next := end; ; {
			line, ok := nextLine(text, next)
			line, next = strings.TrimLeft(line, ">"), next+1+len(line)
			isBlank := slices.Contains([]string{"", "Before", "After", "Linked"}, strings.TrimSpace(line))
			if !ok || !isBlank && !strings.HasPrefix(line, indent) {
				return lineStart(text, at), end
			}
			if !isBlank {
				end = next
			}
		}
	}
	return 0, 0
}
