package rank

import (
	"math"
	"slices"
)

// Evidence is on the scale of the default model's cosines. Among hundreds of unrelated
// texts the best has up to about 0.3, and among ten about half of that.
const (
	doubtful  = 0.13
	plausible = 0.25
	// enough is the evidence of a hit whose relevance is [Relevant].
	enough = 0.32
	// certain is that of a text with every word of the question.
	certain = 0.55
)

// Relevant is the relevance from which a hit is more likely to bear on a question than not.
const Relevant = 0.5

func relevanceOf(evidence float64) float64 { return logistic((evidence - enough) / 0.1) }

// evidenceOf weighs what speaks for a candidate by itself, whatever the others have.
func (p *Pool) evidenceOf(c *Candidate) float64 {
	const (
		// One word of two is chance, so beside a cosine a share counts by its square.
		besideCloseness = 0.25
		// By words alone, a long question needs three in common, and a short one more than half.
		anyWord, perShare, perWord, mostWords = 0.14, 0.3, 0.065, 2
		// nearlyAll is the share of a text that has every word, perhaps spelt another way.
		nearlyAll = 0.85
		// A speaker or a time that the question names is a part of it that fits.
		named = 0.12
	)
	q := p.Question
	evidence := c.closeness + besideCloseness*c.keywordShare*c.keywordShare
	if c.keywordShare > 0 {
		byWords := anyWord + perShare*c.keywordShare + perWord*float64(min(max(c.found.terms.count()-1, 0), mostWords))
		if p.modelReadAll() {
			byWords -= perWord // The model has not found it close.
		}
		evidence = max(evidence, byWords)
	}
	if evidence > 0 && (slices.Contains(q.Speakers, c.Speaker) || q.inPeriod(c.Timestamp)) {
		evidence += named
	}
	switch {
	case q.OnlyTime && q.inPeriod(c.Timestamp), c.keywordShare >= nearlyAll, c.found.terms != 0 && c.found.terms == q.terms.all():
		return max(evidence, certain)
	case c.vouched:
		return max(evidence, enough)
	}
	return evidence
}

// judge gives each candidate its relevance. A turn of a conversation, or a linked node,
// also bears on a question by its ties to one that does, if it scores nearly as well.
func (p *Pool) judge(candidates []*Candidate) {
	// A turn that scores this much below the best has just enough.
	const furthest, perLogit = 6.5, 0.02
	type top struct{ evidence, logit float64 }
	tops, best := map[string]top{}, 0.0
	for _, c := range candidates {
		t := tops[c.EntityID]
		tops[c.EntityID], best = top{max(t.evidence, c.evidence), max(t.logit, c.logit)}, max(best, c.evidence)
	}
	for _, c := range candidates {
		evidence := c.evidence
		if t := tops[c.EntityID]; c.kind >= betweenPeople {
			evidence = max(evidence, min(t.evidence, enough+perLogit*furthest)-perLogit*max(0, t.logit-c.logit), min(t.evidence, enough)*flag(t.logit-c.logit < furthest))
		}
		if c.values[links] > 0 {
			evidence = max(evidence, min(best, enough))
		}
		c.Relevance = relevanceOf(evidence)
	}
}

// Bar is the least relevance, by default, among so many memories. The more there are, the closer
// the best unrelated one comes. Among a few, a doubtful hit is kept unless a far better one tells against it.
func (p *Pool) Bar(memories uint64) float64 {
	const few, many = 16, 256
	size := min(max(math.Log(float64(memories)/few)/math.Log(many/few), 0), 1)
	bar := doubtful + (enough-doubtful)*size
	for _, c := range p.Candidates {
		bar = max(bar, min(c.evidence/2, enough))
	}
	return min(relevanceOf(bar), Relevant)
}
