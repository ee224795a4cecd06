package main

import (
	"context"
	"errors"
	"fmt"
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

// withBleve opens a new index.
func withBleve(dir string, batches bleveBatches, use func(bleveIndex) error) error {
	m := bleve.NewIndexMapping()
	m.ScoringModel, m.DefaultMapping = "bm25", bleve.NewDocumentStaticMapping()
	m.DefaultMapping.AddFieldMappingsAt(bleveField, &mapping.FieldMapping{Type: "text", Analyzer: en.AnalyzerName, Index: true})
	m.DefaultMapping.AddSubDocumentMapping("_all", bleve.NewDocumentDisabledMapping())
	index, err := bleve.NewUsing(dir, m, scorch.Name, scorch.Name, map[string]any{"unsafe_batch": batches == unsafeBatches})
	if err != nil {
		return err
	}
	return errors.Join(use(bleveIndex{index, make(chan error, 1)}), index.Close())
}

// fill returns once the texts can be searched. It may be called once.
func (x bleveIndex) fill(texts []string) error {
	added := 0
	for chunk := range slices.Chunk(texts, batchEvents) {
		batch := x.NewBatch()
		for _, text := range chunk {
			if err := batch.Index(strconv.Itoa(added), map[string]any{bleveField: text}); err != nil {
				return err
			}
			added++
		}
		if added == len(texts) {
			batch.SetPersistedCallback(func(err error) { x.persisted <- err })
		}
		if err := x.Batch(batch); err != nil {
			return err
		}
	}
	count, err := x.DocCount()
	if err == nil && count != uint64(len(texts)) {
		err = fmt.Errorf("the peer indexed %d of %d texts", count, len(texts))
	}
	return err
}

// compact merges a filled index into one segment, which is its fastest to search.
func (x bleveIndex) compact(ctx context.Context) error {
	select {
	case err := <-x.persisted:
		if err != nil {
			return err
		}
	case <-ctx.Done():
		return ctx.Err()
	}
	advanced, err := x.Advanced()
	if err != nil {
		return err
	}
	return advanced.(*scorch.Scorch).ForceMerge(ctx, nil)
}

// search times a search for any of the words, and returns the indexes of its hits.
func (x bleveIndex) search(ctx context.Context, text string, seconds *measure.Samples) (found []int, err error) {
	query := bleve.NewMatchQuery(text)
	query.SetField(bleveField)
	var result *bleve.SearchResult
	err = seconds.Time(func() (err error) {
		result, err = x.SearchInContext(ctx, bleve.NewSearchRequestOptions(query, topHits, 0, false))
		return err
	})
	if err != nil {
		return nil, err
	}
	for _, hit := range result.Hits {
		index, err := strconv.Atoi(hit.ID)
		if err != nil {
			return nil, err
		}
		found = append(found, index)
	}
	return found, nil
}
