package sinks

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/memrt/memrt/runtime/internal/changes"
	"github.com/memrt/memrt/runtime/internal/health"
	"github.com/memrt/memrt/runtime/internal/tables"
)

const (
	// foldWait is how long a sink waits for the projection, before it publishes what has been folded.
	foldWait = 50 * time.Millisecond
	// linger lets changes gather, so that a stream of single appends is not a transaction each.
	linger = 10 * time.Millisecond
	// maxSkipped bounds the count of rows that are left out.
	maxSkipped = 100_000
)

// transactionSize bounds one transaction.
var transactionSize = tables.PageSize{Rows: 32_768, Bytes: 4 << 20}

// session is a time in which this sink alone writes the topic, and so knows what it holds.
// Any failure ends it, and with it all that it has read of the table.
type session struct {
	*sink
	topic  *topic
	origin origin
	hasher hasher
	// survey is nil until it is needed.
	survey *survey
	// swept is the last erasure whose keys were removed with no table to compare with.
	swept uint64
	// rereads counts those that the sources had begun when the table was awaited.
	rereads int
	// strangers counts the keys that something else has written.
	strangers int
	// skipped has the keys whose rows are left out, and skipCause says why one of them is.
	skipped   map[keyHash]error
	skipCause error
}

// run takes the topic over before it looks at the log. So the table that it then reads is
// no older than anything that an earlier session has published, on any daemon.
func (s *session) run(ctx context.Context) (err error) {
	// One that is cut off from its group would otherwise keep taking the topic from the new owner.
	if _, err := s.Log.Head(ctx, s.table.Tenant); err != nil || s.checkCurrent() != nil {
		return cmp.Or(err, s.checkCurrent(), errAgain)
	}
	if s.topic, err = openTopic(ctx, s.client); err != nil {
		return err
	}
	s.origin, s.hasher, s.skipped = originOf(s.table, s.Log.ID()), newHasher(), map[keyHash]error{}
	cursor, err := s.awaitTable(ctx)
	if err != nil {
		return err
	}
	if cursor, err = s.compare(ctx, cursor); err != nil {
		return err
	}
	return s.follow(ctx, cursor)
}

// follow publishes the changes after a cursor.
func (s *session) follow(ctx context.Context, cursor changes.Cursor) error {
	for {
		began := time.Now()
		s.Setup.KeepCurrent(ctx)
		page, err := s.Changes.Read(ctx, s.table, cursor, transactionSize, foldWait)
		if err != nil {
			return err
		}
		var records []record
		for _, change := range lastOfEachKey(page.Changes) {
			if record, fits := s.recordOf(&page, change); fits {
				records = append(records, record)
			}
		}
		if err := s.write(ctx, records); err != nil {
			return err
		}
		cursor = page.Next
		if err := s.checkErasures(ctx, cursor); err != nil {
			return err
		}
		s.covered(&page, began)
		if err := s.tend(ctx); err != nil {
			return err
		}
		if !page.More && !page.CatchingUp {
			s.rest(ctx, func(ctx context.Context) { s.Changes.Await(ctx, &page) })
			s.Background.Rest(linger - time.Since(began))
		}
	}
}

// lastOfEachKey leaves out the changes that compaction would drop anyway.
func lastOfEachKey(all []tables.Change) []tables.Change {
	seen, last := make(map[string]bool, len(all)), make([]tables.Change, 0, len(all))
	for _, change := range slices.Backward(all) {
		if !seen[string(change.Key)] {
			seen[string(change.Key)] = true
			last = append(last, change)
		}
	}
	slices.Reverse(last)
	return last
}

// checkErasures notices an erasure even if the projection cannot run.
func (s *session) checkErasures(ctx context.Context, cursor changes.Cursor) error {
	receipt, err := s.Log.Purge(ctx, s.table.Tenant)
	if err == nil && receipt != cursor.Receipt {
		return errAgain
	}
	return err
}

// covered notes that a page, which was asked for at some time, is in the topic.
func (s *session) covered(page *changes.Page, asked time.Time) {
	warning := s.topic.warning
	if s.strangers > 0 {
		warning = health.Join(warning, fmt.Sprintf("something else has written %d of the topic's keys, which the sink leaves alone", s.strangers))
	}
	if cause := s.whySkipped(); cause != nil {
		warning = health.Join(warning, fmt.Sprintf("it leaves out %d of the table's rows: %v", len(s.skipped), cause))
	}
	if page.Lag > 0 && !page.CatchingUp {
		warning = health.Join(warning, page.Reason)
	}
	s.working("")
	s.note(func(p *progress) {
		p.offset, p.warning, p.skipped = page.Next.Offset, warning, len(s.skipped)
		if !page.More && !page.CatchingUp {
			p.triedAt = asked
		}
	})
}

// tend ends the session if the tenant or the topic is no longer what it began with.
func (s *session) tend(ctx context.Context) error {
	if !s.owned() {
		return errAgain
	}
	return s.topic.tend(ctx)
}

// write commits records, once no crash can take their events out of the log.
func (s *session) write(ctx context.Context, records []record) error {
	if rereads, _, _ := s.Rereads(s.table.Tenant); rereads != s.rereads || !s.owned() {
		return errAgain
	} else if len(records) == 0 {
		return nil
	}
	if err := s.Log.Sync(ctx); err != nil {
		return err
	}
	if err := s.topic.write(ctx, records); err != nil {
		return err
	}
	s.survey = nil
	s.note(func(p *progress) { p.records, p.movedAt = p.records+uint64(len(records)), time.Now() })
	return nil
}
