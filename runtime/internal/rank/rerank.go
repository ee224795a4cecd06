package rank

import (
	"math"
	"slices"
)

// RerankSignal names the share of a score that comes from the reranker.
const RerankSignal = "rerank"

// rerankShare is the reranker's part of a score. It reads one text at a time, so
// it is blind to the context and time that the rest of the score has seen.
const rerankShare = 0.3

// logitScale flattens the logistic curve, so that it still tells good answers apart.
const logitScale = 3

// Rerank blends a reranker's logits for the first candidates into their scores,
// and sorts them all again. Logits count as they are, not scaled to the best:
// where the reranker likes none of the texts, its order among them is noise.
func Rerank(ranked []*Candidate, logits []float32) {
	if len(logits) == 0 {
		return
	}
	top := ranked[0].Score
	for i, c := range ranked {
		c.scale(1 - rerankShare)
		if i < len(logits) {
			c.add(RerankSignal, rerankShare*top/(1+math.Exp(-float64(logits[i])/logitScale)))
		}
	}
	slices.SortFunc(ranked, byScore)
}
