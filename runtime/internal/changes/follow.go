package changes

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/health"
	"github.com/memrt/memrt/runtime/internal/meter"
	"github.com/memrt/memrt/runtime/internal/reads"
	"github.com/memrt/memrt/runtime/internal/tables"
)

var followerPage = tables.PageSize{Rows: 1000, Bytes: 1 << 20}

// ChangesRequest asks for a page of a table's changes.
type ChangesRequest struct {
	Tenant, Plugin, Table string
	// Cursor is that of the page before. With none, the changes begin with the table's present rows.
	Cursor string
	// Wait holds an empty page back for a change, for at most five minutes.
	Wait time.Duration
	// Limit ends a page at about so many changes: 1,000 by default, and at most.
	Limit int
}

// Change is what a key of a table came to hold.
type Change struct {
	Key string `json:"key"`
	// KeyBytes is the exact key, if that is not UTF-8.
	KeyBytes []byte `json:"key_base64,omitempty"`
	// Value is the row. It is null if the row was deleted, or if Error says why it has no JSON.
	Value   json.RawMessage `json:"value"`
	Deleted bool            `json:"deleted,omitempty"`
	Error   string          `json:"error,omitempty"`
	// Offset is that of the event which made the change.
	Offset uint64 `json:"offset"`
}

// ChangesPage is some changes, to be applied in their order.
type ChangesPage struct {
	Changes []Change `json:"changes"`
	// Cursor gives the next page, and More says that it is ready.
	Cursor string `json:"cursor"`
	More   bool   `json:"more"`
	// Status is Partial if the table is behind the log, or lacks events or rows. Reason says which.
	Status health.Health `json:"status"`
	Reason string        `json:"reason,omitempty"`
}

// Changes follows a table: first its present rows, and then every change in the order of the log.
// After an erasure, an upgrade, a rollback or a rebuild, an earlier cursor fails with [ErrExpired].
// Drop your copy of the table then, and begin again.
func (s *Service) Changes(ctx context.Context, request ChangesRequest) (ChangesPage, error) {
	cursor, err := parseCursor(request.Cursor)
	if err != nil {
		return ChangesPage{}, err
	}
	if request.Limit < 0 || request.Limit > followerPage.Rows {
		return ChangesPage{}, fault.Invalid("limit is %d, but it must be from 1 to %d", request.Limit, followerPage.Rows)
	}
	size := tables.PageSize{Rows: cmp.Or(request.Limit, followerPage.Rows), Bytes: followerPage.Bytes}
	waiting, cancel := context.WithTimeout(ctx, min(request.Wait, reads.MaxFollowWait))
	defer cancel()
	for {
		page, err := s.Read(ctx, Table{request.Tenant, request.Plugin, request.Table}, cursor, size, 0)
		if err != nil {
			return ChangesPage{}, err
		}
		if len(page.Changes) > 0 || !page.More && waiting.Err() != nil {
			return s.answer(ctx, &page)
		}
		cursor = page.Next
		s.Await(waiting, &page)
	}
}

func (s *Service) answer(ctx context.Context, page *Page) (ChangesPage, error) {
	answer := ChangesPage{Changes: make([]Change, 0, len(page.Changes)), Cursor: page.Next.text(), More: page.More}
	slices.SortStableFunc(page.Changes, func(a, b tables.Change) int { return cmp.Compare(a.Offset, b.Offset) })
	var broken string
	for _, row := range page.Changes {
		change := Change{Key: strings.ToValidUTF8(string(row.Key), "\uFFFD"), Value: json.RawMessage("null"), Deleted: row.Deleted, Offset: row.Offset}
		if !utf8.Valid(row.Key) {
			change.KeyBytes = row.Key
		}
		if !row.Deleted {
			if value, err := page.JSON(row); err != nil {
				change.Error, broken = err.Error(), err.Error()
			} else {
				change.Value = value
			}
		}
		if err := meter.Add(ctx, int64(len(change.Key)+len(change.Value))); err != nil {
			return ChangesPage{}, err
		}
		answer.Changes = append(answer.Changes, change)
	}
	answer.Reason = health.Join(health.Join(page.Reason, broken), s.Reads.Caveat(ctx, page.at))
	answer.Status = health.Of(!page.Next.IsZero(), answer.Reason)
	return answer, nil
}
