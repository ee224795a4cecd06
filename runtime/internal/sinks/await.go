package sinks

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"time"

	"github.com/memrt/memrt/runtime/internal/background"
	"github.com/memrt/memrt/runtime/internal/broker"
	"github.com/memrt/memrt/runtime/internal/changes"
	"github.com/memrt/memrt/runtime/internal/erasure"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/log"
)

// obstacle is why the table cannot be published, for as long as nobody sees to it.
type obstacle struct{ error }

// awaitTable returns the cursor of the table's present rows, once to publish them takes no key back.
func (s *session) awaitTable(ctx context.Context) (changes.Cursor, error) {
	for goal := (changes.Cursor{}); ; {
		began := time.Now()
		cursor, awaited, err := s.presentRows(ctx, goal)
		if _, stuck := errors.AsType[obstacle](err); stuck {
			if err := s.removeForgotten(ctx); err != nil {
				return cursor, err
			}
			s.failed(err, began)
			goal = changes.Cursor{}
		} else if err != nil || awaited == "" {
			return cursor, err
		} else {
			s.working("waits for " + awaited)
			goal = cursor
		}
		if err := s.tend(ctx); err != nil {
			return cursor, err
		}
		if awaited == "" {
			s.rest(ctx, idle)
		}
	}
}

// presentRows returns where they begin, or else what is on its way and must come first.
func (s *session) presentRows(ctx context.Context, goal changes.Cursor) (_ changes.Cursor, awaited string, _ error) {
	rereads, unfinished, stuck := s.Rereads(s.table.Tenant)
	if rereads != s.rereads {
		s.rereads, goal = rereads, changes.Cursor{}
	}
	switch {
	case stuck:
		return changes.Cursor{}, "", obstacle{errors.New("it keeps its rows until a source has been read again, which cannot be followed just now")}
	case unfinished:
		s.rest(ctx, idle)
		return changes.Cursor{}, "a source to be read again", nil
	}
	s.Setup.KeepCurrent(ctx)
	page, err := s.Changes.Read(ctx, s.table, goal, transactionSize, background.RetryAfter)
	switch stale := s.checkCurrent(); {
	case stale != nil:
		return page.Next, "", stale
	case errors.Is(err, fault.ErrNotFound):
		return page.Next, "", obstacle{err}
	case err != nil:
		return page.Next, "", err
	case page.Next.IsZero() && page.CatchingUp:
		return page.Next, s.table.Plugin + " to catch up", nil
	case page.Next.IsZero():
		return page.Next, "", obstacle{errors.New(page.Reason)}
	}
	filling := s.Filling(ctx, s.table.Tenant)
	if !page.Halted && !filling {
		return page.Next, "", nil
	}
	found, err := s.surveyTopic(ctx)
	switch {
	case err != nil:
		return page.Next, "", err
	case page.Halted && page.Offset < found.newest:
		return page.Next, "", obstacle{fmt.Errorf("the topic has rows up to offset %d, and keeps them while %s", found.newest, page.Reason)}
	case filling && found.otherLog && !found.thisLog:
		return page.Next, "", obstacle{errors.New("the topic has the rows of an earlier log, and keeps them until the sources have filled this one")}
	}
	return page.Next, "", nil
}

// checkCurrent fails if what was just read of the log may lack what another daemon has written.
func (s *sink) checkCurrent() error {
	if stale := cmp.Or(s.Log.Caveat(s.table.Tenant), s.Log.Caveat(log.SystemTenant)); stale != "" {
		return fmt.Errorf("the table may be older than the topic: %s", stale)
	}
	return nil
}

// survey says how far earlier sessions have published the table.
type survey struct {
	thisLog, otherLog bool
	// newest is the highest offset of this log.
	newest uint64
}

func (s *session) surveyTopic(ctx context.Context) (survey, error) {
	if s.survey != nil {
		return *s.survey, nil
	}
	var found survey
	err := s.readTopic(ctx, func(_ int, r *broker.Record) error {
		if ofTable, ofLog := s.origin.wrote(r); ofLog {
			found.thisLog, found.newest = true, max(found.newest, offsetOf(r))
		} else if ofTable {
			found.otherLog = true
		}
		return nil
	})
	if err == nil {
		s.survey = &found
	}
	return found, err
}

// removeForgotten needs no table: it removes the keys whose last records were made by forgotten events.
func (s *session) removeForgotten(ctx context.Context) error {
	erased, err := erasure.ChangesSince(ctx, s.Log, s.table.Tenant, s.swept)
	if err != nil || erased.Receipt == s.swept {
		return err
	}
	found, err := s.surveyTopic(ctx)
	if err != nil {
		return err
	}
	err = s.eachIndex(ctx, func(x *index) error {
		maps.DeleteFunc(x.entries, func(_ keyHash, e entry) bool { return e.offset == 0 || !erased.Has(e.offset) })
		return s.removeAll(ctx, x, found.newest)
	})
	if err == nil {
		s.swept = erased.Receipt
	}
	return err
}
