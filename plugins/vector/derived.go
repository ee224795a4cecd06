package main

import (
	"errors"
	"fmt"
	"math"

	"github.com/RoaringBitmap/roaring/v2"
	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/memrt/memrt/plugins/internal/argument"
	"github.com/memrt/memrt/plugins/vector/internal/space"
	"github.com/memrt/memrt/sdk"
)

const embeddingFormat = 1

type embedding struct {
	Format       int    `json:"format"`
	SourceOffset uint64 `json:"source_offset"`
	Model        string `json:"model"`
	Chunk        uint32 `json:"chunk"`
	Chunks       uint32 `json:"chunks"`
	Start        uint32 `json:"start"`
	Vector       []byte `json:"vector"`
	Fine         []byte `json:"fine"`
}

func (x *index) addEmbedding(event sdk.Event, e embedding) error {
	x.discard(2 * len(e.Vector))
	code := space.Code{Upper: e.Vector, Fine: e.Fine}
	switch err := code.Check(); {
	case e.Format != embeddingFormat:
		return fmt.Errorf("the embedding is of format %d, and this plugin reads %d: upgrade memrt", e.Format, embeddingFormat)
	case err != nil:
		return fmt.Errorf("vector %w", err)
	case e.SourceOffset == 0 || e.SourceOffset == math.MaxUint64:
		return fmt.Errorf("source_offset is %d, which is no event's", e.SourceOffset)
	case e.Chunk >= e.Chunks:
		return fmt.Errorf("chunk is %d, but chunks count from 0 and there are %d", e.Chunk, e.Chunks)
	}
	if err := checkModel(e.Model); err != nil {
		return err
	}
	x.takeVector(digest{
		kind: embeddingDerived, offset: event.Offset, source: e.SourceOffset, chunk: e.Chunk, chunks: e.Chunks, start: e.Start,
	}, "", e.Model, code)
	return nil
}

func (m *modelSpace) foldEmbedding(d *digest) {
	m.Add(d.inverseLength, d.source, d.start)
	m.countChunk(d.source, d.chunk, d.chunks)
	m.noteTally(d.offset)
}

func (m *modelSpace) countChunk(source uint64, chunk, chunks uint32) {
	m.chunks++
	if chunks == 1 && source >= m.complete.End() && len(m.partial) == 0 && m.brought.IsEmpty() {
		// This is most of a load, and needs no look at a bitmap.
		m.sources++
		m.complete.Add(source)
		return
	}
	if m.isComplete(source) {
		return
	}
	seen := m.partial[source]
	if seen == nil {
		if !m.brought.Contains(source) {
			m.sources++
		}
		if chunks == 1 {
			m.completed(source)
			return
		}
		seen = roaring.New()
		m.partial[source] = seen
	}
	seen.Add(chunk)
	if seen.Rank(chunks-1) == uint64(chunks) {
		delete(m.partial, source)
		m.completed(source)
	}
}

func (m *modelSpace) completed(source uint64) {
	if source >= m.complete.End() {
		m.complete.Add(source)
	} else {
		m.complete.Bitmap().Add(source)
	}
}

var missingRange = argument.Range{Name: "limit", Min: 0, Max: 100_000, Default: 100}

type missingArguments struct {
	Model     string `json:"model"`
	Dimension *int   `json:"dimension,omitempty" doc:"Count only embeddings of this dimension; any by default."`
	Limit     *int   `json:"limit,omitempty" doc:"The most offsets to list; 100 by default, and 0 only counts."`
	Allow     sdk.Allow
}

type missingResult struct {
	Offsets []uint64 `json:"offsets"`
	Count   uint64   `json:"count" doc:"How many there are, whatever the limit."`
}

func (x *index) missing(a missingArguments) (missingResult, error) {
	limit, err := missingRange.Read(a.Limit)
	if err != nil {
		return missingResult{}, err
	}
	if a.Model == "" {
		return missingResult{}, errors.New("model is empty: name the model whose embeddings are wanted")
	}
	spaces := those(x.spacesOf(a.Model), func(m *modelSpace) bool { return a.Dimension == nil || *a.Dimension == m.Dimension() })
	lacking, err := bitmapOf(a.Allow)
	if err != nil {
		return missingResult{}, err
	}
	if lacking == nil {
		lacking = unfinished(spaces)
	}
	for _, m := range spaces {
		lacking = roaring64.AndNot(lacking, m.complete.Bitmap())
	}
	count := lacking.GetCardinality()
	offsets := make([]uint64, min(count, uint64(limit)))
	lacking.ManyIterator().NextMany(offsets)
	return missingResult{offsets, count}, nil
}

// unfinished stands in for an allow bitmap: with none, the plugin knows of no
// other sources that could be missing.
func unfinished(spaces []*modelSpace) *roaring64.Bitmap {
	sources := roaring64.New()
	for _, m := range spaces {
		for source := range m.partial {
			sources.Add(source)
		}
	}
	return sources
}

// bitmapOf reads allow where it lies. It returns nil if everything is allowed.
func bitmapOf(allow sdk.Allow) (*roaring64.Bitmap, error) {
	if allow.Bytes() == nil {
		return nil, nil
	}
	bitmap := roaring64.New()
	if _, err := bitmap.FromUnsafeBytes(allow.Bytes()); err != nil {
		return nil, fmt.Errorf("read the allow bitmap: %w", err)
	}
	return bitmap, nil
}
