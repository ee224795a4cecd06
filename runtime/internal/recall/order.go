package recall

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/memrt/memrt/internal/language"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/health"
	"github.com/memrt/memrt/runtime/internal/rank"
	"github.com/memrt/memrt/runtime/internal/tokens"
	"github.com/memrt/memrt/sdk/abi"
)

// order puts the scored candidates into their final order, with those that are not relevant last.
func (q *Search) order(ctx context.Context) error {
	q.LeastRelevance = q.Bar(q.Allowed.Offsets.GetCardinality())
	if q.Request.MinRelevance != nil {
		q.LeastRelevance = *q.Request.MinRelevance
	} else if q.isGibberish() {
		q.LeastRelevance = rank.Relevant
	}
	if q.Request.Rerank {
		if err := q.rerank(ctx); err != nil {
			return err
		}
	}
	followers, err := q.followers(ctx)
	if err != nil {
		return err
	}
	q.MarkChanges(q.LeastRelevance, followers)
	var below []*rank.Candidate
	for _, c := range q.ByScore() {
		if c.Relevance >= q.LeastRelevance {
			q.Ranked = append(q.Ranked, c)
		} else {
			below, q.Cuts[c.Offset] = append(below, c), CutByRelevance
		}
		for _, other := range c.Copies {
			q.Cuts[other.Offset] = CutAsCopy
		}
	}
	q.Ranked = append(q.Ranked, below...)
	return nil
}

// isGibberish reports whether a question has no word that either English or the memories have.
// A model finds such a one faintly like anything. A real word is seldom more than one token.
func (q *Search) isGibberish() bool {
	question, keywords := q.Request.Query, q.Arms[q.Assigned.Holders[abi.RoleKeywords]]
	if q.Request.Vector != nil || keywords.Status != health.OK || keywords.Hits > 0 || language.Of(question) != language.English {
		return false
	}
	return !slices.ContainsFunc(strings.Fields(strings.ToLower(question)), func(word string) bool {
		word = strings.TrimFunc(word, unicode.IsPunct)
		return tokens.Count(" "+word) == 1 || strings.ContainsFunc(word, func(r rune) bool { return r < 'a' || r > 'z' })
	})
}

// Relevant returns the ranked candidates that may be hits.
func (q *Search) Relevant() []*rank.Candidate {
	if i := slices.IndexFunc(q.Ranked, func(c *rank.Candidate) bool { return q.Cuts[c.Offset] == CutByRelevance }); i >= 0 {
		return q.Ranked[:i]
	}
	return q.Ranked
}

// followers returns the events that share words with the best hit and are no candidates. What
// changes a memory tends to use its words, and not the question's.
func (q *Search) followers(ctx context.Context) (followers []*rank.Candidate, _ error) {
	const most, longestBytes = 10, 300
	ranked, keywords := q.ByScore(), q.Assigned.Holders[abi.RoleKeywords]
	if _, asked := q.Chosen[keywords]; !asked || len(ranked) == 0 || len(ranked[0].Body) > longestBytes || !q.MayChange(ranked[0], q.LeastRelevance) {
		return nil, nil
	}
	var ranking armResult
	arguments := map[string]any{"query": ranked[0].Body, "limit": most}
	if _, err := q.Reads.ConsultNamed(ctx, keywords, q.Allowed.Point, q.Chosen[keywords].Query, arguments, q.Allowed.Bitmap, &ranking); err != nil {
		return nil, err
	}
	var offsets []uint64
	for _, hit := range ranking.Hits[:min(len(ranking.Hits), most)] {
		if q.Allowed.Offsets.Contains(hit.Offset) && q.Cuts[hit.Offset] == "" {
			offsets = append(offsets, hit.Offset)
		}
	}
	for _, offset := range offsets {
		c := q.Outsider(offset)
		if c.ID == "" {
			if _, err := q.read(ctx, c); errors.Is(err, fault.ErrNotFound) {
				continue
			} else if err != nil {
				return nil, err
			}
		}
		followers = append(followers, c)
	}
	return followers, nil
}

// rerankedHits is how many of the best candidates a reranker reads.
const rerankedHits = 20

// rerank scores the best candidates again. If it cannot, they stay as they are
// and the answer says why.
func (q *Search) rerank(ctx context.Context) error {
	if q.Reranker == nil {
		q.Arms[rank.RerankSignal] = Arm{Status: health.Unavailable, Reason: "no reranker is set: see MEMRT_RERANKER, or Options.Reranker in Go"}
		return nil
	}
	// A cross-encoder likes an assistant's long answers, whoever is asked about.
	best := slices.DeleteFunc(q.ByScore(), (*rank.Candidate).IsOtherSide)
	best = best[:min(len(best), rerankedHits)]
	texts, err := q.rerankTexts(ctx, best)
	if err != nil {
		return err
	}
	scores, reason := withModel(ctx, q.modelDeadline(), "reranker", func(ctx context.Context) ([]float32, error) {
		if len(texts) < 2 || q.Request.Query == "" {
			return nil, nil
		}
		scores, err := q.Reranker.Rerank(ctx, q.Request.Query, texts)
		if err == nil && len(scores) != len(texts) {
			return nil, fmt.Errorf("the reranker gave %d scores for %d texts", len(scores), len(texts))
		}
		return scores, err
	})
	q.Arms[rank.RerankSignal] = Arm{Status: health.Of(reason == "", ""), Reason: reason, Hits: len(scores)}
	if reason == "" {
		q.Rerank(best, scores)
	}
	return ctx.Err()
}

// rerankTexts returns what a reranker should read of each candidate. An answer means little without its question.
func (q *Search) rerankTexts(ctx context.Context, best []*rank.Candidate) (texts []string, _ error) {
	for _, c := range best {
		hit, err := q.Hit(ctx, c)
		var asked Hit
		if err == nil && c.Answers() {
			asked, err = q.hit(ctx, &q.Allowed, rank.Scored{Offset: c.Before[0]}, q.Question)
		}
		if err != nil && !errors.Is(err, fault.ErrNotFound) {
			return nil, err
		}
		texts = append(texts, strings.TrimSpace(rank.LastQuestion(asked.Text)+" "+hit.Text))
	}
	return texts, nil
}
