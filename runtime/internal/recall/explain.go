package recall

import (
	"context"
	"errors"

	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/rank"
	"github.com/memrt/memrt/runtime/internal/tokens"
)

const (
	// runnersUp is how far past the limit an explanation's lists go.
	runnersUp = 20
	// shownIrrelevant is how many of the candidates below the bar it lists apart.
	shownIrrelevant = 10
	// previewTokens bounds the text of each of their entries.
	previewTokens = 40
)

// Cut is what kept a candidate out of an answer.
type Cut string

// Relevance applies first, then the limit, and the budget to what that leaves.
const (
	CutByRelevance Cut = "relevance"
	CutByLimit     Cut = "limit"
	CutByBudget    Cut = "budget"
	// CutAsDuplicate is for the raw or the shaped event of a tool call, when the other stands for it.
	CutAsDuplicate Cut = "duplicate"
	// CutAsCopy is for an event whose text a better one has too.
	CutAsCopy Cut = "copy"
)

// Explanation is how a recall came to its hits. Each list is the best first, and
// goes 20 past the limit.
type Explanation struct {
	// Arms holds each arm's own ranking, with its own scores.
	Arms map[string][]Ranked `json:"arms"`
	// Fused is the one ranking that the hits were taken from.
	Fused []Ranked `json:"fused"`
	// Candidates counts the whole of that ranking.
	Candidates int `json:"candidates"`
	// MinRelevance is the bar that the hits were held to.
	MinRelevance float64 `json:"min_relevance"`
	// Irrelevant counts the candidates below that bar. LeftOut has the ten of them that score best,
	// which Fused has only if few are relevant.
	Irrelevant int      `json:"irrelevant"`
	LeftOut    []Ranked `json:"left_out"`
}

// Ranked is an event's place in one ranking.
type Ranked struct {
	// Rank counts from 1.
	Rank   int     `json:"rank"`
	ID     string  `json:"id"`
	Offset uint64  `json:"offset"`
	Score  float64 `json:"score"`
	// Preview is the start of the hit's text.
	Preview string `json:"preview"`
	// Ranks gives its rank in each arm that has it, and Shares splits Score as a
	// hit's does. An arm's own ranking has neither.
	Ranks  map[string]int     `json:"ranks,omitempty"`
	Shares map[string]float64 `json:"shares,omitempty"`
	// Relevance is as a hit's, and Features has what gave it its score, by name. Nor has it these.
	Relevance float64                 `json:"relevance,omitempty"`
	Features  map[string]rank.Feature `json:"features,omitempty"`
	// Cut is empty for an event that is among the hits.
	Cut Cut `json:"cut,omitempty" enum:"relevance,limit,budget,duplicate,copy"`
}

func (q *Search) explain(ctx context.Context) (*Explanation, error) {
	x := &Explanation{Arms: map[string][]Ranked{}, Candidates: len(q.Ranked), MinRelevance: q.LeastRelevance}
	shown := q.Limit() + runnersUp
	var err error
	for arm := range q.Chosen {
		if x.Arms[arm], err = q.list(ctx, q.Rankings[arm].Hits, shown); err != nil {
			return nil, err
		}
	}
	if x.Fused, err = q.listCandidates(ctx, 0, shown); err != nil {
		return nil, err
	}
	relevant := len(q.Relevant())
	x.Irrelevant = len(q.Ranked) - relevant
	if x.LeftOut, err = q.listCandidates(ctx, relevant, shownIrrelevant); err != nil {
		return nil, err
	}
	return x, nil
}

// listCandidates reads back n of the final ranking from an index on, each with its working.
func (q *Search) listCandidates(ctx context.Context, from, n int) ([]Ranked, error) {
	var ranking []rank.Scored
	for _, c := range q.Ranked[from:] {
		ranking = append(ranking, c.Scored)
	}
	list, err := q.list(ctx, ranking, n)
	ranks := q.armRanks()
	for i := range list {
		entry, c := &list[i], q.Candidates[list[i].Offset]
		entry.Rank += from
		entry.Ranks, entry.Shares, entry.Relevance, entry.Features = ranks[c.Offset], q.Shares(c), c.Relevance, q.Features(c)
	}
	return list, err
}

// list reads back the first n of a ranking.
func (q *Search) list(ctx context.Context, ranking []rank.Scored, n int) ([]Ranked, error) {
	list := []Ranked{}
	for i, c := range ranking[:min(n, len(ranking))] {
		hit, err := q.hit(ctx, &q.Allowed, c, q.Question)
		if errors.Is(err, fault.ErrNotFound) {
			continue
		} else if err != nil {
			return nil, err
		}
		cut := q.Cuts[c.Offset]
		if cut == "" && q.Candidates[c.Offset] == nil {
			cut = CutByLimit
		}
		list = append(list, Ranked{
			Rank: i + 1, ID: hit.ID, Offset: c.Offset, Score: c.Score,
			Preview: tokens.Cut(hit.Text, previewTokens), Cut: cut,
		})
	}
	return list, nil
}

// armRanks gives each offset's rank in the arms that put it forward.
func (q *Search) armRanks() map[uint64]map[string]int {
	ranks := map[uint64]map[string]int{}
	for arm := range q.Chosen {
		for i, scored := range q.Rankings[arm].Hits {
			if ranks[scored.Offset] == nil {
				ranks[scored.Offset] = map[string]int{}
			}
			if ranks[scored.Offset][arm] == 0 {
				ranks[scored.Offset][arm] = i + 1
			}
		}
	}
	return ranks
}
