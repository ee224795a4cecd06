package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/memrt/memrt/bench/internal/corpus"
	"github.com/memrt/memrt/bench/internal/measure"
	"github.com/memrt/memrt/runtime"
)

const (
	searchRounds    = 10
	searchQuestions = 1000
	// slowPeerQuestions are all that FTS5 is asked of a large corpus.
	slowPeerQuestions = 200
	largeCorpusEvents = 250_000
	// tolerance is the share by which memrt's hits may fall short of the peer's,
	// since the two differ a little in stop words, stems and scoring.
	tolerance = 0.02
)

// searcher is one side of the keyword search, and what it has answered.
type searcher struct {
	name      string
	target    measure.Target
	questions []corpus.Question
	search    func(corpus.Question, *measure.Samples) ([]int, error)
	hits      [][]int
	seconds   measure.Samples
}

func benchSearch(ctx context.Context, r *run) (rows []measure.Row, err error) {
	questions := r.corpus.Questions(searchQuestions, r.seed)
	err = withSearchPeers(ctx, r, questions, func(peers ...*searcher) error {
		return r.withCorpus(ctx, func(store *runtime.Store) error {
			ours := &searcher{questions: questions, search: func(q corpus.Question, seconds *measure.Samples) ([]int, error) {
				return r.loaded.indexes.search(ctx, store, "bm25", map[string]any{"query": q.Text}, seconds)
			}}
			if err := askInTurns(append(peers, ours)); err != nil {
				return err
			}
			for _, peer := range peers {
				rows = append(rows, ours.against(peer)...)
			}
			return nil
		})
	})
	return rows, err
}

func withSearchPeers(ctx context.Context, r *run, questions []corpus.Question, use func(...*searcher) error) error {
	few := questions
	if len(r.corpus.Events) >= largeCorpusEvents {
		few = questions[:slowPeerQuestions]
	}
	return withBleve(r.path("bleve"), unsafeBatches, func(bleve bleveIndex) error {
		if err := bleve.fill(r.corpus.Texts); err != nil {
			return err
		}
		if err := bleve.compact(ctx); err != nil {
			return err
		}
		searchBleve := func(q corpus.Question, seconds *measure.Samples) ([]int, error) {
			return bleve.search(ctx, q.Text, seconds)
		}
		return withKeywordPeer(ctx, r, fts5Script, func(fts5 keywordPeer) error {
			return withKeywordPeer(ctx, r, tantivyScript, func(tantivy keywordPeer) error {
				return use(
					&searcher{name: "Bleve", target: measure.Faster(3), questions: questions, search: searchBleve},
					&searcher{name: fts5.Name, target: measure.Faster(20), questions: few, search: fts5.search},
					&searcher{name: tantivy.Name, target: measure.AtMost(1.5), questions: questions, search: tantivy.search})
			})
		})
	})
}

func askInTurns(searchers []*searcher) error {
	var turns []measure.Turn
	for _, s := range searchers {
		turns = append(turns, searchTurn(s.questions, &s.hits, s.search))
	}
	seconds, err := measure.Interleave(searchRounds, turns...)
	for i := range seconds {
		searchers[i].seconds = seconds[i]
	}
	return err
}

// against compares memrt with a peer, on the questions that the peer was asked.
func (s *searcher) against(peer *searcher) []measure.Row {
	seconds := s.seconds[:len(peer.questions)]
	hits, found := quality(peer.questions, s.hits)
	peerHits, peerFound := quality(peer.questions, peer.hits)
	median := measure.Row{
		Work: "bm25 top 10, median", Figure: seconds.Median(), Unit: measure.Seconds,
		Peer: peer.name, PeerFigure: peer.seconds.Median(), Target: peer.target,
		Worse: hits < peerHits*(1-tolerance) || found < peerFound*(1-tolerance),
	}
	p99 := median
	p99.Work, p99.Figure, p99.PeerFigure = "bm25 top 10, p99", seconds.Quantile(0.99), peer.seconds.Quantile(0.99)
	median.Check = fmt.Sprintf("beside %s on %d questions, %.2f hits against %.2f, %.0f%% of them in common; the event sought is found for %.1f%% against %.1f%%",
		peer.name, len(peer.questions), hits, peerHits, 100*overlap(s.hits, peer.hits), 100*found, 100*peerFound)
	return []measure.Row{median, p99}
}

// searchTurn asks a round's share of the questions one at a time, and adds each one's hits.
func searchTurn[Q any](questions []Q, hits *[][]int, search func(Q, *measure.Samples) ([]int, error)) measure.Turn {
	return func(round int, seconds *measure.Samples) error {
		for _, question := range measure.Share(questions, round, searchRounds) {
			found, err := search(question, seconds)
			if err != nil {
				return err
			}
			*hits = append(*hits, found)
		}
		return nil
	}
}

// quality returns the mean number of hits, and the share of questions whose
// source is among them.
func quality(questions []corpus.Question, answers [][]int) (hits, found float64) {
	for i, question := range questions {
		hits += float64(len(answers[i]))
		if slices.Contains(answers[i], question.Source) {
			found++
		}
	}
	return hits / float64(len(questions)), found / float64(len(questions))
}
