package rank

import (
	_ "embed"
	"slices"
	"strings"
	"sync"

	"github.com/memrt/memrt/internal/language"
	"github.com/memrt/memrt/runtime/internal/sentence"
)

// marks are the things that a word can say of its sentence.
type marks uint16

const (
	// changes is of a word such as "moved" or "anymore", fresh of "new" or "bought", and present of "now" or "again".
	changes marks = 1 << iota
	fresh
	present
	negates
	// supposes makes a sentence a plan or a wish, and adds makes it one more thing that holds.
	supposes
	adds
	// leads is of a word that comes before the value which is given up, as "from" does.
	leads
	self
	owns
	person
	past
	copula
	// amount is of a word that is a value as a number is, such as "Friday" or "twice".
	amount
	// opensPhrase is of the first word of any of changePhrases and planPhrases.
	opensPhrase

	hints = fresh | present
)

//go:embed marks.txt
var marksText string

// wordMarks reads marks.txt, which has a paragraph of words for each mark, in their order.
var wordMarks = sync.OnceValue(func() map[string]marks {
	all := map[string]marks{}
	for i, paragraph := range strings.Split(marksText, "\n\n") {
		_, words, _ := strings.Cut(paragraph, "\n")
		for w := range strings.FieldsSeq(words) {
			all[w] |= 1 << i
		}
	}
	for _, phrases := range []map[string]bool{changePhrases, planPhrases} {
		for phrase := range phrases {
			first, _, _ := strings.Cut(phrase, "-")
			all[first] |= opensPhrase
		}
	}
	return all
})

func marksOf(w word) marks {
	m := wordMarks()[w.lower]
	if len(w.lower) > len("need") && strings.HasSuffix(w.lower, "ed") && !strings.HasSuffix(w.lower, "eed") {
		m |= past
	}
	if w.isNumber() {
		m |= amount
	}
	return m
}

func (w word) is(m marks) bool { return w.marks&m != 0 }

// isNoun is a guess: it is a telling word that has no other part to play.
func (w word) isNoun() bool { return w.isContent() && w.marks&^(person|opensPhrase) == 0 }

// statement is a sentence that tells something.
type statement struct {
	text  string
	words []word
	marks marks
}

// These phrases say together what neither word says alone.
var (
	changePhrases = wordSet(`no-longer no-more any-more used-to now-on up-to down-to gave-up given-up took-over taken-over took-up taken-up broke-up change-of
		going-forward moving-forward here-on as-of starting-this starting-next starting-today these-days`)
	planPhrases = wordSet(`planning-to planning-on plan-to plans-to decided-against decided-not`)
)

func statementOf(words []word) statement {
	s := statement{words: words}
	if len(words) > 0 && (words[0].lower == "actually" || words[0].lower == "update") {
		s.marks = changes
	}
	for i, w := range words {
		s.marks |= w.marks
		if !words[max(0, i-1)].is(opensPhrase) {
			continue
		}
		switch phrase := words[max(0, i-1)].lower + "-" + w.lower; {
		case changePhrases[phrase]:
			s.marks |= changes
		case planPhrases[phrase]:
			s.marks |= supposes
		}
	}
	return s
}

// plainWords is the length of a sentence that says one thing.
const plainWords = 16

// around returns the part of a long statement that has most of another's telling words.
func (s statement) around(other statement) statement {
	best, most := s, -1.0
	for i := 0; len(s.words) > plainWords && i+plainWords <= len(s.words); i++ {
		part := statement{words: s.words[i : i+plainWords]}
		// Of equals, that which has them near its middle.
		middle := statement{words: part.words[plainWords/4 : 3*plainWords/4]}
		if share := other.shareIn(part, word.isContent) + other.shareIn(middle, word.isContent)/2; share > most {
			best, most = part, share
		}
	}
	best = statementOf(best.words)
	best.text = s.text
	return best
}

func (s statement) is(m marks) bool { return s.marks&m != 0 }

func (s statement) has(w word) bool {
	return slices.ContainsFunc(s.words, func(own word) bool { return own.stem == w.stem })
}

// shareIn returns the part of its words that another has, among those that count.
func (s statement) shareIn(other statement, counts func(word) bool) float64 {
	var shared, all float64
	for _, w := range s.words {
		all += flag(counts(w))
		shared += flag(counts(w) && other.has(w))
	}
	return shared / max(all, 1)
}

// denies reports whether it says "not" of something that another says plainly: the next two telling words are the other's.
func (s statement) denies(other statement) bool {
	const reach = 2
	at := slices.IndexFunc(s.words, func(w word) bool { return w.is(negates) })
	if at < 0 || other.is(negates) {
		return false
	}
	denied := slices.DeleteFunc(slices.Clone(s.words[at+1:]), func(w word) bool { return w.function })
	return statement{words: denied[:min(len(denied), reach)]}.shareIn(other, word.isContent) == 1
}

// values returns the kinds of value that it has and the others lack: amounts and names.
func (s statement) values(others ...statement) (amounts, names bool) {
	for i, w := range s.words {
		if slices.ContainsFunc(others, func(other statement) bool { return other.has(w) }) {
			continue
		}
		amounts = amounts || w.is(amount)
		// A capital tells nothing of a first word, unless that is all of the subject.
		names = names || w.capital && w.isNoun() && (i > 0 || len(s.words) > 1 && s.words[1].is(copula))
	}
	return amounts, names
}

func (s statement) hasNumberBeside(other statement) bool {
	return slices.ContainsFunc(s.words, func(w word) bool { return w.isNumber() && !other.has(w) })
}

// subject returns the words before its first verb, roughly.
func (s statement) subject() []word {
	const most = 3
	words := s.words[:min(len(s.words), most)]
	if i := slices.IndexFunc(words, func(w word) bool { return w.is(changes | past | copula) }); i >= 0 {
		return words[:i]
	}
	return words
}

// verb returns its first word such as "is" or "has", if it has one.
func (s statement) verb() string {
	if i := slices.IndexFunc(s.words, func(w word) bool { return w.is(copula) }); i >= 0 {
		return s.words[i].lower
	}
	return ""
}

// maxStatementBytes bounds the texts that are read for changes. A longer one says much
// besides, so that no later sentence replaces it.
const maxStatementBytes = 2000

// statements returns the sentences of a candidate that tell something.
func (c *Candidate) statements() []statement {
	if c.told != nil || !c.Statement || len(c.Body) > maxStatementBytes {
		return c.told
	}
	code := language.Of(c.Body)
	for one := range sentence.All(c.Body) {
		if !isBareQuestion(one) {
			s := statementOf(wordsOf(one, code))
			s.text = one
			c.told = append(c.told, s)
		}
	}
	return c.told
}

// saysMuch reports whether a candidate has more than one plain sentence and a greeting.
func (c *Candidate) saysMuch() bool {
	const greetingWords = 4
	words := 0
	for _, s := range c.statements() {
		words += len(s.words)
	}
	return words > plainWords+greetingWords
}
