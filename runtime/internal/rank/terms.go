package rank

import (
	"iter"
	"math/bits"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/memrt/memrt/internal/language"
	"github.com/memrt/memrt/runtime/internal/memo"
)

// tokens yields a text's words, each with its position. A version or an address is one word. A script that has no spaces
// gives each character with the one after it.
func tokens(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		start := -1
		for i, r := range text {
			unspaced := r >= utf8.RuneSelf && isUnspaced(r)
			if !unspaced && isWordy(r) || r == '.' && start >= 0 && isDigitAt(text, i-1) && isDigitAt(text, i+1) {
				if start < 0 {
					start = i
				}
				continue
			}
			if start >= 0 && !yield(start, text[start:i]) {
				return
			}
			start = -1
			if unspaced && !yield(i, pairAt(text, i)) {
				return
			}
		}
		if start >= 0 {
			yield(start, text[start:])
		}
	}
}

func isWordy(r rune) bool {
	if r < utf8.RuneSelf {
		return 'a' <= r|0x20 && r|0x20 <= 'z' || '0' <= r && r <= '9'
	}
	return unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark)
}

func isDigitAt(text string, i int) bool { return i < len(text) && '0' <= text[i] && text[i] <= '9' }

func isUnspaced(r rune) bool {
	return unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
}

func pairAt(text string, at int) string {
	_, size := utf8.DecodeRuneInString(text[at:])
	if next, more := utf8.DecodeRuneInString(text[at+size:]); isUnspaced(next) {
		size += more
	}
	return text[at : at+size]
}

// word is a token of a short text.
type word struct {
	lower, stem string
	// function marks a word such as "the", and capital one that is written with a capital.
	function, capital bool
	marks             marks
}

func (w word) isContent() bool { return !w.function }

func (w word) isNumber() bool { return strings.ContainsAny(w.lower, "0123456789") }

// particles make a pair of Chinese characters a function word.
const particles = "我你您他她它们的了是在有吗呢吧什么怎哪谁这那不"

const maxWords = 128

func wordsOf(text string, code language.Code) (words []word) {
	words = make([]word, 0, min(maxWords, strings.Count(text, " ")+1))
	for _, token := range tokens(text) {
		words = append(words, wordOf(token, code))
		if len(words) == maxWords {
			break
		}
	}
	return words
}

// englishWords spares most words their stemming.
var englishWords memo.Words[word]

func wordOf(token string, code language.Code) word {
	if code == language.English {
		return englishWords.Of(token, func(token string) word { return newWord(token, language.English) })
	}
	return newWord(token, code)
}

func newWord(token string, code language.Code) word {
	lower := strings.ToLower(token)
	first, _ := utf8.DecodeRuneInString(token)
	function := language.IsFunctionWord(code, lower) || strings.ContainsAny(lower, particles) || unicode.Is(unicode.Hiragana, first) ||
		len(lower) == 1 && unicode.IsLetter(first)
	w := word{lower: lower, stem: language.Stem(code, lower), function: function, capital: unicode.IsUpper(first)}
	w.marks = marksOf(w)
	return w
}

// termSet has a bit for each of a question's terms.
type termSet uint64

func (s termSet) count() int { return bits.OnesCount64(uint64(s)) }

// terms are the distinct stems of a question's telling words, in their order.
type terms struct {
	code  language.Code
	stems []string
	// byStart holds the terms that a word with this first byte could be.
	byStart [256]termSet
	// exact holds those that are written as names or numbers are.
	exact termSet
}

func termsOf(text string, code language.Code) (t terms) {
	const maxTerms = 64
	t.code = code
	words := wordsOf(text, code)
	if len(words) > 0 {
		words[0].capital = false // It only opens the sentence.
	}
	if slices.ContainsFunc(words, word.isContent) {
		words = slices.DeleteFunc(words, func(w word) bool { return w.function })
	}
	for _, w := range words {
		if w.stem != "" && len(t.stems) < maxTerms && !slices.Contains(t.stems, w.stem) {
			t.byStart[w.lower[0]] |= 1 << len(t.stems)
			t.byStart[strings.ToUpper(w.lower)[0]] |= 1 << len(t.stems)
			if w.capital || w.isNumber() {
				t.exact |= 1 << len(t.stems)
			}
			t.stems = append(t.stems, w.stem)
		}
	}
	return t
}

func (t *terms) all() termSet { return 1<<len(t.stems) - 1 }

// isLoneWord reports whether a set is one ordinary word of several.
func (t *terms) isLoneWord(set termSet) bool {
	const several = 3
	return len(t.stems) >= several && set.count() == 1 && set&t.exact == 0
}

// of returns the index of the term that a token is a form of, or -1. Stemming is
// dear, so it is left to the few tokens that begin like a term.
func (t *terms) of(token string) int {
	const sure = 3
	for could := t.byStart[token[0]]; could != 0; could &= could - 1 {
		i := bits.TrailingZeros64(uint64(could))
		stem := t.stems[i]
		n := min(sure, len(stem)-1, len(token))
		if t.code == language.English && token[0] < utf8.RuneSelf && !strings.EqualFold(token[:n], stem[:n]) {
			continue
		}
		if w := wordOf(token, t.code); w.lower == stem || w.stem == stem {
			return i
		}
	}
	return -1
}

// found is what a text has of a question's terms.
type found struct {
	terms termSet
	// pairs holds the terms that closely follow the one that they follow in the question.
	pairs termSet
}

func (t *terms) find(text string) (f found) {
	const pairReach = 3
	last, since := -1, 0
	for _, token := range tokens(text) {
		since++
		if i := t.of(token); i >= 0 {
			f.terms |= 1 << i
			if i > 0 && last == i-1 && since <= pairReach {
				f.pairs |= 1 << i
			}
			last, since = i, 0
		}
	}
	return f
}
