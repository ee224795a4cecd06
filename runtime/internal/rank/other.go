package rank

import (
	"slices"
	"strings"
)

// isOfOther reports whether the later statement, for all the words that it shares, is about someone or something else.
func (c *change) isOfOther() bool {
	return c.isOfSomeoneElse() || c.isOfSomethingElse() || c.hasOtherSubject() || c.hasOtherObject() || c.isOfAPart() || c.keepsOldName() || c.keepsAmount()
}

func (c *change) isKnown(w word) bool { return c.earlier.has(w) || c.question.has(w) }

// isOfSomeoneElse finds "my sister moved" after "I live in Berlin", and "my son" after "my daughter".
func (c *change) isOfSomeoneElse() bool {
	isOwner := func(w word) bool { return (w.is(person) || w.capital && w.isNoun()) && c.question.has(w) }
	lacksOwner := slices.ContainsFunc(c.earlier.words, func(w word) bool { return isOwner(w) && !c.later.has(w) })
	for i, w := range c.later.subject() {
		isName := i == 0 && w.capital && w.isNoun() && len(c.later.subject()) == 1
		switch {
		case w.is(self):
			return lacksOwner && !c.question.has(word{stem: "who"}) && slices.ContainsFunc(c.earlier.subject(), func(w word) bool { return w.is(person) })
		case c.isKnown(w) || !w.is(person) && !isName:
		case w.function: // "She" may be the one who is asked about.
			return c.earlier.is(self)
		default:
			// In "the doctor doubled my dose", the dose is the speaker's.
			ofSpeaker := slices.ContainsFunc(c.later.words[i:], func(w word) bool { return w.is(self | owns) })
			// In "my landlord put the rent up", the rent is the one that is asked about.
			ofKnown := c.earlier.is(owns) && c.follows(c.isKnown, "the")
			return lacksOwner || (c.earlier.is(self) || c.earlier.is(owns) && w.is(person)) && !ofSpeaker && !ofKnown || c.isOwnedBy(w)
		}
	}
	return false
}

// isOwnedBy finds "my sister's car" after "my car".
func (c *change) isOwnedBy(owner word) bool {
	i := slices.Index(c.later.words, owner)
	return i+1 < len(c.later.words) && c.later.words[i+1].lower == "s"
}

// isOfSomethingElse finds "the staging cache" and "the production database" after "the staging database".
func (c *change) isOfSomethingElse() bool {
	for i := 1; i < len(c.earlier.words); i++ {
		first, second := c.earlier.words[i-1], c.earlier.words[i]
		// A verb follows "I", or has another form in a question.
		isAsked := func(w word) bool {
			return w.isContent() && slices.ContainsFunc(c.question.words, func(own word) bool { return own.lower == w.lower })
		}
		if !isAsked(first) || !isAsked(second) || i > 1 && c.earlier.words[i-2].is(self) {
			continue
		}
		for j := 1; j < len(c.later.words); j++ {
			a, b := c.later.words[j-1], c.later.words[j]
			otherThing := a.lower == first.lower && !a.is(person) && (!a.capital || j == 1) && c.isNewNoun(b) && !c.later.has(second)
			otherKind := b.stem == second.stem && a.isNoun() && !c.isKnown(a) && !c.later.has(first)
			if otherThing || otherKind {
				return true
			}
		}
	}
	return false
}

// hasOtherSubject finds "my gym fee went up" after "my rent is 950": it has a subject of its own, no word of the question, and is not close to it.
func (c *change) hasOtherSubject() bool {
	const near = 0.6
	subject := c.later.subject()
	return c.closeness < near && c.question.shareIn(c.later, word.isContent) == 0 && len(subject) > 1 && subject[0].function && !subject[0].is(self) &&
		subject[1].isNoun() && !slices.ContainsFunc(subject[1:], c.isKnown) && !c.later.is(self) && !c.givesUpOldValue()
}

// keepsOldName finds "changed the tyres on the Fiat" after "I drive a Fiat".
func (c *change) keepsOldName() bool {
	amount, name := c.later.values(c.earlier, c.question)
	return c.namesOldValue() && !c.later.has(word{stem: "instead"}) && !amount && !name && !c.givesUpOldValue() && c.question.shareIn(c.later, word.isContent) == 0
}

// keepsAmount finds "the review moved to the boardroom" after "the review is on 12 October", if the question is when.
func (c *change) keepsAmount() bool {
	return c.asksAmount && c.earlier.is(amount) && !c.later.is(amount) && slices.ContainsFunc(c.later.words, c.isStranger)
}

// follows reports whether the later statement has a word that fits just after a given one.
func (c *change) follows(fits func(word) bool, before string) bool {
	for i := 1; i < len(c.later.words); i++ {
		if c.later.words[i-1].lower == before && fits(c.later.words[i]) {
			return true
		}
	}
	return false
}

// isStranger reports whether a word is a new noun, and no name.
func (c *change) isStranger(w word) bool { return !w.capital && c.isNewNoun(w) }

// isNewNoun reports whether a word is a noun that neither the earlier statement nor the question has.
// "Mail" is not new after "email", nor "docs" after "documentation".
func (c *change) isNewNoun(w word) bool {
	const shortest = 4
	isShortFor := func(known word) bool {
		return len(w.lower) >= shortest && (strings.HasSuffix(known.lower, w.lower) || strings.HasPrefix(known.lower, w.stem))
	}
	return w.isNoun() && !c.isKnown(w) && !slices.ContainsFunc(c.earlier.words, isShortFor)
}

// hasOtherObject finds "we moved the backend" after "we deploy the frontend", and "we keep backups" after "we keep logs".
func (c *change) hasOtherObject() bool {
	// "I changed my job" is close to "where do I work?" with no word in common, so it is another word for the same thing.
	const synonymous = 0.7
	if c.closeness >= synonymous && c.later.is(owns) && c.earlier.shareIn(c.later, word.isContent) == 0 {
		return false
	}
	words, lacksSubject := c.later.words, c.question.shareIn(c.later, func(w word) bool { return w.isContent() && c.earlier.has(w) }) < 0.5
	for i := 0; i+2 < len(words); i++ {
		verb, first, second := words[i], words[i+1], words[i+2]
		isDefinite := first.lower == "the" || first.is(owns)
		if verb.is(changes) && isDefinite && c.isStranger(second) && !c.hasOtherAmount() && (i+3 == len(words) || !c.isKnown(words[i+3]) || !words[i+3].isNoun()) {
			return true
		}
		if i > 0 && verb.isNoun() && c.question.has(verb) && c.isStranger(first) && lacksSubject {
			return true
		}
	}
	return false
}

// isOfAPart finds "the wedding cake" after "the wedding". A word that ends in s may well be a verb.
func (c *change) isOfAPart() bool {
	words := c.later.words
	for i := 1; i+1 < len(words); i++ {
		whole, part := words[i], words[i+1]
		isPhrase := words[i-1].function && !words[i-1].is(self|copula) || words[i-1].lower == "new"
		if isPhrase && whole.isNoun() && !whole.is(person) && !whole.capital && c.question.has(whole) && c.earlier.has(whole) &&
			c.isStranger(part) && !strings.HasSuffix(part.lower, "s") && !strings.HasSuffix(whole.lower, "s") && (i > 1 || !c.hasOtherValue()) {
			return true
		}
	}
	return false
}
