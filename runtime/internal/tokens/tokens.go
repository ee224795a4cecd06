// Package tokens counts text in the cl100k_base vocabulary, which is the unit
// of every token budget. From memrt it imports only package memo.
package tokens

import (
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/tiktoken-go/tokenizer/codec"

	"github.com/memrt/memrt/runtime/internal/memo"
)

var vocabulary = sync.OnceValue(codec.NewCl100kBase)

// Load readies the vocabulary, which takes some milliseconds the first time.
func Load() { vocabulary() }

// Count returns the number of tokens in text.
func Count(text string) (total int) {
	// No token reaches across the place before a single space, so words are counted one by one.
	start := 0
	for i := 1; i+1 < len(text); i++ {
		if text[i] == ' ' && isPrinted(text[i-1]) && isPrinted(text[i+1]) {
			total, start = total+counts.Of(text[start:i], count), i
		}
	}
	return total + counts.Of(text[start:], count)
}

var counts memo.Words[int]

func isPrinted(b byte) bool { return b > ' ' && b < utf8.RuneSelf }

func count(text string) int {
	total := 0
	for text != "" {
		end := pieceEnd(text)
		n, err := vocabulary().Count(text[:end])
		if err != nil {
			n = end // No token is shorter than a byte.
		}
		total, text = total+n, text[end:]
	}
	return total
}

// pieceEnd ends a piece within any very long run of letters, spaces or symbols,
// since merging a run costs its square. That can add a token, but not lose one.
func pieceEnd(text string) int {
	const maxRunBytes = 512
	start, wasSpace := 0, false
	for i, r := range text {
		if space := unicode.IsSpace(r); space != wasSpace {
			start, wasSpace = i, space
		} else if i-start >= maxRunBytes {
			return i
		}
	}
	return len(text)
}

// Cut returns a long prefix of text that has at most so many tokens, and ends
// at a word if it can.
func Cut(text string, maxTokens int) string {
	const maxWordBytes = 24
	for n := Count(text); n > maxTokens; n = Count(text) {
		end := min(len(text)-1, len(text)*max(maxTokens, 0)/n)
		for end > 0 && !utf8.RuneStart(text[end]) {
			end--
		}
		if space := strings.LastIndexAny(text[:end+1], " \n"); space > 0 && end-space < maxWordBytes {
			end = space
		}
		text = text[:end]
		if text == "" {
			break
		}
	}
	return text
}
