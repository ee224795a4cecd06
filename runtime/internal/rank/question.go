package rank

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/memrt/memrt/internal/language"
)

// Question is what is asked, beside the arms' view of it.
type Question struct {
	// Speakers are those whom it names.
	Speakers []uint32
	Periods  []Period
	// OnlyTime means that it names a time and no subject, as "what did I do yesterday?" does.
	OnlyTime bool

	words []word
	terms terms
	// asksWhen means that it is for a time, and asksAmount for a time or a number.
	asksWhen, asksAmount bool
	// ofAssistant means that it is about what the assistant said, and ofAsking about what was asked.
	ofAssistant, ofAsking bool
	// ofFormer means that it asks for an earlier value, and ofEvent for the time of something that happened.
	ofFormer, ofEvent bool
}

// pattern is an expression of whole words. Every match has one of its clues, which are far quicker to look for.
type pattern struct {
	clues      []string
	expression func() *regexp.Regexp
}

func newPattern(clues, expression string) pattern {
	return pattern{strings.Fields(clues), sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\b(?:` + expression + `)\b`) })}
}

func (p pattern) mayBeIn(text string) bool {
	return slices.ContainsFunc(p.clues, func(clue string) bool { return strings.Contains(text, clue) })
}

func (p pattern) isIn(text string) bool { return p.mayBeIn(text) && p.expression().MatchString(text) }

var (
	asksWhen    = newPattern("when how what which", `when|how long|(?:what|which) (?:date|day|year|month|time)`)
	asksNumber  = newPattern("how what which", `how (?:much|many|old|often|big|large)|(?:what|which) (?:\w+ ){0,4}(?:port|version|number|size|price|time)`)
	ofAssistant = newPattern("you assistant model ai bot", `(?:did|have|had) you|you (?:said|told|gave|wrote|sent|showed|came up|\w+ed)|your (?:\w+ )?(?:answer|advice|suggestion|recommendation|repl|idea|plan)\w*|the (?:assistant|model|ai|bot)`)
	ofAsking    = newPattern("ask question wonder", `ask(?:ed|ing)?|questions?|wonder(?:ed|ing)?`)
	ofFormer    = newPattern("use previous former old original früher vorher auparavant before initial first then earlier",
		`(?:i|we|he|she|they|it) used to|previous(?:ly)?|former(?:ly)?|originally|(?:my|our|the) (?:old|original)|früher|vorher|auparavant|`+
			`(?:did|was|were|had)\b.*\b(?:use to|used to|before|initial(?:ly)?|at first|back then|earlier)`)
	ofEvent = newPattern("when", `when (?:did|was|were)`)
)

// timeless holds the words that a question about a time can have and still name no subject.
var timeless = wordSet(`do doing done did work working worked happen happened happening say said talk talked talking discuss discussed
	tell told note notes noted write wrote remember busy going went get got anything everything something things stuff summarise summarize summary recap
	gemacht gearbeitet passiert fait travaillé passé hice hicimos trabajé pasó fiz trabalhei aconteceu fatto lavorato successo gedaan gewerkt делал делала делали`)

// NewQuestion reads a question, less its speakers' names. Its days are those of now's zone.
func NewQuestion(text string, speakers []uint32, now time.Time) *Question {
	lower, code := strings.ToLower(text), language.Of(text)
	q := &Question{
		Speakers: speakers, asksWhen: asksWhen.isIn(lower), ofAssistant: ofAssistant.isIn(lower),
		ofAsking: ofAsking.isIn(lower), ofFormer: ofFormer.isIn(lower), ofEvent: ofEvent.isIn(lower),
	}
	q.asksAmount = q.asksWhen || asksNumber.isIn(lower)
	var subject string
	q.Periods, subject = Periods(text, now)
	q.words = wordsOf(text, code)
	q.OnlyTime = len(q.Periods) > 0 && !slices.ContainsFunc(wordsOf(subject, code), func(w word) bool { return w.isContent() && !timeless[w.lower] })
	q.terms = termsOf(subject, code)
	return q
}

// inPeriod reports whether a time is one that the question names.
func (q *Question) inPeriod(t time.Time) bool {
	return slices.ContainsFunc(q.Periods, func(p Period) bool { return p.Holds(t) })
}

// nearPeriod reports whether something written at a time may well tell of one that the question names.
func (q *Question) nearPeriod(t time.Time) bool {
	return slices.ContainsFunc(q.Periods, func(p Period) bool { return p.Widened().Holds(t) })
}

func (q *Question) namesOtherThan(speaker uint32) bool {
	return len(q.Speakers) > 0 && speaker != 0 && !slices.Contains(q.Speakers, speaker)
}

func wordSet(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}
