package echo

import "strings"

const (
	tagName = "memrt-memory"
	// preamble begins a block's first sentence.
	preamble = "Quoted from"
)

// tag is an opening or closing tag of a delivered block.
type tag struct {
	start, end int
	closes     bool
}

// nextTag returns the first tag from a place on, however its brackets are escaped,
// or one with an end of 0.
func nextTag(text string, from int) tag {
	for at := range each(text[from:], tagName) {
		before, after := text[from:from+at], text[from+at+len(tagName):]
		before, closes := strings.CutSuffix(before, "/")
		before = strings.TrimRight(before, `\`)
		left, right := bracketBefore(before), bracketAfter(after)
		if left == 0 || right == 0 {
			continue
		}
		before, after = strings.TrimRight(before[:len(before)-left], `\`), after[right:]
		if isCode := strings.HasSuffix(before, "`") && strings.HasPrefix(after, "`"); !isCode {
			return tag{from + len(before), len(text) - len(after), closes}
		}
	}
	return tag{}
}

func bracketBefore(text string) (length int) {
	for _, form := range []string{"<", "u003c", "x3c", "&lt;", "&#60;"} {
		if strings.EqualFold(text[max(0, len(text)-len(form)):], form) {
			return len(form)
		}
	}
	return 0
}

func bracketAfter(text string) (length int) {
	rest := strings.TrimLeft(text, `\`)
	for _, form := range []string{">", "u003e", "x3e", "&gt;", "&#62;"} {
		if strings.EqualFold(rest[:min(len(rest), len(form))], form) {
			return len(text) - len(rest) + len(form)
		}
	}
	return 0
}

// wholeBlock finds a block that has both its tags.
func wholeBlock(text string) (start, end int) {
	for first := nextTag(text, 0); first.end > 0; {
		second := nextTag(text, first.end)
		if !first.closes && second.closes {
			return first.start, second.end
		}
		first = second
	}
	return 0, 0
}

// blockHead finds a block that has lost its end.
func blockHead(text string) (start, end int) {
	for t := nextTag(text, 0); t.end > 0; t = nextTag(text, t.end) {
		rest := strings.TrimLeft(text[t.end:], " \r")
		endsLine := rest == "" || rest[0] == '\n' || rest[0] == '\\' && hasAnyPrefix(strings.TrimLeft(rest, `\`), "n", "r")
		if t.closes || !endsLine && !strings.HasPrefix(rest, preamble) {
			continue
		}
		end = lineEnd(text, t.end)
		// The line under the tag is the block's, whatever is left of it.
		if line, ok := nextLine(text, end); ok && strings.TrimSpace(text[t.end:end]) == "" {
			end += 1 + len(line)
		}
		return t.start, lastBlockLine(text, end)
	}
	return 0, 0
}

// lastBlockLine returns the end of the last line of a block in the paragraph that
// goes on after end. A terminal may have wrapped the lines before it.
func lastBlockLine(text string, end int) int {
	const maxWrappedLines = 30
	for next, wrapped := end, 0; wrapped < maxWrappedLines; wrapped++ {
		line, ok := nextLine(text, next)
		if !ok || undecorated(line) == "" {
			break
		}
		next += 1 + len(line)
		if isBlockLine(line) || endsLikeBlockLine(line) {
			end, wrapped = next, 0
		}
	}
	return end
}

// blockTail finds a block that has lost its start.
func blockTail(text string) (start, end int) {
	for t := nextTag(text, 0); t.end > 0; t = nextTag(text, t.end) {
		before := strings.TrimRight(text[:t.start], " \t>#+|/*:0123456789→│")
		beginsLine := before == "" || strings.HasSuffix(before, "\n") || strings.HasSuffix(before, `\n`)
		if !t.closes || !beginsLine && !strings.HasSuffix(before, Mark) && !strings.HasSuffix(text[:t.start], `" `) {
			continue
		}
		start = lineStart(text, t.start)
		aboveTag := undecorated(text[start:t.start]) == ""
		for start > 0 {
			line := text[lineStart(text, start-1) : start-1]
			if !aboveTag && !isBlockLine(line) && !endsLikeBlockLine(line) {
				break
			}
			start, aboveTag = start-1-len(line), false
		}
		return start, t.end
	}
	return 0, 0
}

func isBlockLine(line string) bool {
	return hasAnyPrefix(undecorated(line), "- ", "== ", Mark, preamble, "Memory index:", "Cross-domain links:", "Left out:")
}

func endsLikeBlockLine(line string) bool {
	line = strings.ReplaceAll(strings.TrimSpace(line), "&quot;", `"`)
	return strings.HasSuffix(line, `"`) || strings.HasSuffix(line, " more") && strings.Contains(line, `" and `)
}
