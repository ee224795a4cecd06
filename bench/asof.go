package main

import (
	"fmt"
	"math/rand/v2"

	"github.com/memrt/memrt/bench/internal/measure"
	"github.com/memrt/memrt/runtime"
)

const asOfQueries = 20

func benchAsOf(r *run) {
	rebuilt := r.fullRebuild()
	s := open(r.ctx, r.embed().withVectors())
	defer finally(s.Close)
	s.catchUp()

	var seconds, alone measure.Samples
	random := rand.New(rand.NewPCG(r.seed, 2))
	// Offsets past the corpus's last event hold only vectors, which would flatter bm25.
	offsets := r.embedded.offsets
	for _, question := range r.questions(asOfQueries) {
		offset := offsets[random.IntN(len(offsets))]
		for _, hit := range s.search("bm25", map[string]any{"query": question}, runtime.AsOfOffset(offset), &seconds) {
			require(hit <= offset, "as of %d, bm25 found offset %d", offset, hit)
		}
	}
	alone.Time(func() { must(s.Rebuild(r.ctx, "bm25")) })

	var mean float64
	for _, taken := range seconds {
		mean += taken / asOfQueries
	}
	r.report(measure.Row{
		Work: "bm25 as of a random offset, mean", Figure: mean, Unit: measure.Seconds,
		Peer: "Rebuilding every plugin", PeerFigure: rebuilt.Seconds, Target: measure.AtMost(0.1),
		Check: fmt.Sprintf("%.2f× the %s of rebuilding bm25 alone; the slowest took %s",
			mean/alone[0], measure.Seconds(alone[0]), measure.Seconds(seconds.Quantile(1))),
	})
}
