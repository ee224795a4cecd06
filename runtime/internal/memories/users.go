package memories

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/memrt/memrt/runtime/internal/users"
)

// maxPassedUsers bounds the users that one page reads and does not list.
const maxPassedUsers = 10_000

// UsersRequest asks for a page of a tenant's users.
type UsersRequest struct {
	Tenant string
	// Contains keeps to the users whose id holds it, in any case.
	Contains string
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
	// Cursor, unless empty, asks for the next page. A page that has one may be short, or empty.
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
	page, passed, part := Users{Users: []User{}}, 0, strings.ToLower(request.Contains)
	for _, space := range spaces[start:] {
		if err := s.Reads.Eraser.Enforce(ctx, space); err != nil {
			return Users{}, err
		}
		record, err := users.ReadRecord(ctx, s.Log, space)
		switch fits := record.ID != "" && strings.Contains(strings.ToLower(record.ID), part); {
		case err != nil:
			return Users{}, err
		case !fits && passed < maxPassedUsers:
			passed++
			continue
		case !fits || len(page.Users) == limit:
			_, page.Cursor = users.Split(space)
			return page, nil
		}
		events, err := s.Log.CountTypes(ctx, space, "*")
		if err != nil {
			return Users{}, err
		}
		page.Users = append(page.Users, User{record.ID, record.Since, events})
	}
	return page, nil
}
