package memories

import (
	"cmp"
	"context"
	"errors"
	"math"

	"github.com/memrt/memrt/runtime/internal/fate"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/health"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/reads"
	"github.com/memrt/memrt/runtime/internal/timeline"
)

// UserMemoriesRequest asks for a page of one user's memories.
type UserMemoriesRequest struct {
	Tenant, UserID string
	// SessionID keeps to one conversation.
	SessionID string
	AsOf      timeline.AsOf
	// Limit is 100 by default and at most 10,000.
	Limit int
	// Cursor continues from an earlier page.
	Cursor uint64
}

// UserMemories is a page of a user's memories, in the order that they were stored.
type UserMemories struct {
	Memories []UserMemory `json:"memories" nullable:"false"`
	// Cursor, unless zero, asks for the next page.
	Cursor uint64        `json:"cursor,omitempty"`
	Status health.Health `json:"status"`
	Reason string        `json:"reason,omitempty"`
}

func pageSize(limit int) (int, error) {
	if limit < 0 || limit > reads.MaxPageEvents {
		return 0, fault.Invalid("limit is %d, but a page holds 1 to %d: follow the cursor for more", limit, reads.MaxPageEvents)
	}
	return cmp.Or(limit, reads.DefaultPageEvents), nil
}

// UserMemories lists what a search of a user's memories could find.
func (s *Service) UserMemories(ctx context.Context, request UserMemoriesRequest) (UserMemories, error) {
	limit, err := pageSize(request.Limit)
	if err != nil {
		return UserMemories{}, err
	}
	page := UserMemories{Memories: []UserMemory{}}
	if empty, err := s.isEmpty(ctx, request.Tenant); err != nil || empty {
		page.Status, page.Reason = s.statusOfEmpty(ctx, request.Tenant)
		return page, err
	}
	at, err := s.Reads.Point(ctx, request.Tenant, request.AsOf, 0)
	if err != nil {
		return UserMemories{}, err
	}
	allow, err := s.Reads.Allow(ctx, at, reads.Filter{SessionID: request.SessionID})
	if err != nil {
		return UserMemories{}, err
	}
	tracer, err := fate.Trace(ctx, s.Reads, at)
	if err != nil {
		return UserMemories{}, err
	}
	page.Status, page.Reason = allow.Status, allow.Reason
	offsets, sizeBytes := allow.Offsets.Iterator(), 0
	offsets.AdvanceIfNeeded(min(request.Cursor, math.MaxUint64-1) + 1)
	for offsets.HasNext() {
		e, err := s.Log.ByOffset(ctx, at.Tenant, offsets.Next())
		switch {
		case errors.Is(err, fault.ErrNotFound) || err == nil && log.IsStandIn(&e):
			continue
		case err != nil:
			return UserMemories{}, err
		case len(page.Memories) == limit || sizeBytes > reads.MaxPageBytes:
			page.Cursor = e.Offset - 1
			return page, nil
		}
		m, err := s.trace(ctx, tracer, &e)
		if err != nil {
			return UserMemories{}, err
		}
		page.Memories, sizeBytes = append(page.Memories, m), sizeBytes+e.Size()
	}
	return page, nil
}
