// Package unigram turns text into the tokens of a SentencePiece Unigram model
// such as XLM-RoBERTa's, as Hugging Face's tokenizers library does. Text that
// spells a special token, such as "<s>", is ordinary text.
//
// It imports nothing from memrt.
package unigram

import (
	"slices"
	"unicode"
	"unicode/utf8"
)

const (
	// wordMark begins each word.
	wordMark = '▁'
	// unknownPenalty puts an unknown character below the rarest piece.
	unknownPenalty = 10
	// maxWordBytes bounds the work for text with no spaces. It is far past any model's window.
	maxWordBytes = 16 << 10
)

// Tokenizer is safe for concurrent use.
type Tokenizer struct {
	characters             characterMap
	vocabulary             vocabulary
	scores                 []float64 // log probabilities, by token
	lowestScore            float64
	maxPieceBytes          int
	unknown, start, finish int32
}

// Size is one more than the highest token.
func (t *Tokenizer) Size() int { return len(t.scores) }

// Single returns "<s> text </s>" in at most maxTokens tokens.
func (t *Tokenizer) Single(text string, maxTokens int) []int32 {
	return slices.Concat([]int32{t.start}, t.Tokens(text, maxTokens-2), []int32{t.finish})
}

// Tokens returns the first limit tokens of text, and reads no further.
func (t *Tokenizer) Tokens(text string, limit int) (tokens []int32) {
	var word []byte
	for c := range t.characters.normalise(text) {
		space := unicode.IsSpace(c)
		if space || c == wordMark || len(word) > maxWordBytes {
			tokens, word = t.appendWord(tokens, word), word[:0]
		}
		if len(tokens) >= limit {
			return tokens[:limit]
		}
		if space {
			continue
		}
		if len(word) == 0 && c != wordMark {
			word = utf8.AppendRune(word, wordMark)
		}
		word = utf8.AppendRune(word, c)
	}
	tokens = t.appendWord(tokens, word)
	return tokens[:min(len(tokens), limit)]
}

// appendWord finds the likeliest pieces, by Viterbi's algorithm. A run of
// unknown characters is one token.
func (t *Tokenizer) appendWord(tokens []int32, word []byte) []int32 {
	// best has, for each length, the last step of the best way to spell that much.
	type step struct {
		score   float64
		from    int
		token   int32
		reached bool
	}
	best := make([]step, len(word)+1)
	for from := range string(word) {
		for to := from; to < len(word) && to-from < t.maxPieceBytes; {
			single := to == from
			_, size := utf8.DecodeRune(word[to:])
			to += size
			next := step{best[from].score, from, t.unknown, true}
			if token, known := t.vocabulary.find(word[from:to]); known {
				next.score, next.token = next.score+t.scores[token], token
			} else if single {
				next.score += t.lowestScore - unknownPenalty
			} else {
				continue
			}
			if !best[to].reached || next.score > best[to].score {
				best[to] = next
			}
		}
	}
	before := len(tokens)
	for at := len(word); at > 0; at = best[at].from {
		if token := best[at].token; token != t.unknown || at == len(word) || tokens[len(tokens)-1] != t.unknown {
			tokens = append(tokens, token)
		}
	}
	slices.Reverse(tokens[before:])
	return tokens
}
