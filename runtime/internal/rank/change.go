package rank

import (
	"slices"
)

// change is an earlier and a later statement, held against a question. Whether the later
// one replaces the earlier is a guess from their words, and from how close each is to the question.
type change struct {
	question, earlier, later statement
	// closeness is that of the later one, as a part of the earlier one's, or 0 if no model can tell.
	closeness float64
	// amid means that either text says more than one thing, or is small talk, so that only words can tie them.
	amid bool
	// asksAmount means that the question is for a number or a time.
	asksAmount bool
}

// mostWords is the share of a statement's words that makes another one about the same thing.
const mostWords = 0.6

func (c *change) replaces() bool {
	if c.later.is(supposes) || c.later.is(adds) && !c.later.is(changes) {
		return false
	}
	// What has happened stays so, unless it was a change itself.
	if c.earlier.is(past) && !c.earlier.is(changes|hints|copula) || c.amid && !c.isTiedByWords() || c.isOfOther() {
		return false
	}
	// Beside a far closer text, the earlier one was no answer.
	const farCloser = 1.4
	if c.closeness > farCloser && !c.isPlain() {
		return false
	}
	const afterChange, afterHint, unannounced = 0.72, 0.92, 1.05
	switch fit := c.fit(); {
	case c.later.is(changes) && c.namesOldValue() && (c.givesUpOldValue() || c.later.has(word{stem: "instead"})):
		return true
	case c.later.is(changes) || c.givesUpOldValue() || c.later.is(hints) && c.hasOtherValue() || c.hasOtherAmount() && c.question.shareIn(c.later, word.isContent) > 0:
		return fit >= afterChange
	case c.later.is(present) || c.later.denies(c.earlier) || c.earlier.denies(c.later):
		return fit >= afterHint || c.restates()
	case c.asksAmount && c.earlier.hasNumberBeside(c.question) && c.later.hasNumberBeside(c.earlier),
		c.later.is(fresh) && c.earlier.shareIn(c.later, word.isContent) >= mostWords:
		return fit >= unannounced || c.restates()
	}
	return c.restates()
}

// isPlain reports whether the two statements show a change by their own words, whatever else the store has.
func (c *change) isPlain() bool {
	isOldValue := func(w word) bool { return w.isContent() && c.earlier.has(w) && !c.question.has(w) }
	return c.restates() || (c.later.is(changes) || c.givesUpOldValue()) && slices.ContainsFunc(c.later.words, isOldValue)
}

// isTiedByWords holds both statements to the question's words, and asks for a plain sign of a change.
func (c *change) isTiedByWords() bool {
	oldAmount, _ := c.earlier.values(c.later, c.question)
	newAmount, _ := c.later.values(c.earlier, c.question)
	return c.isAsked(c.earlier) && (c.later.is(changes) && c.givesUpOldValue() || c.isAsked(c.later) && (c.later.is(changes) || oldAmount && newAmount))
}

func (c *change) isAsked(s statement) bool {
	return c.question.shareIn(s, word.isContent) >= mostWords
}

// fit grows with the signs that both are about what is asked.
func (c *change) fit() float64 {
	const unknownCloseness, perSharedWords, forOtherValue, forOldValue = 0.5, 0.45, 0.15, 0.25
	fit := min(c.closeness, 1)
	if fit == 0 {
		fit = unknownCloseness
	}
	return fit + perSharedWords*c.earlier.shareIn(c.later, word.isContent) + forOtherValue*flag(c.hasOtherValue()) + forOldValue*flag(c.givesUpOldValue())
}

func (c *change) hasOtherValue() bool {
	oldAmount, oldName := c.earlier.values(c.later, c.question)
	newAmount, newName := c.later.values(c.earlier, c.question)
	return oldAmount && newAmount || oldName && newName
}

// namesOldValue reports whether the later statement has a name that the earlier one gave as its answer.
func (c *change) namesOldValue() bool {
	return slices.ContainsFunc(c.earlier.words[min(1, len(c.earlier.words)):], func(w word) bool {
		return w.capital && w.isNoun() && c.later.has(w) && !c.question.has(w)
	})
}

// hasOtherAmount finds "5 seats" after "3 seats".
func (c *change) hasOtherAmount() bool {
	for i, old := range c.earlier.words[:max(0, len(c.earlier.words)-1)] {
		unit := c.earlier.words[i+1]
		for j, w := range c.later.words[:max(0, len(c.later.words)-1)] {
			if old.is(amount) && w.is(amount) && !c.earlier.has(w) && unit.isNoun() && c.later.words[j+1].stem == unit.stem {
				return !c.later.is(past) || c.later.is(hints|changes)
			}
		}
	}
	return false
}

// givesUpOldValue finds "sold the Volvo", "left the bank" and "from Vim to".
func (c *change) givesUpOldValue() bool {
	const reach = 4
	for i, w := range c.later.words {
		after := c.later.words[i+1 : min(len(c.later.words), i+1+reach)]
		value := slices.IndexFunc(after, word.isContent)
		if !w.is(changes|leads) || value < 0 || !c.earlier.has(after[value]) || c.question.has(after[value]) && !w.is(changes) || c.isOwnedBy(after[value]) {
			continue
		}
		if w.isContent() || c.later.is(changes) || slices.ContainsFunc(after[value:], func(w word) bool { return w.lower == "to" }) && c.later.is(hints) {
			return true
		}
	}
	return false
}

// restates finds the same sentence with another value, as "the limit is 500" is after "the limit is 100".
func (c *change) restates() bool {
	asked := func(w word) bool { return w.isContent() && c.question.has(w) }
	every := func(word) bool { return true }
	if c.earlier.shareIn(c.later, asked) < 1 || c.later.is(past) && !c.later.is(copula) {
		return false
	}
	sameFrame := c.earlier.shareIn(c.later, every) >= mostWords && c.later.shareIn(c.earlier, every) >= mostWords
	sameSubject := statement{words: c.earlier.subject()}.shareIn(statement{words: c.later.subject()}, word.isContent) == 1
	if c.hasOtherValue() {
		return sameFrame || sameSubject && c.earlier.is(copula) && c.later.verb() == c.earlier.verb()
	}
	// "My favourite colour is green" has one value, and "I am allergic to nuts" may have many.
	return sameFrame && sameSubject && c.earlier.is(copula) && !c.earlier.is(self) && c.later.shareIn(c.earlier, word.isContent) < 1 && c.earlier.shareIn(c.later, word.isContent) < 1
}
