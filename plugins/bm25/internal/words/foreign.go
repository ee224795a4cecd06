package words

import (
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/memrt/memrt/internal/language"
)

// A word of a text that is not English has a term of that language's own. A
// query asks for the word in each language of the index, so its own need not be known.

// hasOwnTerms is false where words are not spaced, or nothing is known of them.
func hasOwnTerms(code language.Code) bool { return code != language.English && code < language.Thai }

// isOf reports whether a token is a word that the language could have.
func isOf(code language.Code, token string) bool {
	ascii := asciiPrefix(token) == len(token)
	return ascii == (code < language.Russian) && len(token) <= 2*maxStemBytes &&
		!strings.ContainsFunc(token, func(r rune) bool { return !isLetter(r) || unspaced(r) })
}

func isLetter(r rune) bool { return unicode.IsLetter(r) || unicode.IsMark(r) }

// splitSpelt is Split, and also gives each token as the text spells it, in lower
// case. Stemmers and the lists of function words need the accents that folding drops.
func (s *Splitter) splitSpelt(text string, emit func(token, spelt string, kind Kind)) {
	const longestField = 200
	spelling := map[string]string{}
	for field := range strings.FieldsSeq(text) {
		clear(spelling)
		if len(field) <= longestField && asciiPrefix(field) < len(field) {
			for word := range strings.FieldsFuncSeq(field, func(r rune) bool { return !isLetter(r) }) {
				spelling[plain(word)] = norm.NFC.String(strings.ToLower(word))
			}
		}
		s.Split(field, func(token string, kind Kind) {
			if spelt, accented := spelling[token]; accented {
				emit(token, spelt, kind)
			} else {
				emit(token, token, kind)
			}
		})
	}
}

// plain folds one word.
func plain(word string) string {
	s := Splitter{emit: func(string, Kind) {}}
	return strings.ToLower(s.fold(word))
}

// in names a word, or its stem, in a language. No token has a space.
func in(code language.Code, word string) string { return code.String() + " " + word }

func functionIn(code language.Code, token string) string { return in(code, " "+token) }

func stemIn(code language.Code, spelt string) string {
	return in(code, plain(language.Stem(code, spelt)))
}

// addIn returns the term of a word that is no function word. It notes the stem
// of each spelling, so that the word is found with or without its accents.
func (l *Lexicon) addIn(code language.Code, token, spelt string) Term {
	key := in(code, token)
	if spelt != token {
		key += " " + spelt
	}
	term := l.termOf.Reach(l.long.Add(key))
	if *term == 0 {
		stem := stemIn(code, spelt)
		*term = l.terms.Add(stem)
		l.variants.note(in(code, token), stem)
	}
	return *term
}

// stemsIn returns the stems of a word as the texts spell it, or else as the query does.
func (q *Query) stemsIn(code language.Code, token, spelt string) []string {
	if stems := q.lexicon.variants.find(in(code, token), q.asOf); len(stems) > 0 {
		return stems
	}
	return []string{stemIn(code, spelt)}
}

// languageOf returns the language of the text whose first terms are in the batch. Most
// texts show by their stop words that they are English, and are spared a second reading.
func (r *Reader) languageOf(text string) language.Code {
	english := 0
	for _, term := range r.batch[:min(r.count, 24)] {
		if term <= r.lexicon.onlyEnglish {
			english++
			if english == 2 {
				return language.English
			}
		}
	}
	if code := language.Of(text); hasOwnTerms(code) {
		return code
	}
	return language.English
}

// readIn is Read for a text in another language.
func (r *Reader) readIn(code language.Code, text string) {
	r.lexicon.variants.noteLanguage(code)
	text = strings.ReplaceAll(strings.ReplaceAll(text, "'", " "), "’", " ") // "l'école" is two words.
	r.splitter.splitSpelt(text, func(token, spelt string, kind Kind) {
		switch {
		case kind != Word || !isOf(code, token):
			r.push(r.lexicon.Add(token), kind)
		case language.IsFunctionWord(code, spelt):
			r.push(r.lexicon.terms.Add(functionIn(code, token)), Extra)
		default:
			r.push(r.lexicon.addIn(code, token, spelt), Word)
		}
		if r.count == batchTerms {
			r.flush()
		}
	})
	r.flush()
}

// sharedWithOthers reports whether an English stop word is a function word of another language too.
func sharedWithOthers(word string) bool {
	for code := language.German; code < language.Russian; code++ {
		if language.IsFunctionWord(code, word) {
			return true
		}
	}
	return false
}
