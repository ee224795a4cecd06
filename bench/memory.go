package main

import (
	"context"
	"fmt"
	"os"

	"github.com/memrt/memrt/bench/internal/measure"
	"github.com/memrt/memrt/runtime"
)

const (
	rebuildChild  = "rebuild-and-recall"
	memoryRecalls = 100
)

type rebuildRequest struct {
	Store     embeddedDir
	Questions []string
}

type rebuildResult struct {
	Seconds float64
	// Hits follow the questions.
	Hits       [][]uint64
	Peak, Last resident
	// Unmeasured says why there is no figure of memory.
	Unmeasured string
}

func benchMemory(ctx context.Context, r *run) ([]measure.Row, error) {
	rebuilt, err := r.fullRebuild(ctx)
	if err != nil {
		return nil, err
	}
	if rebuilt.Unmeasured != "" {
		return nil, fmt.Errorf("measure memory: %s", rebuilt.Unmeasured)
	}
	return []measure.Row{{
		Work: "Memory with every built-in and vectors, at its peak", Figure: rebuilt.Peak.total(), Unit: measure.Bytes, Target: measure.Within(2 << 30),
		Check: fmt.Sprintf("%s; after the recalls, %s", rebuilt.Peak, measure.Bytes(rebuilt.Last.total())),
	}}, nil
}

// fullRebuild has a new process fold every plugin from the log, and then recall.
func (r *run) fullRebuild(ctx context.Context) (*rebuildResult, error) {
	if err := r.embed(ctx); err != nil {
		return nil, err
	}
	if r.embedded.rebuilt == nil {
		rebuilt, err := inChild[rebuildResult](ctx, rebuildChild, rebuildRequest{r.embedded.embeddedDir, r.questions(memoryRecalls)})
		if err != nil {
			return nil, err
		}
		r.embedded.rebuilt = &rebuilt
	}
	return r.embedded.rebuilt, nil
}

func rebuildAndRecall(ctx context.Context, request rebuildRequest) (result rebuildResult, err error) {
	options := request.Store.options()
	if err := dropCheckpoints(options); err != nil {
		return result, err
	}
	watch := watchResident(os.Getpid())
	err = withStore(ctx, options, func(store *runtime.Store) error {
		var seconds measure.Samples
		err := timeSettling(ctx, store, &seconds)
		for i := 0; err == nil && i < len(request.Questions); i++ {
			var hits []uint64
			hits, err = recallByEveryArm(ctx, store, request.Questions[i])
			result.Hits = append(result.Hits, hits)
		}
		var unmeasured error
		if result.Peak, result.Last, unmeasured = watch(); unmeasured != nil {
			result.Unmeasured = unmeasured.Error()
		}
		result.Seconds = seconds[0]
		return err
	})
	return result, err
}
