package main

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/memrt/memrt/bench/internal/measure"
)

const (
	rebuildChild  = "rebuild-and-recall"
	memoryRecalls = 100
)

type rebuildResult struct {
	Seconds float64
	// Hits follow the questions.
	Hits       [][]uint64
	Peak, Last resident
	// Unmeasured says why there is no figure of memory.
	Unmeasured string
}

func benchMemory(r *run) {
	rebuilt := r.fullRebuild()
	require(rebuilt.Unmeasured == "", "measure memory: %s", rebuilt.Unmeasured)
	r.report(measure.Row{
		Work: "Memory with every built-in and vectors, at its peak", Figure: rebuilt.Peak.total(), Unit: measure.Bytes, Target: measure.Within(2 << 30),
		Check: fmt.Sprintf("%s; after the recalls, %s", rebuilt.Peak, measure.Bytes(rebuilt.Last.total())),
	})
}

// fullRebuild has a new process fold every plugin from the log, and then recall.
func (r *run) fullRebuild() *rebuildResult {
	embedded := r.embed()
	if embedded.rebuilt == nil {
		embedded.rebuilt = inChild[*rebuildResult](r.ctx, rebuildChild, embedded.dataDir, r.questions(memoryRecalls)...)
	}
	return embedded.rebuilt
}

func rebuildAndRecall(ctx context.Context, request childRequest) any {
	options := request.Store.withVectors()
	dropCheckpoints(options)
	watch := watchResident(os.Getpid())
	s := open(ctx, options)
	defer finally(s.Close)

	start := time.Now()
	s.catchUp()
	result := rebuildResult{Seconds: time.Since(start).Seconds()}
	for _, question := range request.Questions {
		result.Hits = append(result.Hits, s.recallByEveryArm(question))
	}
	var unmeasured error
	result.Peak, result.Last, unmeasured = watch()
	if unmeasured != nil {
		result.Unmeasured = unmeasured.Error()
	}
	return result
}
