package main

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/memrt/memrt/internal/packed"
	"github.com/memrt/memrt/plugins/bm25/internal/postings"
	"github.com/memrt/memrt/plugins/bm25/internal/words"
	"github.com/memrt/memrt/plugins/internal/argument"
	"github.com/memrt/memrt/sdk"
)

var limitRange = argument.Range{Name: "limit", Min: 1, Max: 100_000, Default: 10}

// index has one document for each event with text.
type index struct {
	lexicon  *words.Lexicon
	postings postings.Index
	offsets  packed.Column[uint64] // by document
	reader   *words.Reader
	searcher *postings.Searcher
}

func newIndex() *index {
	x := &index{lexicon: words.NewLexicon(), searcher: new(postings.Searcher)}
	x.postings.FirstSigned = x.lexicon.Stops() + 1
	x.reader = words.NewReader(x.lexicon, x.postings.Add)
	return x
}

type document struct {
	Text string `memrt:"text"`
}

func (x *index) add(e sdk.Event, d document) error {
	x.postings.Close(x.reader.Read(d.Text))
	x.offsets.Append(e.Offset)
	return nil
}

type searchArguments struct {
	Query string `json:"query" doc:"Words to look for. There are no operators."`
	Limit *int   `json:"limit,omitempty" doc:"The most hits to return; 10 by default."`
	Allow sdk.Allow
}

func (x *index) search(a searchArguments) (sdk.Hits, error) {
	limit, err := limitRange.Read(a.Limit)
	if err != nil {
		return sdk.Hits{}, err
	}
	if strings.TrimSpace(a.Query) == "" {
		return sdk.Hits{}, errors.New("query is empty: give the words to look for")
	}
	terms, ideal := x.terms(a.Query)
	found := x.searcher.Search(&x.postings, terms, limit, func(document uint32) bool {
		return a.Allow.Contains(*x.offsets.At(document))
	})
	hits := make([]sdk.Hit, len(found))
	for i, hit := range found {
		hits[i] = sdk.Hit{Offset: *x.offsets.At(hit.Document), Score: hit.Score}
	}
	return sdk.Hits{Hits: hits, Ideal: ideal}, nil
}

// terms returns the distinct terms of a query that some document holds, and what a
// document of average length would score with each of its words. The terms of one
// word weigh as if they were one. Of too many terms the rarest are kept.
func (x *index) terms(text string) (terms []uint32, ideal float64) {
	query := x.lexicon.Ask(text, func(term uint32) bool { return x.postings.Count(term) > 0 })
	counts, first := map[uint32]uint32{}, map[uint32]bool{}
	for _, word := range query.Words {
		word = slices.DeleteFunc(word, func(term uint32) bool { return counts[term] > 0 })
		var count uint32
		for _, term := range word {
			count += x.postings.Count(term)
		}
		for i, term := range word {
			terms, counts[term], first[term] = append(terms, term), count, i == 0
		}
	}
	slices.SortFunc(terms, func(a, b uint32) int { return cmp.Or(cmp.Compare(counts[a], counts[b]), cmp.Compare(a, b)) })
	terms = terms[:min(len(terms), postings.MaxTerms)]
	x.searcher.Counts, ideal = counts, float64(query.Unknown)*x.postings.Usual(0)
	for _, term := range terms {
		if first[term] {
			ideal += x.postings.Usual(counts[term])
		}
	}
	return terms, ideal
}
