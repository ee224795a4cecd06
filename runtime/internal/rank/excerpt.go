package rank

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// excerptBytes is the longest text that a hit carries whole.
const excerptBytes = 1200

// Excerpt returns a short text as it is, and of a long one the part that has
// the most of the question's words, with an ellipsis at each cut.
func Excerpt(text, question string) string {
	if len(text) <= excerptBytes {
		return text
	}
	return ExcerptAt(text, bestWindow(text, question))
}

// ExcerptAt returns the part of a long text that begins near a byte position.
func ExcerptAt(text string, start int) string {
	if len(text) <= excerptBytes {
		return text
	}
	start = wordStart(text, max(0, min(start, len(text)-excerptBytes)))
	end := wordStart(text, start+excerptBytes)
	if start+excerptBytes+wordReachBytes >= len(text) {
		end = len(text)
	}
	excerpt := strings.TrimSpace(text[start:end])
	if start > 0 {
		excerpt = "…" + excerpt
	}
	if end < len(text) {
		excerpt += "…"
	}
	return excerpt
}

const wordReachBytes = 40

// wordStart moves a position back to a space if one is near, or else to the
// start of a character.
func wordStart(text string, at int) int {
	if at <= 0 || at >= len(text) {
		return max(0, min(at, len(text)))
	}
	from := max(0, at-wordReachBytes)
	if space := strings.LastIndexAny(text[from:at], " \n"); space >= 0 {
		return from + space
	}
	for !utf8.RuneStart(text[at]) && at > 0 {
		at--
	}
	return at
}

// bestWindow returns where the best excerpt starts. The text is scored in
// halves of a window, and a word counts for more the fewer halves have it.
func bestWindow(text, question string) int {
	const half = excerptBytes / 2
	words := wordPrefixes(question)
	found := make([]uint32, len(text)/half+2)
	counts := make([]int, len(words))
	for i := 0; i*half < len(text); i++ {
		piece := strings.ToLower(text[i*half : min(len(text), (i+1)*half+wordReachBytes)])
		for w, word := range words {
			if strings.Contains(piece, word) {
				found[i] |= 1 << w
				counts[w]++
			}
		}
	}
	best, bestScore := 0, 0.0
	for i := range len(found) - 1 {
		score := 0.0
		for w := range words {
			// A word in the first half counts more, so that a lone match leads its excerpt.
			score += (float64(found[i]>>w&1)*0.01 + float64((found[i]|found[i+1])>>w&1)) / float64(max(counts[w], 1))
		}
		if score > bestScore {
			best, bestScore = i, score
		}
	}
	return best * half
}

var wordPattern = regexp.MustCompile(`[\p{Han}\p{Hiragana}\p{Katakana}]{1,2}|[\p{L}\p{N}]+`)

// wordPrefixes returns the question's distinct words, with an English ending
// cut off so that "limiting" finds "limits".
func wordPrefixes(question string) []string {
	const maxWords, shortestStem = 32, 4
	var words []string
	for _, word := range wordPattern.FindAllString(strings.ToLower(question), 4*maxWords) {
		for _, ending := range []string{"ing", "ed", "es", "s"} {
			if stem, ok := strings.CutSuffix(word, ending); ok && len(stem) >= shortestStem {
				word = stem
				break
			}
		}
		if (len(word) > 2 || unicode.IsDigit(rune(word[0]))) && len(words) < maxWords && !slices.Contains(words, word) {
			words = append(words, word)
		}
	}
	return words
}
