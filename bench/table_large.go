package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"time"

	"github.com/memrt/memrt/bench/internal/measure"
	"github.com/memrt/memrt/bench/internal/noise"
	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
)

const (
	largeTableChild = "large-table"
	documentBytes   = 16 << 10
	// The table has this size at a million events, and is in proportion below that.
	largeTableBytes = 5 << 30
)

type largeTableResult struct {
	FoldSeconds, ReadSeconds float64
	Peak                     resident
}

// documentID scatters the keys, so that each flush and compaction spans the table.
func documentID(seed uint64) string { return "document:" + noise.Text(seed, 16) }

func benchLargeTable(r *run) {
	dir := r.dataDir("table-large")
	defer finally(removing(dir.Dir))
	options := dir.options()
	options.Lazy = true
	r.installPlugin("bench/plugins/documents", options)
	events := make([]event.Event, largeTableBytes/documentBytes*min(len(r.corpus.Events), 1e6)/1e6)
	for i := range events {
		payload := fmt.Appendf(nil, `{"seed":%d,"bytes":%d}`, i, documentBytes)
		events[i] = event.Event{Type: "document.made", EntityID: documentID(uint64(i)), Payload: payload}
	}
	withStore(r.ctx, options, func(s store) { s.appendAll(events) })

	random, seeds := rand.New(rand.NewPCG(r.seed, 5)), make([]string, tableReads)
	for i := range seeds {
		seeds[i] = fmt.Sprint(random.IntN(len(events)))
	}
	result := inChild[largeTableResult](r.ctx, largeTableChild, dir, seeds...)
	r.report(measure.Row{
		Work:   fmt.Sprintf("Memory to fold and query a table of %s, at its peak", measure.Bytes(float64(len(events)*documentBytes))),
		Figure: result.Peak.total(), Unit: measure.Bytes, Target: measure.Within(1 << 30),
		Check: fmt.Sprintf("the fold took %s and left %s on disk; a read takes %s, and every row read is right",
			measure.Seconds(result.FoldSeconds), measure.Bytes(diskBytes(dir.Dir)), measure.Seconds(result.ReadSeconds)),
	})
}

// foldLargeTable takes the seeds of the documents to read as its questions.
func foldLargeTable(ctx context.Context, request childRequest) any {
	watch := watchResident(os.Getpid())
	start := time.Now()
	s := open(ctx, request.Store.options())
	defer finally(s.Close)
	s.catchUp()
	result := largeTableResult{FoldSeconds: time.Since(start).Seconds()}

	var seconds measure.Samples
	for _, question := range request.Questions {
		var seed uint64
		must(fmt.Sscan(question, &seed))
		var got struct{ Text string }
		seconds.Time(func() { s.row("documents", "document", documentID(seed), runtime.AsOf{}, &got) })
		require(got.Text == noise.Text(seed, documentBytes), "%s has the wrong text", documentID(seed))
	}
	peak, _, err := watch()
	check(err)
	result.ReadSeconds, result.Peak = seconds.Median(), peak
	return result
}
