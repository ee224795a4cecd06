package main

import (
	"fmt"
	"slices"

	"github.com/memrt/memrt/bench/internal/corpus"
	"github.com/memrt/memrt/bench/internal/measure"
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
	search    func(corpus.Question, *measure.Samples) []int
	hits      [][]int
	seconds   measure.Samples
}

func benchSearch(r *run) {
	questions := r.corpus.Questions(searchQuestions, r.seed)
	few, tantivyTimes := questions, 1.2
	if len(r.corpus.Events) >= largeCorpusEvents {
		few, tantivyTimes = questions[:slowPeerQuestions], 1.5
	}
	bleve := newBleve(r.path("bleve"), unsafeBatches)
	defer finally(bleve.Close)
	bleve.fill(r.corpus.Texts)
	bleve.compact(r.ctx)
	searchBleve := func(q corpus.Question, seconds *measure.Samples) []int { return bleve.search(r.ctx, q.Text, seconds) }

	r.withKeywordPeer(fts5Script, func(fts5 *peer) {
		r.withKeywordPeer(tantivyScript, func(tantivy *peer) {
			r.searchBeside(questions,
				&searcher{name: "Bleve", target: measure.Faster(3), questions: questions, search: searchBleve},
				&searcher{name: fts5.Name, target: measure.Faster(20), questions: few, search: fts5.searchWords},
				&searcher{name: tantivy.Name, target: measure.AtMost(tantivyTimes), questions: questions, search: tantivy.searchWords})
		})
	})
}

// searchBeside has memrt and its peers answer in turns.
func (r *run) searchBeside(questions []corpus.Question, peers ...*searcher) {
	r.withCorpus(func(s store) {
		ours := &searcher{questions: questions, search: func(q corpus.Question, seconds *measure.Samples) []int {
			return s.top("bm25", map[string]any{"query": q.Text}, r.loaded, seconds)
		}}
		all := append(slices.Clone(peers), ours)
		var turns []measure.Turn
		for _, side := range all {
			turns = append(turns, searchTurn(side.questions, &side.hits, side.search))
		}
		for i, seconds := range measure.Interleave(searchRounds, turns...) {
			all[i].seconds = seconds
		}
		for _, peer := range peers {
			r.report(ours.against(peer)...)
		}
	})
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
func searchTurn[Q any](questions []Q, hits *[][]int, search func(Q, *measure.Samples) []int) measure.Turn {
	return func(round int, seconds *measure.Samples) {
		for _, question := range measure.Share(questions, round, searchRounds) {
			*hits = append(*hits, search(question, seconds))
		}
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

// overlap returns the share of the peer's hits that memrt found too.
func overlap(ours, theirs [][]int) float64 {
	var common, all float64
	for question, hits := range theirs {
		all += float64(len(hits))
		for _, hit := range hits {
			if slices.Contains(ours[question], hit) {
				common++
			}
		}
	}
	return common / all
}
