package main

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/memrt/memrt/plugins/bm25/internal/postings"
	"github.com/memrt/memrt/plugins/bm25/internal/words"
	"github.com/memrt/memrt/plugins/internal/argument"
	"github.com/memrt/memrt/sdk"
)

var limitRange = argument.Range{Name: "limit", Min: 1, Max: 100_000, Default: 10}

// scratch is the memory that a search writes. Each page that a query writes is a
// copy, and each size of allocation has pages of its own, so it is all in one piece.
type scratch struct {
	moment   postings.Moment
	allow    sdk.Allow
	query    words.Query
	termRoom [16]postings.Term
	hitRoom  [32]sdk.Hit
}

type searchArguments struct {
	Query string `json:"query" doc:"Words to look for. There are no operators."`
	Limit *int   `json:"limit,omitempty" doc:"The most hits to return; 10 by default."`
	Allow sdk.Allow
	AsOf  sdk.AsOf
}

func (x *index) search(a searchArguments) (sdk.Hits, error) {
	limit, err := limitRange.Read(a.Limit)
	if err != nil {
		return sdk.Hits{}, err
	}
	if strings.TrimSpace(a.Query) == "" {
		return sdk.Hits{}, errors.New("query is empty: give the words to look for")
	}
	x.moment.Set(&x.postings, a.AsOf.Offset())
	x.query.Ask(x.lexicon, a.Query, &x.moment, a.AsOf.Offset())
	terms, ideal := x.terms()
	x.allow = a.Allow
	hits := x.hitRoom[:0]
	for _, found := range x.moment.Search(terms, limit, &x.allow) {
		hits = append(hits, sdk.Hit{Offset: found.Key, Score: float64(found.Score) / postings.ScoreOne})
	}
	return sdk.Hits{Hits: hits, Ideal: ideal}, nil
}

// terms returns the distinct terms of the query that some document holds, and what a
// document of average length would score with each of its words. The terms of one
// word weigh as if they were one. Of too many terms the rarest are kept.
func (x *index) terms() (terms []postings.Term, ideal float64) {
	type weighed struct {
		postings.Term
		first bool // of its word
	}
	all, seen := make([]weighed, 0, len(x.termRoom)), map[string]bool{}
	for asked := x.query.Terms; len(asked) > 0; {
		first, word, count := len(all), asked[0].Word, uint32(0)
		for ; len(asked) > 0 && asked[0].Word == word; asked = asked[1:] {
			if name := asked[0].Name; !seen[name] {
				seen[name], count = true, count+asked[0].Count
				all = append(all, weighed{postings.Term{Name: name}, len(all) == first})
			}
		}
		for i := first; i < len(all); i++ {
			all[i].Count = count
		}
	}
	slices.SortFunc(all, func(a, b weighed) int { return cmp.Or(cmp.Compare(a.Count, b.Count), strings.Compare(a.Name, b.Name)) })
	terms, ideal = x.termRoom[:0], float64(x.query.Unknown)*x.moment.Usual(0)
	for _, term := range all[:min(len(all), postings.MaxTerms)] {
		terms = append(terms, term.Term)
		if term.first {
			ideal += x.moment.Usual(term.Count)
		}
	}
	return terms, ideal
}
