package main

import (
	"slices"
	"time"

	"github.com/memrt/memrt/bench/internal/measure"
	"github.com/memrt/memrt/runtime"
)

const searchableRounds = 3

func benchSearchable(r *run) {
	rounds := searchableRounds
	if len(r.corpus.Events) >= largeCorpusEvents {
		rounds = 1
	}
	var fts5 string
	seconds := measure.Interleave(rounds, r.searchableTurn, r.bleveTurn(safeBatches), func(_ int, seconds *measure.Samples) {
		r.withKeywordPeer(fts5Script, func(p *peer) { fts5, *seconds = p.Name, append(*seconds, p.Seconds) })
	})
	row := func(peer string, peerSeconds measure.Samples, ratio float64) measure.Row {
		return measure.Row{
			Work: "Append until searchable by keyword", Figure: r.corpusRate(seconds[0]), Unit: measure.PerSecond("events"),
			Peer: peer, PeerFigure: r.corpusRate(peerSeconds), Target: measure.AtLeast(ratio),
		}
	}
	r.report(row("Bleve", seconds[1], 2), row(fts5, seconds[2], 0.8))
}

// searchableTurn appends the corpus to a new store, and searches for its last event.
func (r *run) searchableTurn(_ int, seconds *measure.Samples) {
	options := r.options("searchable")
	options.Wait = time.Hour
	defer finally(removing(options.Dir))
	s := open(r.ctx, options)
	defer finally(s.Close)
	s.awaitCompiled()

	last := len(r.corpus.Events) - 1
	seconds.Time(func() {
		offsets := s.appendAll(r.corpus.Events)
		hits := s.search("bm25", map[string]any{"query": r.corpus.Texts[last], "limit": batchEvents}, runtime.AsOf{}, new(measure.Samples))
		require(slices.Contains(hits, offsets[last]), "bm25 did not find the last event by its own text")
	})
}
