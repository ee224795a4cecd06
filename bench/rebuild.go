package main

import (
	"os"
	"path/filepath"

	"github.com/memrt/memrt/bench/internal/measure"
	"github.com/memrt/memrt/runtime"
)

const rebuildRounds = 3

func benchRebuild(r *run) {
	seconds := measure.Interleave(rebuildRounds, r.rebuildTurn, r.bleveTurn(unsafeBatches))
	r.report(measure.Row{
		Work: "Rebuilding bm25 from the log", Figure: r.corpusRate(seconds[0]), Unit: measure.PerSecond("events"),
		Peer: "Bleve's indexing", PeerFigure: r.corpusRate(seconds[1]), Target: measure.AtLeast(1.5),
	})
}

func (r *run) rebuildTurn(_ int, seconds *measure.Samples) {
	r.withCorpus(func(s store) {
		seconds.Time(func() { s.rebuildBM25(len(r.corpus.Events)) })
	})
}

// rebuildBM25 must fold so many events.
func (s store) rebuildBM25(events int) {
	rebuilt := must(s.Rebuild(s.ctx, "bm25"))
	require(rebuilt.Folded == uint64(events), "bm25 folded %d of %d events", rebuilt.Folded, events)
}

// dropCheckpoints has the next start rebuild all the plugins, side by side.
func dropCheckpoints(options runtime.Options) {
	check(os.RemoveAll(filepath.Join(options.Dir, "projections")))
}
