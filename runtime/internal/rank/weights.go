package rank

import (
	_ "embed"
	"encoding/json"
	"math"
	"slices"
	"sync"
)

// The names of the shares of a score that come from no arm.
const (
	ContextSignal = "context"
	RerankSignal  = "rerank"
)

// weights holds what each feature adds to a logit when its value is 1.
type weights [features]float64

// fitted has a set of weights for each mix of arms. The command in the directory fit writes it.
//
//go:embed weights.json
var fitted []byte

var fixed = weights{otherArms: 3, links: 3, routine: -4, landmark: -5, onlyAsks: -12, askedTime: 15, inEffect: 1}

// The sets of weights, by the arms that have found something.
const (
	ByBoth     = "both"
	ByKeywords = "keywords"
	ByMeaning  = "meaning"
)

var weightSets = sync.OnceValue(func() map[string]*weights {
	var named map[string]map[string]float64
	if err := json.Unmarshal(fitted, &named); err != nil {
		panic(err)
	}
	sets := map[string]*weights{}
	for set, byName := range named {
		sets[set] = new(fixed)
		for f, name := range FittedFeatures() {
			sets[set][f] = byName[name]
		}
	}
	return sets
})

// FittedFeatures names the features whose weights are fitted.
func FittedFeatures() []string { return slices.Clone(featureNames[:otherArms]) }

func weightsFor(keywords, meaning bool) *weights {
	switch {
	case keywords && meaning:
		return weightSets()[ByBoth]
	case meaning:
		return weightSets()[ByMeaning]
	}
	return weightSets()[ByKeywords]
}

func (w *weights) score(c *Candidate) {
	c.logit = 0
	for f, value := range c.values {
		c.logit += w[f] * value
	}
	c.Score = scoreOf(c.logit)
}

// scoreOf brings a logit between 0 and 1, with the usual ones well apart.
func scoreOf(logit float64) float64 {
	const middle, spread = 6, 4
	return logistic((logit - middle) / spread)
}

func logistic(x float64) float64 { return 1 / (1 + math.Exp(-x)) }

// Shares splits a candidate's score among the arms, the events around it and the reranker.
func (p *Pool) Shares(c *Candidate) map[string]float64 {
	shares, total := map[string]float64{}, 0.0
	add := func(name string, part float64) {
		if part > 0 {
			shares[name] += part
			total += part
		}
	}
	for i, arm := range p.arms {
		add(arm.Name, c.matches[i]*p.weights[featureOf(arm.Role)])
	}
	add(ContextSignal, (c.values[thread]-c.own)*p.weights[thread])
	for _, f := range []feature{answer, twoBefore, next, exchange} {
		add(ContextSignal, c.values[f]*p.weights[f])
	}
	add(RerankSignal, c.values[reranked]*p.weights[reranked])
	for name := range shares {
		shares[name] *= c.Score / total
	}
	return shares
}

// Rerank adds a reranker's logits to the scores of the candidates that it has read. It
// reads few words of each, so the features that see threads and times keep their say.
// One that it takes for an answer is relevant.
func (p *Pool) Rerank(read []*Candidate, logits []float32) {
	// Logits run from about -11 to 11.
	const scale = 10
	for i, logit := range logits {
		read[i].values[reranked] = float64(logit-slices.Min(logits)) / scale
		read[i].Relevance = max(read[i].Relevance, logistic(float64(logit)))
		p.weights.score(read[i])
	}
}

// Answers reports whether a candidate follows a question that matches.
func (c *Candidate) Answers() bool { return c.values[answer] > 0 }

// IsOtherSide reports whether a candidate is a turn of the side of a chat that the question is not about.
func (c *Candidate) IsOtherSide() bool { return c.values[otherSide] > 0 }
