package main

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/memrt/memrt/bench/internal/measure"
	"github.com/memrt/memrt/runtime"
)

const (
	mergeChild      = "follow-topic"
	mergePartitions = 100
	mergeRounds     = 3
)

// followed is what it took a new process to admit a topic.
type followed struct {
	Seconds, PeakBytes float64
	Events             uint64
	// Disordered counts the events that came after one of a later time.
	Disordered int
}

func benchKafkaMerge(k *kafkaRun) {
	orders := k.orders()
	var peaks [2]float64
	var turns []measure.Turn
	for i, partitions := range []int{mergePartitions, 1} {
		source := fmt.Sprintf("kafka://%s/%s?type=order.placed", k.client.Addr, k.produceOrders(orders, partitions))
		turns = append(turns, func(_ int, seconds *measure.Samples) {
			dir := k.dataDir("kafka-merge")
			defer finally(removing(dir.Dir))
			got := inChild[followed](k.ctx, mergeChild, dir, source)
			require(got.Events == uint64(len(orders)) && got.Disordered == 0, "%d partitions gave %+v, want %d events in order", partitions, got, len(orders))
			*seconds, peaks[i] = append(*seconds, got.Seconds), max(peaks[i], got.PeakBytes)
		})
	}
	seconds := measure.Interleave(mergeRounds, turns...)
	work := fmt.Sprintf("%d partitions by time", mergePartitions)
	k.report(measure.Row{
		Work: "Merging " + work, Figure: k.corpusRate(seconds[0]), Unit: measure.PerSecond("records"),
		Peer: "The same records in one partition", PeerFigure: k.corpusRate(seconds[1]), Target: measure.AtLeast(0.8),
		Check: "every record is in the log once, in order of time",
	}, measure.Row{
		Work: "Memory while merging " + work, Figure: peaks[0], Unit: measure.Bytes, Target: measure.Within(512 << 20),
		Check: "with one partition it is " + measure.Bytes(peaks[1]),
	})
}

// followTopic takes the source as its question. It folds nothing, so that admission is all that is timed.
func followTopic(ctx context.Context, request childRequest) any {
	options := request.Store.options()
	options.Lazy, options.Sources = true, must(runtime.ParseSources(request.Questions[0]))
	s := open(ctx, options)
	defer finally(s.Close)
	watch, start := watchResident(os.Getpid()), time.Now()
	must(s.Sync(ctx, runtime.StatusRequest{Tenant: "empty"}))
	result := followed{Seconds: time.Since(start).Seconds()}
	peak, _, err := watch()
	check(err)
	result.PeakBytes = peak.total()

	var last time.Time
	for request := (runtime.EventsRequest{Limit: 10_000}); ; {
		page := must(s.Events(ctx, request))
		if len(page.Events) == 0 {
			return result
		}
		for _, e := range page.Events {
			if e.Timestamp.Before(last) {
				result.Disordered++
			}
			last = e.Timestamp
		}
		result.Events, request.Cursor = result.Events+uint64(len(page.Events)), page.Cursor
	}
}
