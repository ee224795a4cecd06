package echo

import "strings"

// exportedMemory finds an item of a Markdown export: a line with the day and a comment
// that has the time, and the indented lines below it.
func exportedMemory(text string) (start, end int) {
	const item, maxLabelBytes = "- **", 1024
	for start = range each(text, item) {
		if !fits(text[start+len(item):], "0000-00-00**") {
			continue
		}
		label, _, _ := strings.Cut(text[start:min(start+maxLabelBytes, len(text))], "\n")
		// The comment's bracket may be escaped.
		if _, comment, _ := strings.Cut(label, "!-- "); !fits(comment, "0000-00-00T00:00:00") {
			continue
		}
		end = lineEnd(text, start)
		margin := text[lineStart(text, start):start]
		for next := end; ; {
			line, ok := nextLine(text, next)
			next += 1 + len(line)
			switch line = withoutMargin(line, margin); {
			case ok && strings.TrimSpace(line) == "":
			case strings.HasPrefix(line, "  "):
				end = next
			default:
				return start, end
			}
		}
	}
	return 0, 0
}

// withoutMargin drops what a listing, a diff or a quotation puts before a line. It is given
// that of another line, which differs only in its numbers and their padding.
func withoutMargin(line, margin string) string {
	const digits = "0123456789"
	rest := line
	if strings.ContainsAny(margin, digits) {
		rest, margin = strings.TrimLeft(rest, " "), strings.TrimLeft(margin, " ")
	}
	for margin != "" && rest != "" {
		switch {
		case fits(margin, "0") && fits(rest, "0"):
			rest, margin = strings.TrimLeft(rest, digits), strings.TrimLeft(margin, digits)
		case margin[0] == rest[0]:
			rest, margin = rest[1:], margin[1:]
		default:
			// The margin was the start of a sentence, or of the output.
			return line
		}
	}
	return rest
}
