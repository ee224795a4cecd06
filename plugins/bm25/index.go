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
	splitter words.Splitter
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
	terms, unknown := x.terms(a.Query)
	found := x.searcher.Search(&x.postings, terms, limit, func(document uint32) bool {
		return a.Allow.Contains(*x.offsets.At(document))
	})
	hits := make([]sdk.Hit, len(found))
	for i, hit := range found {
		hits[i] = sdk.Hit{Offset: *x.offsets.At(hit.Document), Score: hit.Score}
	}
	ideal := float64(unknown) * x.postings.Usual(0)
	for _, term := range terms {
		ideal += x.postings.Usual(term)
	}
	return sdk.Hits{Hits: hits, Ideal: ideal}, nil
}

// terms returns the distinct terms of a query that some document holds, and
// the number of its words that none does. Stop words count only if there is
// nothing else, and of too many terms the rarest are kept.
func (x *index) terms(query string) (terms []uint32, unknown int) {
	terms = make([]uint32, 0, 16)
	onlyStops := true
	x.splitter.Split(query, func(token string, kind words.Kind) {
		if kind == words.Character {
			return
		}
		term := x.lexicon.Find(token)
		onlyStops = onlyStops && x.lexicon.IsStop(term)
		if x.postings.Count(term) > 0 {
			terms = append(terms, term)
		} else if kind == words.Word && !x.lexicon.IsStop(term) {
			unknown++
		}
	})
	slices.Sort(terms)
	terms = slices.Compact(terms)
	if !onlyStops {
		terms = slices.DeleteFunc(terms, x.lexicon.IsStop)
	}
	if len(terms) > postings.MaxTerms {
		slices.SortFunc(terms, func(a, b uint32) int {
			return cmp.Or(cmp.Compare(x.postings.Count(a), x.postings.Count(b)), cmp.Compare(a, b))
		})
		terms = terms[:postings.MaxTerms]
	}
	return terms, unknown
}
