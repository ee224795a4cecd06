package words

import (
	"slices"
	"strings"
	"unicode"

	"github.com/memrt/memrt/internal/language"
)

// Texts is what a question is asked of.
type Texts interface {
	// Count returns how many hold the term of that name.
	Count(term string) uint32
}

// Query is what a question asks for. One can be used again, and then keeps its memory.
type Query struct {
	// Terms are those that some text holds. A word may be several in a row: one for each
	// language and spelling, or each length of a hash. A text seldom has two of them.
	Terms []Asked
	// Unknown counts the words that no text holds.
	Unknown int

	lexicon  *Lexicon
	texts    Texts
	asOf     uint64
	splitter Splitter
	// asked is the question's language, and languages has a bit for each of the texts'.
	asked     language.Code
	languages uint32
	// untold says that the question may be in any of those.
	untold bool
	// stops count only if the question has nothing else.
	stops     []Asked
	onlyStops bool
	// words counts those read so far.
	words uint32
	// room spares most questions any allocation, which costs a query pages of memory.
	room struct {
		terms, stops  [16]Asked
		token, folded [256]byte
	}
}

// Asked is a term of a question.
type Asked struct {
	Name string
	// Word is equal for the terms of one word, and Count is how many texts hold the term.
	Word, Count uint32
}

// Ask reads a question about the texts up to an offset.
func (q *Query) Ask(l *Lexicon, question string, texts Texts, asOf uint64) {
	q.lexicon, q.texts, q.asOf = l, texts, asOf
	q.Terms, q.stops, q.Unknown, q.onlyStops, q.words = q.room.terms[:0], q.room.stops[:0], 0, true, 0
	q.splitter = Splitter{onRun: q.addRun, token: q.room.token[:0], folded: q.room.folded[:0]}
	q.asked, q.languages = language.Of(question), l.variants.languages(asOf)
	// Only where nothing shows it to be English may a question be in any language.
	q.untold = q.asked == language.English && q.languages != 0 &&
		!slices.ContainsFunc(strings.Fields(strings.ToLower(question)), func(word string) bool {
			return stemmable(word) && l.known(word) != 0 && l.known(word) <= l.onlyEnglish
		})
	q.splitter.splitSpelt(question, q.addToken)
	if q.onlyStops {
		for _, stop := range q.stops {
			q.addTerm(stop)
		}
	}
}

func (q *Query) addToken(token, spelt string, kind Kind) {
	if kind == Extra {
		return
	}
	term := q.lexicon.name(token)
	terms, functions := append(append(make([]string, 0, 4), q.sameHash(token)...), term), []string{}
	stop := isStop(term)
	if hasOwnTerms(q.asked) && isOf(q.asked, token) {
		stop = language.IsFunctionWord(q.asked, spelt)
	}
	for code := language.German; q.languages>>code != 0; code++ {
		if q.languages&(1<<code) != 0 && isOf(code, token) {
			terms = append(terms, q.stemsIn(code, token, spelt)...)
			functions = append(functions, functionIn(code, token))
			stop = stop || q.untold && language.IsFunctionWord(code, spelt) && q.texts.Count(term) == 0
		}
	}
	switch {
	case stop:
		q.addStop(append(terms, functions...)...)
	case isStop(term):
		q.add(slices.DeleteFunc(terms, isStop)...)
	case !q.add(terms...) && (kind == Word || kind == Pair && strings.ContainsAny(token, "0123456789")):
		q.Unknown++
	}
}

func (q *Query) addStop(terms ...string) {
	q.words++
	for _, term := range terms {
		q.stops = append(q.stops, Asked{Name: term, Word: q.words})
	}
}

// add asks for a word, and reports whether any text holds it.
func (q *Query) add(terms ...string) bool {
	before := len(q.Terms)
	q.onlyStops = false
	q.words++
	for _, term := range terms {
		q.addTerm(Asked{Name: term, Word: q.words})
	}
	return len(q.Terms) > before
}

func (q *Query) addTerm(term Asked) {
	term.Count = q.texts.Count(term.Name)
	if term.Count > 0 {
		q.Terms = append(q.Terms, term)
	}
}

// addRun asks for a run of characters that are not spaced. Its function words part it into phrases.
func (q *Query) addRun(text string) {
	run := []rune(text)
	for i := range max(1, len(run)-1) {
		q.addStop(string(run[i:min(i+2, len(run))]))
	}
	start := 0
	for i := 0; i < len(run); i++ {
		if size := functionWordAt(run, i); size > 0 {
			q.addPhrase(run[start:i])
			start, i = i+size, i+size-1
		}
	}
	q.addPhrase(run[start:])
}

// addPhrase asks for each pair of characters. One that no text has may well span two
// words, so only the characters that are in no known pair count as unknown words.
func (q *Query) addPhrase(phrase []rune) {
	from := 0 // of the characters that no pair has covered
	for i := range len(phrase) + 1 {
		if i < len(phrase) && (i+1 == len(phrase) || !q.add(string(phrase[i:i+2]))) {
			continue
		}
		left := slices.DeleteFunc(slices.Clone(phrase[min(from, i):i]), isHiragana) // They mostly inflect.
		q.Unknown += len(left) / 2
		isWord := len(left) == 1 && (commonHan(left[0]) || len(phrase) == 1)
		if isWord && !q.add(string(left)) {
			q.Unknown++
		}
		from = i + 2
	}
}

func isHiragana(r rune) bool    { return unicode.Is(unicode.Hiragana, r) }
func isNotHiragana(r rune) bool { return !isHiragana(r) }

// functionWordAt returns the size of the longest function word at i, or 0. A particle
// of one syllable is also a part of many words, so it counts only at a word's edge.
func functionWordAt(run []rune, i int) int {
	const longest = 8
	for size := min(longest, len(run)-i); size > 0; size-- {
		word, ends := string(run[i:i+size]), i+size == len(run)
		switch {
		case language.IsFunctionWord(language.Chinese, word), language.IsFunctionWord(language.Thai, word),
			language.IsFunctionWord(language.Korean, word) && ends && (i > 0 || size > 1),
			language.IsFunctionWord(language.Japanese, word) && (size > 1 || ends || slices.ContainsFunc(run[max(i-1, 0):i+2], isNotHiragana)):
			return size
		}
	}
	return 0
}
