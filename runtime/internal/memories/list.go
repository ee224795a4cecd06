package memories

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/memrt/memrt/runtime/internal/fate"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/health"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/reads"
	"github.com/memrt/memrt/runtime/internal/timeline"
	"github.com/memrt/memrt/runtime/internal/users"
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

// UsersRequest asks for a page of a tenant's users.
type UsersRequest struct {
	Tenant string
	// Limit is 100 by default and at most 10,000.
	Limit int
	// Cursor continues from an earlier page.
	Cursor string
}

// User is someone who has memories.
type User struct {
	UserID    string    `json:"user_id"`
	CreatedAt time.Time `json:"created_at"`
	// Events leaves out the runtime's own, such as embeddings.
	Events uint64 `json:"events"`
}

// Users is a page of users, in an order that means nothing and does not change.
type Users struct {
	Users []User `json:"users" nullable:"false"`
	// Cursor, unless empty, asks for the next page.
	Cursor string `json:"cursor,omitempty"`
}

// Users lists the users of a tenant that have memories.
func (s *Service) Users(ctx context.Context, request UsersRequest) (Users, error) {
	limit, err := pageSize(request.Limit)
	from, cursorErr := users.Keyed(request.Tenant, request.Cursor)
	if err = cmp.Or(err, cursorErr); err != nil {
		return Users{}, err
	}
	spaces, err := s.Log.Spaces(ctx, users.Tenant(from))
	if err != nil {
		return Users{}, err
	}
	start, _ := slices.BinarySearch(spaces, from)
	page := Users{Users: []User{}}
	for _, space := range spaces[start:] {
		if err := s.Reads.Eraser.Enforce(ctx, space); err != nil {
			return Users{}, err
		}
		record, err := users.ReadRecord(ctx, s.Log, space)
		events, countErr := s.Log.CountTypes(ctx, space, "*")
		switch err = cmp.Or(err, countErr); {
		case err != nil:
			return Users{}, err
		case record.ID == "":
			continue
		case len(page.Users) == limit:
			_, page.Cursor = users.Split(space)
			return page, nil
		}
		page.Users = append(page.Users, User{record.ID, record.Since, events})
	}
	return page, nil
}
