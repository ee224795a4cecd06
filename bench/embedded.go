package main

import (
	"context"
	"fmt"
	"hash/crc32"
	"io/fs"
	"path/filepath"

	"github.com/memrt/memrt/bench/internal/corpus"
	"github.com/memrt/memrt/bench/internal/measure"
	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/provider"
)

// embeddedDir is a data directory whose events all get vectors. A child process
// opens it from this.
type embeddedDir struct {
	Dir, CacheDir string
	Seed          uint64
}

func (r *run) embeddedDir(name string) embeddedDir {
	options := r.options(name)
	return embeddedDir{options.Dir, options.CacheDir, r.seed}
}

func (d embeddedDir) options() runtime.Options {
	return runtime.Options{Dir: d.Dir, CacheDir: d.CacheDir, Embedder: hashingEmbedder{preparedEmbedder{corpus.NewVectors(d.Seed)}}}
}

// hashingEmbedder has a vector for any text, which the text's hash picks.
type hashingEmbedder struct{ preparedEmbedder }

func (h hashingEmbedder) Embed(_ context.Context, _ provider.Purpose, texts []string) ([][]float32, error) {
	vectors := make([][]float32, len(texts))
	for i, text := range texts {
		vectors[i] = h.vectors.At(int(crc32.ChecksumIEEE([]byte(text))))
	}
	return vectors, nil
}

// cost is what it took to store some events.
type cost struct{ seconds, diskBytes float64 }

// ingest appends events to a new store, and times that until all are embedded
// and folded. The disk is measured after it has closed.
func (d embeddedDir) ingest(ctx context.Context, events []event.Event, stored indexes) (c cost, err error) {
	var seconds measure.Samples
	err = withStore(ctx, d.options(), func(store *runtime.Store) error {
		if err := awaitCompiled(ctx, store); err != nil {
			return err
		}
		return seconds.Time(func() error {
			if err := stored.appendAll(ctx, store, events); err != nil {
				return err
			}
			_, err := settle(ctx, store)
			return err
		})
	})
	if err != nil {
		return c, err
	}
	c.seconds = seconds[0]
	err = filepath.WalkDir(d.Dir, func(_ string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		info, err := entry.Info()
		if err == nil {
			c.diskBytes += float64(info.Size())
		}
		return err
	})
	return c, err
}

// embeddedStore holds the corpus and its vectors. It is slow to make and to
// rebuild, so each is done once for all the benchmarks that need it.
type embeddedStore struct {
	embeddedDir
	cost
	indexes indexes
	rebuilt *rebuildResult
}

func (r *run) embed(ctx context.Context) error {
	if r.embedded != nil {
		return nil
	}
	dir, stored := r.embeddedDir("embedded"), indexes{}
	cost, err := dir.ingest(ctx, r.corpus.Events, stored)
	if err == nil {
		r.embedded = &embeddedStore{embeddedDir: dir, cost: cost, indexes: stored}
	}
	return err
}

// withEmbedded opens that store, with nothing left to fold.
func (r *run) withEmbedded(ctx context.Context, use func(*runtime.Store) error) error {
	if err := r.embed(ctx); err != nil {
		return err
	}
	return withStore(ctx, r.embedded.options(), func(store *runtime.Store) error {
		if _, err := settle(ctx, store); err != nil {
			return err
		}
		return use(store)
	})
}

func (r *run) questions(count int) []string {
	var texts []string
	for _, question := range r.corpus.Questions(count, r.seed) {
		texts = append(texts, question.Text)
	}
	return texts
}

// recallByEveryArm returns the offsets of a recall's hits, if every arm was whole.
func recallByEveryArm(ctx context.Context, store *runtime.Store, question string) (hits []uint64, err error) {
	recalled, err := store.Recall(ctx, runtime.RecallRequest{Query: question})
	if err != nil {
		return nil, err
	}
	arms := recalled.Arms
	if arms["bm25"].Status != runtime.OK || arms["vector"].Status != runtime.OK || arms["graph"].Status != runtime.OK || arms["vector"].Hits == 0 {
		return nil, fmt.Errorf("the arms of the recall of %q are %+v", question, arms)
	}
	for _, hit := range recalled.Hits {
		hits = append(hits, hit.Offset)
	}
	return hits, nil
}
