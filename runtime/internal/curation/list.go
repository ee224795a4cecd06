package curation

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"math"
	"slices"
	"strings"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/access"
	"github.com/memrt/memrt/runtime/internal/captured"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/health"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/reads"
	"github.com/memrt/memrt/runtime/internal/scope"
	"github.com/memrt/memrt/runtime/internal/timeline"
	"github.com/memrt/memrt/sdk/abi"
)

const (
	// maxPassedOver bounds the events that one page reads and does not list.
	maxPassedOver = 5000
	// maxMatches bounds the events that a search ranks.
	maxMatches = 1000
)

// ListRequest asks for a page of memories.
type ListRequest struct {
	Tenant string
	// Project keeps to that project's memories, and the global ones.
	Project string
	// Kinds keeps to some of [MemoryKind]. Messages and lessons are listed only if it names them.
	Kinds []string
	// Query keeps to the memories that have any of its words, the best match first.
	// If it is an entity's id, the facts about that come before them.
	Query string
	// Details adds what takes more reading: [ListedMemory.Disputed] and [ListedMemory.Replaces].
	Details bool
	AsOf    timeline.AsOf
	// Limit is 100 by default and at most 10,000.
	Limit int
	// Cursor continues from an earlier page.
	Cursor uint64
}

// Listed is a page of memories, the last to be stored first.
type Listed struct {
	Memories []ListedMemory `json:"memories" nullable:"false"`
	// Cursor, unless zero, asks for the next page. A page that has one may be short, or empty.
	Cursor uint64        `json:"cursor,omitempty"`
	Status health.Health `json:"status"`
	Reason string        `json:"reason,omitempty"`
}

// listing is one call of List on its way.
type listing struct {
	*Service
	request ListRequest
	view    *scope.View
	// allowed has the events that may be listed, and gathers whatever the answer lacks.
	allowed reads.Allowed
	pinned  *roaring64.Bitmap
	// promoted has the ids of the lessons that became records. It is nil until one is met.
	promoted map[string]bool
}

// List returns rules, records, notes, facts, sessions' summaries and whatever is pinned.
// The steps of sessions are left to [Store.Recall].
func (s *Service) List(ctx context.Context, request ListRequest) (Listed, error) {
	if err := request.check(); err != nil {
		return Listed{}, err
	}
	at, err := s.Reads.Point(ctx, request.Tenant, request.AsOf, 0)
	if err != nil {
		return Listed{}, err
	}
	if reads.IsBeforeAll(at) {
		return Listed{Memories: []ListedMemory{}, Status: health.OK}, nil
	}
	l := &listing{Service: s.At(at), request: request, view: access.View(ctx, s.Log, at.Tenant)}
	if err := l.gather(ctx, at); err != nil {
		return Listed{}, err
	}
	order := l.newestFirst
	if strings.TrimSpace(request.Query) != "" {
		if order, err = l.bestFirst(ctx); err != nil {
			return Listed{}, err
		}
	}
	page, err := l.page(ctx, order)
	page.Status, page.Reason = l.allowed.Status, l.allowed.Reason
	return page, err
}

func (r *ListRequest) check() error {
	if r.Limit < 0 || r.Limit > reads.MaxPageEvents {
		return fault.Invalid("limit is %d, but a page holds 1 to %d: follow the cursor for more", r.Limit, reads.MaxPageEvents)
	}
	for _, kind := range r.Kinds {
		if _, known := typesOfKind[MemoryKind(kind)]; !known {
			return fault.Invalid("kind is %.80q: give rule, preference, decision, record, note, fact, session, message or lesson", kind)
		}
	}
	return fault.CheckText(r.Query)
}

// wants reports whether the request names a kind.
func (l *listing) wants(kind MemoryKind) bool { return slices.Contains(l.request.Kinds, string(kind)) }

// newestFirst yields the offsets from the request's cursor on, each with the cursor that begins at it.
func (l *listing) newestFirst(yield func(offset, cursor uint64) bool) {
	l.allowed.Offsets.RemoveRange(cmp.Or(l.request.Cursor, math.MaxUint64), math.MaxUint64)
	for it := l.allowed.Offsets.ReverseIterator(); it.HasNext(); {
		offset := it.Next()
		if !yield(offset, offset+1) {
			return
		}
	}
}

// bestFirst is newestFirst for a search, whose cursor is a place in the ranking.
func (l *listing) bestFirst(ctx context.Context) (func(yield func(offset, cursor uint64) bool), error) {
	ranked, err := l.factsAbout(ctx, strings.TrimSpace(l.request.Query))
	if err != nil {
		return nil, err
	}
	var ranking struct{ Hits []struct{ Offset uint64 } }
	if !l.allowed.Offsets.IsEmpty() {
		within, err := l.allowed.Offsets.ToBytes()
		if err != nil {
			return nil, err
		}
		arguments := map[string]any{"query": l.request.Query, "limit": maxMatches}
		answer, err := l.Reads.Consult(ctx, abi.RoleKeywords, l.allowed.Point, "search", arguments, within, &ranking)
		if err != nil {
			return nil, err
		}
		l.allowed.Answer = answer.LimitedBy(l.allowed.Answer)
	}
	for _, hit := range ranking.Hits {
		if !slices.Contains(ranked, hit.Offset) {
			ranked = append(ranked, hit.Offset)
		}
	}
	return func(yield func(offset, cursor uint64) bool) {
		for place := l.request.Cursor; place < uint64(len(ranked)); place++ {
			offset := ranked[place]
			if l.allowed.Offsets.Contains(offset) && !yield(offset, place) {
				return
			}
		}
	}, nil
}

// factsAbout returns the offsets of an entity's latest claims. A fact is listed with its entity, which the keyword index lacks.
func (l *listing) factsAbout(ctx context.Context, entityID string) (offsets []uint64, _ error) {
	claims := []string{event.TypeMemoryObserved, event.TypeMemoryCorrected}
	for e, err := range l.view.Read(ctx, log.Filter{EntityID: entityID, Types: claims, Through: l.through, Reverse: true}) {
		if err != nil || len(offsets) == maxMatches {
			return offsets, err
		}
		offsets = append(offsets, e.Offset)
	}
	return offsets, nil
}

func (l *listing) page(ctx context.Context, order iter.Seq2[uint64, uint64]) (Listed, error) {
	page, passedOver, sizeBytes := Listed{Memories: []ListedMemory{}}, 0, 0
	for offset, cursor := range order {
		e, kind, err := l.read(ctx, offset)
		switch {
		case err != nil:
			return Listed{}, err
		case kind == "" && passedOver < maxPassedOver:
			passedOver++
			continue
		case kind == "" || len(page.Memories) == cmp.Or(l.request.Limit, reads.DefaultPageEvents) || sizeBytes > reads.MaxPageBytes:
			page.Cursor = cursor
			return page, nil
		}
		memory, err := l.describe(ctx, &e, kind)
		if err != nil {
			return Listed{}, err
		}
		page.Memories, sizeBytes = append(page.Memories, memory), sizeBytes+memory.sizeBytes()
	}
	return page, nil
}

// read returns an event and its kind, or no kind if it is not to be listed.
func (l *listing) read(ctx context.Context, offset uint64) (event.Event, MemoryKind, error) {
	e, err := l.Log.ByOffset(ctx, l.allowed.Point.Tenant, offset)
	isByProduct := (captured.IsLandmark(&e) || captured.ShapedID(&e) != "") && !l.pinned.Contains(offset)
	switch {
	case errors.Is(err, fault.ErrNotFound):
		return e, "", nil // It has just been forgotten.
	case err != nil || isByProduct:
		return e, "", err
	case len(l.request.Kinds) == 0:
		return e, KindOf(&e), nil
	}
	kind, err := l.exactKind(ctx, &e)
	if !l.wants(kind) {
		kind = ""
	}
	return e, kind, err
}
