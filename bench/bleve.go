package main

import (
	"context"
	"slices"
	"strconv"

	"github.com/blevesearch/bleve/v2"
	"github.com/blevesearch/bleve/v2/analysis/lang/en"
	"github.com/blevesearch/bleve/v2/index/scorch"
	"github.com/blevesearch/bleve/v2/mapping"
	"github.com/blevesearch/bleve/v2/search"

	"github.com/memrt/memrt/bench/internal/measure"
)

const bleveField = "text"

func init() { search.BM25_k1, search.BM25_b = 0.9, 0.4 } // As in memrt's bm25.

// bleveIndex keeps what bm25 does: terms, their frequencies, and lengths.
type bleveIndex struct {
	bleve.Index
	persisted chan error
}

// bleveBatches says whether a batch waits for the disk, as an append does and a
// projection does not.
type bleveBatches bool

const safeBatches, unsafeBatches bleveBatches = true, false

// newBleve opens a new index.
func newBleve(dir string, batches bleveBatches) bleveIndex {
	m := bleve.NewIndexMapping()
	m.ScoringModel, m.DefaultMapping = "bm25", bleve.NewDocumentStaticMapping()
	m.DefaultMapping.AddFieldMappingsAt(bleveField, &mapping.FieldMapping{Type: "text", Analyzer: en.AnalyzerName, Index: true})
	m.DefaultMapping.AddSubDocumentMapping("_all", bleve.NewDocumentDisabledMapping())
	index := must(bleve.NewUsing(dir, m, scorch.Name, scorch.Name, map[string]any{"unsafe_batch": batches == unsafeBatches}))
	return bleveIndex{index, make(chan error, 1)}
}

// bleveTurn times the filling of a new index with the corpus.
func (r *run) bleveTurn(batches bleveBatches) measure.Turn {
	return func(_ int, seconds *measure.Samples) {
		dir := r.path("filled-bleve")
		defer finally(removing(dir))
		index := newBleve(dir, batches)
		defer finally(index.Close)
		seconds.Time(func() { index.fill(r.corpus.Texts) })
	}
}

// fill returns once the texts can be searched. It may be called once.
func (x bleveIndex) fill(texts []string) {
	added := 0
	for chunk := range slices.Chunk(texts, batchEvents) {
		batch := x.NewBatch()
		for _, text := range chunk {
			check(batch.Index(strconv.Itoa(added), map[string]any{bleveField: text}))
			added++
		}
		if added == len(texts) {
			batch.SetPersistedCallback(func(err error) { x.persisted <- err })
		}
		check(x.Batch(batch))
	}
	count := must(x.DocCount())
	require(count == uint64(len(texts)), "the peer indexed %d of %d texts", count, len(texts))
}

// compact merges a filled index into one segment, which is its fastest to search.
func (x bleveIndex) compact(ctx context.Context) {
	select {
	case err := <-x.persisted:
		check(err)
	case <-ctx.Done():
		check(ctx.Err())
	}
	check(must(x.Advanced()).(*scorch.Scorch).ForceMerge(ctx, nil))
}

// search times a search for any of the words, and returns the indexes of its hits.
func (x bleveIndex) search(ctx context.Context, text string, seconds *measure.Samples) (found []int) {
	query := bleve.NewMatchQuery(text)
	query.SetField(bleveField)
	var result *bleve.SearchResult
	seconds.Time(func() { result = must(x.SearchInContext(ctx, bleve.NewSearchRequestOptions(query, topHits, 0, false))) })
	for _, hit := range result.Hits {
		found = append(found, must(strconv.Atoi(hit.ID)))
	}
	return found
}
