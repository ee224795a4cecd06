// Package reasoning separates a language model's answer from the reasoning that
// it writes around it. It imports only the standard library.
package reasoning

import (
	"regexp"
	"strings"
	"sync"
)

const (
	thought = `(?:[a-z]+:)?(?:think\w*|thoughts?|reason(?:ing)?|reflection|analysis|scratch_?pad|(?:inner|internal)[_-]monologue|chain[_-]of[_-]thought|thought[_-]process)`
	reply   = `(?:answer|final(?:[_-]answer)?|response|summary|output|solution)`

	// The models' families each have their own delimiters.
	opening = `<` + thought + `(?:\s[^<>]*)?>|\[think\]|◁think▷|<\|(?:begin_of_|start_)?` + thought + `\|>|` +
		`<\|channel\|?>\s*(?:analysis|commentary|thought)|` +
		`\AThinking\.\.\.|\AHere is my thought process:|\AHere are my reasoning steps:|\A(?-i:analysis[A-Z])`
	closing = `</` + thought + `\s*>|\[/think\]|◁/think▷|<\|(?:end_of_|end_|/)` + thought + `\|>|<channel\|>|\.\.\.done thinking\.`
	// final says that all before it was reasoning.
	final = `<\|channel\|>\s*final\s*(?:<\|message\|>)?|assistantfinal|(?m:^)Here is my response:|\[BEGIN FINAL RESPONSE\]|<\|answer\|>`
	// wrapping is what is left around an answer.
	wrapping = `\A\s*<` + reply + `>|</` + reply + `>\s*\z|<\|\w+\|>|\[END FINAL RESPONSE\]`
)

var (
	delimiters = pattern(`(` + opening + `)|(` + closing + `)|` + final)
	wrappers   = pattern(wrapping)
	// blocks are those whose end is not theirs alone.
	blocks = pattern("(?sm)^```" + thought + "$.*?(?:^```$|\\z)" + `|<details type="reasoning".*?(?:</details>|\z)`)
	// headed is reasoning under a heading, up to the last heading of an answer if there is one.
	headed = pattern(`(?s)\A[#* ]*(?:thinking|thought|reasoning)(?: process)?\**[:\n](?:.*\n[#* ]*(?:final )?` + reply + `\**[:\n]\**|.*)`)
)

// pattern ignores case, and is compiled when it is first used.
func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)` + expression) })
}

// Answer returns what a model wrote outside its reasoning. It is empty if there is
// nothing else, or if it cannot be told where the answer is.
func Answer(written string) string {
	text := strings.TrimSpace(blocks().ReplaceAllString(written, ""))
	answer, from, depth := "", 0, 0
	for _, found := range delimiters().FindAllStringSubmatchIndex(text, -1) {
		start, end, opens, closes := found[0], found[1], found[2] >= 0, found[4] >= 0
		switch {
		case strings.HasSuffix(text[:start], "`") && strings.HasPrefix(text[end:], "`"):
			continue // It speaks of a tag.
		case opens && depth == 0:
			answer, depth = answer+text[from:start], 1
		case opens:
			depth++
		case closes && depth > 0:
			depth--
		default:
			// A server's template may have written the opening itself.
			answer, depth = "", 0
		}
		from = end
	}
	if depth == 0 {
		answer += text[from:]
	} else if !strings.HasSuffix(answer, "\n") && !strings.HasSuffix(strings.TrimSpace(answer), ".") {
		return "" // It may be half a sentence about a tag.
	}
	answer = headed().ReplaceAllString(strings.TrimSpace(answer), "")
	return strings.TrimSpace(wrappers().ReplaceAllString(answer, ""))
}
