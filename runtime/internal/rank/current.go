package rank

import (
	"cmp"
	"slices"
	"strings"

	"github.com/memrt/memrt/sdk/abi"
)

const (
	// changeable is how many of the best hits are checked for a later change, among how many candidates.
	changeable = 4
	changers   = 30
)

// MarkChanges finds the later statements that seem to replace the best hits, and puts first
// the one that the question asks for. followers need not match the question by themselves.
func (p *Pool) MarkChanges(leastRelevance float64, followers []*Candidate) {
	ranked := p.ByScore()
	best := ranked[:min(len(ranked), changers)]
	later := slices.Concat(best, followers)
	slices.SortStableFunc(later, func(a, b *Candidate) int { return byTime(b, a) })
	for _, old := range ranked[:min(len(ranked), changeable)] {
		// Each replacement may have been replaced in its turn.
		for old.OutdatedBy == nil && p.MayChange(old, leastRelevance) {
			begun := p.changeOf(old)
			i := slices.IndexFunc(later, func(c *Candidate) bool {
				found, ok := p.replacement(begun, c, old)
				return ok && p.standsOut(found, c, old, best)
			})
			if i < 0 {
				break
			}
			p.outdate(old, later[i])
			// A session's summary repeats what was said in it.
			for _, c := range ranked {
				if c.OutdatedBy == nil && c.Project == old.Project && byTime(c, later[i]) < 0 && c != old && strings.Contains(c.Body, begun.earlier.text) {
					p.outdate(c, later[i])
				}
			}
			old = later[i]
		}
	}
}

// byTime orders candidates by when they were last said.
func byTime(a, b *Candidate) int {
	a, b = a.latest(), b.latest()
	return cmp.Or(a.Timestamp.Compare(b.Timestamp), cmp.Compare(a.Offset, b.Offset))
}

func (c *Candidate) latest() *Candidate {
	for _, other := range c.Copies {
		if cmp.Or(other.Timestamp.Compare(c.Timestamp), cmp.Compare(other.Offset, c.Offset)) > 0 {
			c = other
		}
	}
	return c
}

func mayReplace(later, earlier *Candidate) bool {
	// An application may store many users in one tenant.
	otherUser := later.EntityID != earlier.EntityID && strings.Contains(later.EntityID, "user:") && strings.Contains(earlier.EntityID, "user:")
	return later.Statement && !otherUser && later.digest != earlier.digest && byTime(later, earlier) > 0 && later.Project == earlier.Project && (!later.Assistant || earlier.Assistant)
}

// MayChange reports whether a candidate is a statement that answers the question, so that a change to it would matter.
func (p *Pool) MayChange(c *Candidate, leastRelevance float64) bool {
	if c.Replaces == nil && relevanceOf(c.evidence) < leastRelevance || len(c.statements()) == 0 {
		return false
	}
	begun := p.changeOf(c)
	return !begun.amid || begun.isAsked(begun.earlier)
}

// changeOf begins a change with the part of a candidate that is asked about.
func (p *Pool) changeOf(earlier *Candidate) change {
	c := change{question: statement{words: p.Question.words}, asksAmount: p.Question.asksAmount, amid: earlier.kind == betweenPeople || earlier.saysMuch()}
	c.earlier = slices.MaxFunc(earlier.statements(), func(a, b statement) int {
		return cmp.Compare(c.question.shareIn(a, word.isContent), c.question.shareIn(b, word.isContent))
	}).around(c.question)
	return c
}

// replacement ends a change with the statement of a later candidate that seems to replace the earlier one, if it has any.
func (p *Pool) replacement(c change, later, earlier *Candidate) (_ change, ok bool) {
	if !mayReplace(later, earlier) {
		return c, false
	}
	if earlier.closeness > 0 && p.arm(abi.RoleMeaning) >= 0 {
		const faint = 0.3 // for a text that is not among the closest
		// Two texts that are both far from the question have nothing in common by that.
		c.closeness = cmp.Or(later.closeness/max(earlier.closeness, plausible), faint)
	}
	c.amid = c.amid || later.saysMuch()
	for _, s := range later.statements() {
		c.later = s.around(c.question)
		// One person's life is not another's.
		ofOthers := later.Speaker != earlier.Speaker && later.Speaker != 0 && earlier.Speaker != 0 && (c.earlier.is(self|owns) || c.later.is(self|owns))
		if !ofOthers && c.replaces() {
			return c, true
		}
	}
	return c, false
}

// standsOut reports whether a change is between the question's best answers. Among many memories, some
// two always look like a change, so the less their words tie them, the further ahead of the rest they must be.
func (p *Pool) standsOut(c change, later, earlier *Candidate, best []*Candidate) bool {
	const lead = 0.06
	if c.amid {
		return true // Words alone have tied them, and to the question.
	}
	least := earlier.evidence
	if !c.isPlain() {
		least = min(least, later.evidence) - lead*flag(c.earlier.shareIn(c.later, word.isContent) == 0)
	}
	// A text that only repeats the question, as a captured prompt does, is no answer.
	saysMore := func(s statement) bool { return s.shareIn(c.question, word.isContent) < 1 }
	return !slices.ContainsFunc(best, func(rival *Candidate) bool {
		isAhead := rival != earlier && rival != later && rival.evidence > least
		isOfSameKind := rival.Assistant == earlier.Assistant && rival.Project == earlier.Project
		return isAhead && isOfSameKind && slices.ContainsFunc(rival.statements(), saysMore) && !p.isOtherValue(rival, earlier)
	})
}

// isOtherValue reports whether either of two candidates seems to replace the other.
func (p *Pool) isOtherValue(a, b *Candidate) bool {
	if byTime(a, b) < 0 {
		a, b = b, a
	}
	_, ok := p.replacement(p.changeOf(b), a, b)
	return ok
}

func (p *Pool) outdate(old, current *Candidate) {
	old.OutdatedBy, current.Replaces = current, cmp.Or(current.Replaces, old)
	p.Candidates[current.Offset] = current
	current.Relevance = max(current.Relevance, old.Relevance)
	q := p.Question
	changedSince := len(q.Periods) > 0 && !q.Periods[0].Yearly && !current.Timestamp.Before(q.Periods[0].To) || q.inPeriod(old.Timestamp) && !q.inPeriod(current.Timestamp)
	switch {
	case q.ofEvent:
	case q.ofFormer || changedSince:
		p.putBefore(old, current)
	default:
		p.putBefore(current, old)
	}
}

func (p *Pool) putBefore(first, second *Candidate) {
	const margin = 0.01
	if first.logit <= second.logit {
		first.values[inEffect] += (second.logit - first.logit + margin) / p.weights[inEffect]
		p.weights.score(first)
	}
}
