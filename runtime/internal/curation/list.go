package curation

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/memrt/memrt/internal/bind"
	"github.com/memrt/memrt/internal/rules"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/access"
	"github.com/memrt/memrt/runtime/internal/captured"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/health"
	"github.com/memrt/memrt/runtime/internal/reads"
	"github.com/memrt/memrt/runtime/internal/timeline"
)

// ListRequest asks for a page of memories.
type ListRequest struct {
	Tenant string
	// Project keeps to that project's memories, and the global ones.
	Project string
	// Limit is 100 by default and at most 10,000.
	Limit int
	// Cursor continues from an earlier page.
	Cursor uint64
}

// ListedMemory is a memory that still counts.
type ListedMemory struct {
	ID        string         `json:"id"`
	Kind      MemoryKind     `json:"kind" enum:"rule,preference,decision,record,note,fact,session"`
	Text      string         `json:"text"`
	Pinned    bool           `json:"pinned"`
	Timestamp time.Time      `json:"timestamp"`
	Standing  event.Standing `json:"standing"`
	// Project is empty for a memory of none.
	Project string `json:"project,omitempty"`
	// OriginalID is the id that a note from a Markdown export had there.
	OriginalID string `json:"original_id,omitempty"`
}

// Listed is a page of memories, the last to be stored first.
type Listed struct {
	Memories []ListedMemory `json:"memories"`
	// Cursor, unless zero, asks for the next page.
	Cursor uint64        `json:"cursor,omitempty"`
	Status health.Health `json:"status"`
	Reason string        `json:"reason,omitempty"`
}

// List returns rules, records, notes, facts, sessions' summaries and whatever is
// pinned. The steps of sessions, and messages, are left to [Store.Recall].
func (s *Service) List(ctx context.Context, request ListRequest) (Listed, error) {
	if request.Limit < 0 || request.Limit > reads.MaxPageEvents {
		return Listed{}, fault.Invalid("limit is %d, but a page holds 1 to %d: follow the cursor for more", request.Limit, reads.MaxPageEvents)
	}
	at, err := s.Reads.Point(ctx, request.Tenant, timeline.AsOf{}, 0)
	if err != nil {
		return Listed{}, err
	}
	allow, err := s.Reads.Allow(ctx, at, reads.Filter{Project: request.Project, Types: slices.Concat(Lasting, []string{captured.TypeRule})})
	if err != nil {
		return Listed{}, err
	}
	shown, err := s.Pinned(ctx, at.Tenant, request.Project)
	if err != nil {
		return Listed{}, err
	}
	pinned := roaring64.New()
	for i := range shown {
		pinned.Add(shown[i].Offset)
	}
	offsets := roaring64.Or(allow.Offsets, pinned)
	// The catalog shows only notes beside a project's own, and a session is told these as well.
	global, err := s.Rules(ctx, at.Tenant, "")
	approved, errApproved := s.Approved(ctx, at.Tenant, "")
	if err := cmp.Or(err, errApproved); err != nil {
		return Listed{}, err
	}
	for _, e := range slices.Concat(global, approved) {
		offsets.Add(e.Offset)
	}
	offsets.RemoveRange(cmp.Or(request.Cursor, math.MaxUint64), math.MaxUint64)
	page := Listed{Memories: []ListedMemory{}, Status: allow.Status, Reason: allow.Reason}
	view, sizeBytes := access.View(ctx, s.Log, at.Tenant), 0
	for it := offsets.ReverseIterator(); it.HasNext(); {
		e, text, err := s.Reads.ReadText(ctx, at.Tenant, it.Next())
		switch {
		case errors.Is(err, fault.ErrNotFound) || err == nil && captured.IsLandmark(&e) && !pinned.Contains(e.Offset):
			continue
		case err != nil:
			return Listed{}, err
		case len(page.Memories) == cmp.Or(request.Limit, reads.DefaultPageEvents) || sizeBytes > reads.MaxPageBytes:
			page.Cursor = e.Offset + 1
			return page, nil
		}
		project, err := view.Of(ctx, &e, rules.Project)
		if err != nil {
			return Listed{}, err
		}
		sizeBytes += len(text)
		page.Memories = append(page.Memories, ListedMemory{
			ID: e.ID, Kind: KindOf(&e), Text: WithSubject(&e, text), Pinned: pinned.Contains(e.Offset), Timestamp: e.Timestamp, Standing: e.Standing(), Project: project,
			OriginalID: bind.StringMember(e.Metadata, "original_id"),
		})
	}
	return page, nil
}
