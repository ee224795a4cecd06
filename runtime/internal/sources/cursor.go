package sources

import (
	"bytes"
	"context"
	"time"

	"github.com/memrt/memrt/runtime/internal/source"
)

// reading is one pass over one life of a source's topic. It does not change.
type reading struct {
	*sourceTopic
	topic  source.Topic
	reread source.Reread
}

// cursor reads one partition, a page ahead. It is kept from round to round, so nothing is fetched twice.
type cursor struct {
	*reading
	follower  *sourceFollower
	partition int
	// start fetches a page in the background.
	start func(from int64, pageBytes int) <-chan pendingPage

	// records is what is left of the page, and after is the position after that.
	records []source.Record
	after   int64
	ahead   <-chan pendingPage
	// end is how far the partition is known to go.
	end       int64
	pageBytes int
	// writtenAt is the latest time of the records that it has passed.
	writtenAt time.Time
	// deleted is the key of the last record, if that was one of Debezium's deletes.
	deleted []byte
}

type pendingPage struct {
	sourcePage
	at  time.Time
	err error
}

// cursorAt returns a partition's cursor, or a new one if that is not at the partition's position.
func (f *sourceFollower) cursorAt(ctx context.Context, partition int) *cursor {
	if c := f.cursors[partition]; c != nil && c.reading == f.reading && c.position() == f.next[partition] {
		return c
	}
	c := &cursor{reading: f.reading, follower: f, partition: partition, after: f.next[partition]}
	c.start = func(from int64, pageBytes int) <-chan pendingPage {
		done := make(chan pendingPage, 1)
		f.fetching.Go(func() {
			f.fetchSlots <- struct{}{}
			page, err := f.fetchPage(ctx, partition, from, pageBytes)
			<-f.fetchSlots
			done <- pendingPage{page, time.Now(), err}
		})
		return done
	}
	f.cursors[partition] = c
	return c
}

func (c *cursor) position() int64 {
	if len(c.records) > 0 {
		return c.records[0].Offset
	}
	return c.after
}

func (c *cursor) fetchAhead() {
	if c.ahead == nil && c.after < c.end {
		c.ahead = c.start(c.after, c.pageBytes)
	}
}

// turnPage waits for the next page. It returns a letter if records are missing from it that may have mattered.
func (c *cursor) turnPage(ctx context.Context) (gap *source.Letter, err error) {
	c.fetchAhead()
	page := <-c.ahead
	c.ahead = nil
	if page.err != nil {
		return nil, page.err
	}
	// One look at the topic's id covers every page that was fetched before it.
	if now := time.Now(); c.follower.identifiedAt.Before(page.at) {
		if err := c.checkIdentity(ctx, c.topic); err != nil {
			return nil, err
		}
		c.follower.identifiedAt = now
	}
	if gap, err = c.follower.gapIn(ctx, c.topic, c.partition, c.after, page.sourcePage); err != nil {
		return nil, err
	}
	if page.next > c.after {
		c.records, c.after = page.records, page.next
		c.fetchAhead()
	}
	return gap, nil
}

// pass moves past the next record.
func (c *cursor) pass(deletes bool) {
	c.deleted = c.deleted[:0]
	if deletes {
		c.deleted = append(c.deleted, c.records[0].Key...)
	}
	c.records = c.records[1:]
	if len(c.records) == 0 {
		c.records = nil // The page can be freed.
	}
}

// repeatsDelete reports whether a record is the tombstone that Debezium sends after a delete.
func (c *cursor) repeatsDelete(r *source.Record) bool {
	return len(c.deleted) > 0 && bytes.Equal(c.deleted, r.Key) && c.mapping.IsTombstone(r)
}
