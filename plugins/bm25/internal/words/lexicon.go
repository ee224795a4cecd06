package words

import (
	"strings"

	"github.com/memrt/memrt/internal/packed"
)

// Term numbers the tokens that mean the same, from 1. Zero is no term.
type Term = uint32

// Lexicon maps tokens to terms, and stems each distinct word only once. A term's
// number is one lexicon's own, and its name is the same in all.
type Lexicon struct {
	stemmer stemmer
	terms   packed.Names
	short   shortTable
	long    packed.Names        // the other stemmable words, and other languages'
	termOf  packed.Column[Term] // by number in long
	stops   Term                // terms up to this one are stop words
	// onlyEnglish is the last of the stop words that no other language has, which come first.
	onlyEnglish Term
	variants    *Variants
}

// NewLexicon returns a lexicon that knows English stop words and the
// irregular forms that no suffix rule can reach. It notes variants in v.
func NewLexicon(v *Variants) *Lexicon {
	l := &Lexicon{variants: v}
	l.terms.Reserve(minSlots)
	for _, shared := range [...]bool{false, true} {
		l.onlyEnglish = l.stops
		for word := range strings.FieldsSeq(stopWords) {
			if sharedWithOthers(word) == shared {
				// The space keeps "on" apart from any word whose stem is "on".
				l.stops = l.remember(word, " "+word)
			}
		}
	}
	for line := range strings.SplitSeq(irregularForms, ",") {
		base, forms, _ := strings.Cut(strings.TrimSpace(line), " ")
		root := l.stemmer.stem(base)
		for form := range strings.FieldsSeq(forms) {
			l.remember(form, root)
		}
	}
	return l
}

// Terms returns the names of the terms, by number.
func (l *Lexicon) Terms() *packed.Names { return &l.terms }

// isStop reports whether the term of that name is too common to say what a text is about.
func isStop(term string) bool { return strings.HasPrefix(term, " ") }

// Add returns the term of a token, which is new if need be.
func (l *Lexicon) Add(token string) Term {
	if !stemmable(token) {
		last := l.terms.Len()
		term := l.terms.Add(token)
		if term > last && isHash(token) {
			l.variants.note(token[:shortestHash], token)
		}
		return term
	}
	if term := l.known(token); term != 0 {
		return term
	}
	return l.remember(token, l.stemmer.stem(token))
}

// name returns the name of a token's term, and leaves the lexicon as it is.
func (l *Lexicon) name(token string) string {
	if !stemmable(token) {
		return strings.Clone(token)
	}
	if term := l.known(token); term != 0 {
		return l.terms.Name(term)
	}
	return strings.Clone(l.stemmer.stem(token))
}

// known returns the term that a stemmable word was remembered with, or 0.
func (l *Lexicon) known(word string) Term {
	if len(word) <= maxShortBytes {
		return l.short.find(pack(word)).term
	}
	if number := l.long.Find(word); number != 0 {
		return *l.termOf.At(number)
	}
	return 0
}

// remember gives a stemmable word that is not yet known the term of root.
func (l *Lexicon) remember(word, root string) Term {
	term := l.terms.Add(root)
	if len(word) <= maxShortBytes {
		head, rest := pack(word)
		l.short.add(slot{head, rest, term})
	} else {
		*l.termOf.Reach(l.long.Add(word)) = term
	}
	return term
}
