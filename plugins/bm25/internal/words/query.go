package words

import (
	"slices"
	"strings"
	"unicode"

	"github.com/memrt/memrt/internal/language"
)

// Query is what a question asks for.
type Query struct {
	// Words has, for each word that some text holds, the terms that it may be: one
	// for each language, or each length of a hash. A text seldom has two of them.
	Words [][]Term
	// Unknown counts the words that no text holds.
	Unknown int

	lexicon *Lexicon
	held    func(Term) bool
	// stops count only if the question has nothing else.
	stops     [][]Term
	onlyStops bool
}

// Ask reads a question. held reports whether any text has a term.
func (l *Lexicon) Ask(text string, held func(Term) bool) *Query {
	q := &Query{lexicon: l, held: held, onlyStops: true}
	splitter, asked := Splitter{onRun: q.addRun}, language.Of(text)
	// Only where nothing shows it to be English may a question be in any language.
	untold := asked == language.English && l.languages != 0 &&
		!slices.ContainsFunc(strings.Fields(strings.ToLower(text)), func(word string) bool {
			term := l.Find(word)
			return term != 0 && term <= l.onlyEnglish
		})
	splitter.splitSpelt(text, func(token, spelt string, kind Kind) {
		if kind == Extra {
			return
		}
		term := l.Find(token)
		terms, functions := append(l.sameHash(token), term), []Term{}
		stop := l.IsStop(term)
		if isOf(asked, token) && hasOwnTerms(asked) {
			stop = language.IsFunctionWord(asked, spelt)
		}
		for code := language.German; l.languages>>code != 0; code++ {
			if l.languages&(1<<code) != 0 && isOf(code, token) {
				terms = append(terms, l.findIn(code, token, spelt))
				functions = append(functions, l.terms.Find(functionIn(code, token)))
				stop = stop || untold && language.IsFunctionWord(code, spelt) && !held(term)
			}
		}
		switch {
		case stop:
			q.stops = append(q.stops, append(terms, functions...))
		case l.IsStop(term) && q.add(slices.DeleteFunc(terms, l.IsStop)...):
		case l.IsStop(term):
		case !q.add(terms...) && (kind == Word || kind == Pair && strings.ContainsAny(token, "0123456789")):
			q.Unknown++
		}
	})
	if q.onlyStops {
		for _, terms := range q.stops {
			q.add(terms...)
		}
	}
	return q
}

// add asks for a word, and reports whether any text holds it.
func (q *Query) add(terms ...Term) bool {
	q.onlyStops = false
	terms = slices.DeleteFunc(terms, func(term Term) bool { return !q.held(term) })
	if len(terms) > 0 {
		q.Words = append(q.Words, terms)
	}
	return len(terms) > 0
}

// addRun asks for a run of characters that are not spaced. Its function words part it into phrases.
func (q *Query) addRun(text string) {
	run := []rune(text)
	for i := range max(1, len(run)-1) {
		q.stops = append(q.stops, []Term{q.lexicon.Find(string(run[i:min(i+2, len(run))]))})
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
		if i < len(phrase) && (i+1 == len(phrase) || !q.add(q.lexicon.Find(string(phrase[i:i+2])))) {
			continue
		}
		left := slices.DeleteFunc(slices.Clone(phrase[min(from, i):i]), isHiragana) // They mostly inflect.
		q.Unknown += len(left) / 2
		isWord := len(left) == 1 && (commonHan(left[0]) || len(phrase) == 1)
		if isWord && !q.add(q.lexicon.Find(string(left))) {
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
