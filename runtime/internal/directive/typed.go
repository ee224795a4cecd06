package directive

import (
	"regexp"
	"strings"

	"github.com/memrt/memrt/runtime/internal/sentence"
)

// span is a stretch of a prompt, in bytes.
type span struct{ start, end int }

// line is one that the user seems to have typed.
type line struct {
	span
	// item means that it is in a list, and listed that the list is one of rules.
	item, listed bool
}

var (
	// pastedBlock is code, or an element such as a host puts around pasted text.
	pastedBlock = regexp.MustCompile("(?s)```.*?(?:```|$)|~~~.*?(?:~~~|$)|\"\"\".*?\"\"\"|(?:^|\\s)<[a-zA-Z_-]+(?: [^<>]*)?>.*</[a-zA-Z_-]+>|[\"“][^\"“”]*[.!\n][^\"“”]{20,}[\"”]")
	// pastedLine is quoted, indented, a comment in code, or a line of a log, a table or a diff.
	pastedLine = regexp.MustCompile(`^(?:>|\t|    |//|/\*|--|\||\+|\$ |\[|\*\* |\d+[:/-]\d|(?:ERROR|WARN|WARNING|INFO|DEBUG|FAIL)\b|(?i:\w*error|warning|hint|fatal|remote|panic)(?:\[\w+\])?: |npm [A-Z]|.*[;{]$|.*[A-Z)] (?:--|//|#) )`)
	// documentStart begins an email, a document, or a copy of a chat.
	documentStart = regexp.MustCompile(`^(?:#{1,6} |---|===|(?:From|To|Subject|Title|Date|Description): |(?:Hi|Hello|Dear|Hey) \S+,$)`)
	bullet        = regexp.MustCompile(`^\s*(?:[-*•]|\d{1,2}[.)]) +`)
)

// typedLines returns the lines of a prompt, less what looks pasted.
func typedLines(prompt string) (lines []line) {
	masked := pastedBlock.ReplaceAllStringFunc(prompt, func(block string) string { return strings.Repeat("\n", len(block)) })
	isOneLine := !strings.Contains(strings.TrimSpace(prompt), "\n")
	at, inList := 0, false
	for text := range strings.Lines(masked) {
		l := line{span: span{at, at + len(strings.TrimRight(text, " \r\n"))}}
		at += len(text)
		text = masked[l.start:l.end]
		marker := bullet.FindString(text)
		l.start, l.item, l.listed = l.start+len(marker), marker != "", inList && marker != ""
		switch {
		case text == "" || pastedLine.MatchString(text):
		case isOneLine:
			lines = append(lines, l)
		case documentStart.MatchString(text):
			return lines
		case strings.HasSuffix(text, ":") && cue("rules-follow").in(withoutLeadIn(lastSentence(text))):
			inList = true
		case !l.listed && announcesPaste(text):
			// Unless it is fenced, nothing shows where the pasted text ends.
			if lines = append(lines, l); !strings.HasPrefix(strings.TrimSpace(prompt[at:]), "```") {
				return lines
			}
		default:
			lines, inList = append(lines, l), l.listed
		}
	}
	return lines
}

func announcesPaste(text string) bool {
	return cue("paste-below").in(plain(text)) || strings.HasSuffix(text, ":") && cue("paste-follows").in(lastSentence(text))
}

func lastSentence(text string) (last string) {
	for one := range sentence.All(text) {
		last = one
	}
	return plain(last)
}
