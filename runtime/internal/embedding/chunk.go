package embedding

import (
	"unicode"
	"unicode/utf8"
)

// defaultMaxTokens serves for a model that does not say how much it reads.
const defaultMaxTokens = 254

// Chunk is a part of a text that a model reads whole.
type Chunk struct {
	// Start is its position in the text, in bytes.
	Start int
	Text  string
}

// Split cuts a text into chunks that cover all of it, by an estimate of their tokens. They end
// at a sentence or a word where they can, and overlap a little, so that a phrase on a
// boundary is whole in one of them.
func Split(text string, maxTokens int) []Chunk {
	if maxTokens <= 0 {
		maxTokens = defaultMaxTokens
	}
	return split(Chunk{0, text}, maxTokens*costPerToken)
}

func split(passage Chunk, budget int) (chunks []Chunk) {
	for start := 0; ; {
		end, next := cut(passage.Text[start:], budget)
		chunks = append(chunks, Chunk{passage.Start + start, passage.Text[start : start+end]})
		if start+end == len(passage.Text) {
			return chunks
		}
		start += next
	}
}

// cut returns where the first chunk of text ends, and where the second starts.
func cut(text string, budget int) (end, next int) {
	var spent, overlapAt, wordEnd, sentenceEnd int
	before := ' '
	for i, r := range text {
		if unicode.IsSpace(r) && spent > budget*3/4 {
			if wordEnd = i; r == '\n' || before == '.' || before == '?' || before == '!' {
				sentenceEnd = i
			}
		}
		if unicode.IsSpace(before) && spent <= budget*3/4 {
			overlapAt = i
		}
		spent += cost(before, r)
		if spent > budget && i > 0 {
			switch {
			case sentenceEnd > 0:
				return sentenceEnd, sentenceEnd
			case wordEnd > 0 && overlapAt > wordEnd/2:
				return wordEnd, overlapAt
			default:
				return i, i
			}
		}
		before = r
	}
	return len(text), len(text)
}

const costPerToken = 20

func estimate(text string) (spent int) {
	before := ' '
	for _, r := range text {
		spent, before = spent+cost(before, r), r
	}
	return spent
}

// cost estimates a character's share of a token, on the high side for WordPiece,
// which spends more than other vocabularies on code and most scripts.
func cost(before, r rune) int {
	switch {
	case unicode.IsSpace(r):
		return 1
	case unicode.Is(unicode.Hangul, r):
		return 3 * costPerToken
	case r >= utf8.RuneSelf || !unicode.IsLetter(r):
		return costPerToken
	case !unicode.IsLetter(before) || unicode.IsUpper(r) && unicode.IsLower(before):
		return costPerToken * 3 / 4
	default:
		return costPerToken / 5
	}
}
