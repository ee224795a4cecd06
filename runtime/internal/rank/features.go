package rank

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/memrt/memrt/sdk/abi"

	"github.com/memrt/memrt/runtime/internal/sentence"
)

// feature is one thing about a candidate that bears on its score. Each is from 0 to about 1.
type feature int

const (
	// The arms' scores, as parts of their best.
	keywords feature = iota
	meaning
	// The best match in its thread. An event that stands alone, or in a chat with an assistant, is its own thread.
	thread
	// Between people: the match of a question just before it, of the turn before that, and of the next.
	answer
	twoBefore
	next
	// With an assistant: the match of the other half of its exchange.
	exchange
	// The question's words that it and the turns around it have, those that it is the first in
	// its thread to have, and those that stand together as in the question. Rare ones count more.
	wordsAround
	newWords
	phrase
	// Between people: how much of it is questions, and whether it opens its thread, as news does.
	asks
	opening
	// It names a time, and the question asks for one.
	tellsTime
	// The question names a speaker, and another said it.
	otherSpeaker
	// It is the assistant's turn, or the user's if the question is about what the assistant said.
	otherSide
	// It was written in a time that the question names, or in that time or soon after.
	inPeriod
	nearPeriod
	// The reranker's logit, above that of the worst text that it read.
	reranked

	// No labelled set has the rest, so their weights are fixed.

	otherArms
	links
	routine
	landmark
	// It is a short question, and so no answer.
	onlyAsks
	// It is from the time that the question is about, as "yesterday" makes it.
	askedTime
	// What it takes to come before a value that it replaces, or that replaced it after the time in question.
	inEffect

	features
)

var featureNames = [features]string{
	"keywords", "meaning", "thread", "answer", "two_before", "next", "exchange", "words_around", "new_words", "phrase", "asks", "opening",
	"tells_time", "other_speaker", "other_side", "in_period", "near_period", RerankSignal,
	"other_arms", "links", "routine", "landmark", "only_asks", "asked_time", "in_effect",
}

// Score scores the candidates, which have their places and memories by now.
func (p *Pool) Score() {
	ordered := make([]*Candidate, 0, len(p.Candidates))
	for _, c := range p.Candidates {
		c.found = p.Question.terms.find(c.text)
		p.threadOf(c)
		ordered = append(ordered, c)
	}
	slices.SortFunc(ordered, func(a, b *Candidate) int { return cmp.Compare(a.Offset, b.Offset) })
	rarity := p.rarity()
	for _, c := range ordered {
		c.kind, c.evidence = p.threads[c.Thread].kind, p.evidenceOf(c)
		p.describeMatch(c)
		p.describeContext(c, p.threads[c.Thread], rarity)
		p.describeFit(c)
		p.doubtLoneWord(c)
		p.weights.score(c)
	}
	p.judge(ordered)
}

// rarity weighs sets of terms: the fewer candidates have a term, the more. All together weigh 1.
type rarity []float64

func (p *Pool) rarity() rarity {
	r, total := make(rarity, len(p.Question.terms.stems)), 0.0
	for i := range r {
		having := 0
		for _, c := range p.Candidates {
			having += int(c.found.terms >> i & 1)
		}
		r[i] = math.Log(1 + float64(len(p.Candidates))/float64(max(having, 1)))
		total += r[i]
	}
	for i := range r {
		r[i] /= total
	}
	return r
}

func (r rarity) of(set termSet) (sum float64) {
	for i, weight := range r {
		sum += weight * float64(set>>i&1)
	}
	return sum
}

func (p *Pool) describeMatch(c *Candidate) {
	c.values = [features]float64{}
	for i, arm := range p.arms {
		c.values[featureOf(arm.Role)] += c.matches[i]
	}
	c.values[phrase] = float64(c.found.pairs.count()) / float64(max(1, len(p.Question.terms.stems)-1))
	c.values[routine], c.values[landmark] = c.own*c.Routine, c.own*flag(c.Landmark)
}

func featureOf(role abi.Role) feature {
	switch role {
	case abi.RoleKeywords:
		return keywords
	case abi.RoleMeaning:
		return meaning
	case abi.RoleLinks:
		return links
	}
	return otherArms
}

// nobody stands for a neighbour that does not exist, or is no candidate.
var nobody Candidate

func (p *Pool) neighbour(side []uint64, i int) *Candidate {
	if i < len(side) && p.Candidates[side[i]] != nil {
		return p.Candidates[side[i]]
	}
	return &nobody
}

// describeContext is given a thread's candidates in their order.
func (p *Pool) describeContext(c *Candidate, t *threadSummary, r rarity) {
	v := &c.values
	v[thread], v[wordsAround], v[newWords] = c.own, r.of(c.found.terms), r.of(c.found.terms)
	previous, following := p.neighbour(c.Before, 0), p.neighbour(c.After, 0)
	switch t.kind {
	case session:
		v[thread] = t.best
	case betweenPeople:
		earlier := p.neighbour(c.Before, 1)
		v[wordsAround] = r.of(c.found.terms | previous.found.terms | following.found.terms | earlier.found.terms | p.neighbour(c.After, 1).found.terms)
		v[thread], v[newWords] = t.best, r.of(c.found.terms&^t.seen)
		v[answer] = previous.own * flag(sentence.HasQuestion(previous.Body))
		v[twoBefore], v[next] = earlier.own, following.own
		v[asks], v[opening] = askingShare(c.Body), flag(len(c.Before) < Reach)
		t.seen |= c.found.terms
	case withAssistant:
		// Such a chat wanders from subject to subject, so only the other half of an exchange tells of a turn.
		partner := following
		if c.Assistant {
			partner = previous
		}
		if c.Assistant != p.Question.ofAssistant {
			v[otherSide] = 1
		} else if partner.Assistant != c.Assistant {
			v[exchange] = partner.own
		}
	}
}

// doubtLoneWord lowers what a note gets for having one ordinary word of a longer question, which is often
// chance. In a conversation the turns around it tell chance from a match, but a note has only its meaning.
func (p *Pool) doubtLoneWord(c *Candidate) {
	byWords := p.arm(abi.RoleKeywords)
	if c.kind != alone || !p.Question.terms.isLoneWord(c.found.terms) || byWords < 0 || !p.modelReadAll() {
		return
	}
	kept, v := c.keywordShare*c.keywordShare, &c.values
	c.own -= (1 - kept) * c.matches[byWords] / float64(len(p.arms))
	c.matches[byWords] *= kept
	v[thread], v[keywords], v[wordsAround], v[newWords] = c.own, kept*v[keywords], kept*v[wordsAround], kept*v[newWords]
}

var timeWords = wordSet(`yesterday today tonight tomorrow ago recently since week weekend month year night summer winter
	monday tuesday wednesday thursday friday saturday sunday january february march april june july august september october november december`)

// describeFit holds a candidate to what the question says beside its subject.
func (p *Pool) describeFit(c *Candidate) {
	q, v := p.Question, &c.values
	v[otherSpeaker] = flag(q.namesOtherThan(c.Speaker))
	v[inPeriod] = flag(q.inPeriod(c.Timestamp))
	v[nearPeriod] = flag(q.nearPeriod(c.Timestamp))
	if v[inPeriod] > 0 {
		v[askedTime] = flag(q.OnlyTime || q.Periods[0].Relative && c.evidence >= plausible)
	}
	v[onlyAsks] = flag(!q.ofAsking && isBareQuestion(c.Body))
	if q.asksWhen && c.kind != withAssistant {
		v[tellsTime] = flag(namesTime(c.Body))
	}
}

func namesTime(text string) bool {
	for _, token := range tokens(strings.ToLower(text)) {
		if timeWords[token] || len(token) == len("2000") && strings.HasPrefix(token, "20") {
			return true
		}
	}
	return false
}

func flag(set bool) float64 {
	if set {
		return 1
	}
	return 0
}
