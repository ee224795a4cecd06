package vectors

import (
	"context"
	"sync"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/memrt/memrt/internal/language"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/embedding"
	"github.com/memrt/memrt/runtime/internal/health"
	"github.com/memrt/memrt/runtime/internal/reads"
	"github.com/memrt/memrt/runtime/provider"
)

// Space is one model, with a worker of its own, so that a companion which is
// being fetched or has failed does not hold up English.
type Space struct {
	*embedding.Worker
	service *Service
	// IsCompanion means that it has the texts which are not English.
	IsCompanion bool
	// lastReceipts holds, by tenant, the last receipt from before the worker's turn.
	lastReceipts sync.Map

	mu          sync.Mutex
	calibration *calibration
	// wanted holds, by tenant, the events that a question waits for. A bitmap is replaced, never changed.
	wanted map[string]*roaring64.Bitmap
}

// Part is the events of a scope that belong in one space.
type Part struct {
	*Space
	Allowed reads.Allowed
}

// Parts divides a scope among the spaces, and leaves out those that have none of it. It also
// keeps a search from the English model's vectors of other languages, which older stores have.
func (s *Service) Parts(ctx context.Context, allow *reads.Allowed) (parts []Part, err error) {
	if allow.Status == health.Unavailable || allow.Offsets.IsEmpty() {
		return nil, nil
	}
	whole := []Part{{s.spaces[0], *allow}}
	if len(s.spaces) == 1 {
		return whole, nil
	}
	foreign, err := s.Reads.Allow(ctx, allow.Point, reads.Filter{Foreign: true, IncludeHidden: true})
	if err != nil || !foreign.Offsets.Intersects(allow.Offsets) {
		return whole, err
	}
	for i, offsets := range []*roaring64.Bitmap{roaring64.AndNot(allow.Offsets, foreign.Offsets), roaring64.And(allow.Offsets, foreign.Offsets)} {
		part := Part{s.spaces[i], *allow}
		part.Allowed.Offsets = offsets
		if part.Allowed.Bitmap, err = offsets.ToBytes(); err != nil {
			return nil, err
		}
		if !offsets.IsEmpty() {
			parts = append(parts, part)
		}
	}
	return parts, nil
}

// Question is a question's vector in one space.
type Question struct {
	Model  provider.Model
	Vector []float32
	// Scale is that of its cosines there.
	Scale Scale
}

// EmbedQuestion embeds as much of a question as the model reads.
func (sp *Space) EmbedQuestion(ctx context.Context, text string) (Question, error) {
	model, err := sp.Model(ctx)
	if err != nil {
		return Question{}, err
	}
	c := sp.calibrate(model)
	if text, err = sp.FirstChunk(ctx, model, text); err != nil {
		return Question{}, err
	}
	vectors, err := sp.Embed(ctx, model, provider.Question, []string{text})
	if err != nil {
		return Question{}, err
	}
	model.Dimensions = len(vectors[0])
	select {
	case <-c.done:
		return Question{model, vectors[0], c.scale}, new(event.EmbeddingDerived).SetVector(vectors[0])
	case <-ctx.Done():
		return Question{}, ctx.Err()
	}
}

// NeedsBridge reports whether a question is in a language that only the space's companion reads.
func (sp *Space) NeedsBridge(text string) bool {
	return !sp.IsCompanion && sp.service.bridge != nil && language.Of(text) != language.English
}

// EmbedOverBridge has the companion embed a question, for the space of the English model.
func (s *Service) EmbedOverBridge(ctx context.Context, english provider.Model, text string) (Question, error) {
	q, err := s.spaces[1].EmbedQuestion(ctx, text)
	if err != nil {
		return Question{}, err
	}
	return Question{english, s.bridge(q.Vector), bridged}, nil
}
