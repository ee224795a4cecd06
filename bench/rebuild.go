package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/memrt/memrt/bench/internal/measure"
	"github.com/memrt/memrt/runtime"
)

const rebuildRounds = 3

func benchRebuild(ctx context.Context, r *run) ([]measure.Row, error) {
	seconds, err := measure.Interleave(rebuildRounds, rebuildTurn(ctx, r), func(round int, seconds *measure.Samples) error {
		return withBleve(r.path(fmt.Sprint("bleve-", round)), unsafeBatches, func(index bleveIndex) error {
			return seconds.Time(func() error { return index.fill(r.corpus.Texts) })
		})
	})
	if err != nil {
		return nil, err
	}
	count := float64(len(r.corpus.Events))
	return []measure.Row{{
		Work: "Rebuilding bm25 from the log", Figure: count / seconds[0].Median(), Unit: measure.PerSecond("events"),
		Peer: "Bleve's indexing", PeerFigure: count / seconds[1].Median(), Target: measure.AtLeast(1.5),
	}}, nil
}

func rebuildTurn(ctx context.Context, r *run) measure.Turn {
	return func(_ int, seconds *measure.Samples) error {
		return r.withCorpus(ctx, func(store *runtime.Store) error {
			return seconds.Time(func() error {
				rebuilt, err := store.Rebuild(ctx, "bm25")
				if err == nil && rebuilt.Folded != uint64(len(r.corpus.Events)) {
					err = fmt.Errorf("bm25 folded %d of %d events", rebuilt.Folded, len(r.corpus.Events))
				}
				return err
			})
		})
	}
}

// rebuildEvery rebuilds all the plugins side by side, as a restart with no
// checkpoints would.
func rebuildEvery(ctx context.Context, options runtime.Options, seconds *measure.Samples) error {
	if err := dropCheckpoints(options); err != nil {
		return err
	}
	return withStore(ctx, options, func(store *runtime.Store) error { return timeSettling(ctx, store, seconds) })
}

func dropCheckpoints(options runtime.Options) error {
	return os.RemoveAll(filepath.Join(options.Dir, "projections"))
}

func timeSettling(ctx context.Context, store *runtime.Store, seconds *measure.Samples) error {
	return seconds.Time(func() error {
		_, err := settle(ctx, store)
		return err
	})
}
