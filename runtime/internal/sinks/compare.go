package sinks

import (
	"context"
	"errors"

	"github.com/memrt/memrt/runtime/internal/changes"
	"github.com/memrt/memrt/runtime/internal/fault"
)

// comparison makes a topic hold a table's rows as of one offset.
type comparison struct {
	*session
	// start is where the rows begin.
	start changes.Cursor
	// mixed means that start has been replaced on the way.
	mixed bool
}

// compare writes what the topic lacks of the rows at a cursor, removes what it has beside
// them, and returns the cursor of the changes that follow.
func (s *session) compare(ctx context.Context, start changes.Cursor) (changes.Cursor, error) {
	s.note(func(p *progress) { p.activity = "is comparing its topic with the table" })
	c := comparison{session: s, start: start}
	err := s.eachIndex(ctx, func(x *index) error {
		if err := c.writeRows(ctx, x); err != nil {
			return err
		}
		for key, e := range x.entries {
			if e.stranger {
				s.strangers++
				delete(x.entries, key)
			}
		}
		return s.removeAll(ctx, x, c.start.Offset)
	})
	if err == nil && c.mixed {
		err = errAgain
	}
	start.Listing = false
	return start, err
}

// writeRows writes the rows that an index covers and does not have, and takes all their keys out of it.
func (c *comparison) writeRows(ctx context.Context, x *index) error {
	for cursor := c.start; cursor.Listing; {
		page, err := c.Changes.Read(ctx, c.table, cursor, transactionSize, foldWait)
		if errors.Is(err, fault.ErrExpired) || err == nil && page.Next.Listing && !page.More && !page.CatchingUp {
			// It goes on with the newer rows, or else frequent erasures would keep it from ever ending.
			if c.start, err = c.awaitTable(ctx); err != nil {
				return err
			}
			page.Next, page.Changes, c.mixed = c.start, nil, true
			page.Next.From = cursor.From
		} else if err != nil {
			return err
		}
		if err := c.write(ctx, c.lacking(x, &page)); err != nil {
			return err
		}
		c.moved()
		cursor = page.Next
	}
	return nil
}

func (c *comparison) lacking(x *index, page *changes.Page) (records []record) {
	for _, row := range page.Changes {
		key := c.hasher.key(c.topic.partitionOf(row.Key), row.Key)
		if !x.covers(key) {
			continue
		}
		r, fits := c.recordOf(page, row)
		if fits && c.hasher.content(&r.Record) != x.entries[key].content {
			records = append(records, r)
		}
		delete(x.entries, key)
	}
	return records
}
