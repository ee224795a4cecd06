package segment

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"sort"
	"time"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/log"
)

// Records that lie close together are fetched by one read. The reads start
// small, because many callers stop after a few events.
const (
	firstRunBytes = 4 << 10
	maxRunBytes   = 128 << 10
	maxGapBytes   = 1 << 10
)

var errStopped = errors.New("the reader stopped")

// A run is a stretch of a segment and the rows wanted from it.
type run struct {
	section *section
	at, end int64
	rows    []row
}

// add takes a row, unless it is too far away or would make the run too long.
func (u *run) add(sec *section, r row, limitBytes int64) bool {
	if len(u.rows) == 0 {
		u.section, u.at, u.end = sec, r.at(), r.end()
	}
	at, end := min(u.at, r.at()), max(u.end, r.end())
	gap := max(r.at()-u.end, u.at-r.end())
	if len(u.rows) > 0 && (sec != u.section || gap > maxGapBytes || end-at > limitBytes) {
		return false
	}
	u.at, u.end, u.rows = at, end, append(u.rows, r)
	return true
}

// Read implements [log.Log]. A filter with no Types passes every type, the
// runtime's own included. The JSON of neighbouring events shares one buffer.
func (l *Log) Read(ctx context.Context, tenant string, filter log.Filter) iter.Seq2[event.Event, error] {
	return func(yield func(event.Event, error) bool) {
		rest := filter
		_, err := viewing(l, tenant, func(v *view) (_ struct{}, err error) {
			if head := v.rows.head(); rest.Through == 0 || rest.Through > head {
				rest.Through = head
			}
			s := newSelection(v, rest)
			err = l.read(ctx, s, yield)
			if s.reached != 0 && !rest.Reverse {
				rest.After = s.reached
			} else if s.reached != 0 {
				rest.Through = s.reached - 1 // Had it reached 1, nothing would be left to fail.
			}
			return struct{}{}, err
		})
		if err != nil && !errors.Is(err, errStopped) {
			yield(event.Event{}, err)
		}
	}
}

func (l *Log) read(ctx context.Context, s *selection, yield func(event.Event, error) bool) error {
	var u run
	limitBytes := int64(firstRunBytes)
	for sec, r := range s.matchingRows {
		if u.add(sec, r, limitBytes) {
			continue
		}
		if err := l.readRun(ctx, s, &u, yield); err != nil {
			return err
		}
		u.rows, limitBytes = u.rows[:0], min(2*limitBytes, maxRunBytes)
		u.add(sec, r, limitBytes)
	}
	return l.readRun(ctx, s, &u, yield)
}

func (l *Log) readRun(ctx context.Context, s *selection, u *run, yield func(event.Event, error) bool) error {
	if err := l.ready(ctx); err != nil || len(u.rows) == 0 {
		return err
	}
	data := make([]byte, u.end-u.at)
	if err := u.section.segment.readAt(data, u.at); err != nil {
		return err
	}
	var e event.Event
	for _, r := range u.rows {
		if err := s.decode(u.section, r, data[r.at()-u.at:r.end()-u.at], &e); err != nil {
			return err
		}
		if s.reached = e.Offset; s.passes(&e) && !yield(e, nil) {
			return errStopped
		}
	}
	return nil
}

// Head implements [log.Log].
func (l *Log) Head(ctx context.Context, tenant string) (uint64, error) {
	if err := l.ready(ctx); err != nil {
		return 0, err
	}
	return l.view(tenant).rows.head(), nil
}

// ByID implements [log.Log].
func (l *Log) ByID(ctx context.Context, tenant, id string) (event.Event, error) {
	if err := l.ready(ctx); err != nil {
		return event.Event{}, err
	}
	return viewing(l, tenant, func(v *view) (event.Event, error) {
		if offset, err := v.Forgotten(id); err != nil || offset != 0 {
			return event.Event{}, cmp.Or(err, fmt.Errorf("event %q was %w", id, log.ErrForgotten))
		}
		e, err := v.Find(id)
		if e == nil {
			return event.Event{}, cmp.Or(err, fmt.Errorf("event %q was %w", id, log.ErrNotFound))
		}
		return *e, nil
	})
}

// ByOffset implements [log.Log].
func (l *Log) ByOffset(ctx context.Context, tenant string, offset uint64) (event.Event, error) {
	if err := l.ready(ctx); err != nil {
		return event.Event{}, err
	}
	e, err := viewing(l, tenant, func(v *view) (*event.Event, error) { return v.at(offset) })
	if e == nil {
		return event.Event{}, cmp.Or(err, fmt.Errorf("the event at offset %d was %w", offset, log.ErrNotFound))
	}
	return *e, nil
}

// Count implements [log.Log]. Unlike in a filter, a zero through is just zero.
func (l *Log) Count(ctx context.Context, tenant string, after, through uint64) (uint64, error) {
	if err := l.ready(ctx); err != nil || through <= after {
		return 0, err
	}
	v := l.view(tenant)
	return uint64(v.rows.countThrough(through) - v.rows.countThrough(after)), nil
}

// OffsetAt implements [log.Log]. It bisects the records themselves, which saves
// every row twelve bytes.
func (l *Log) OffsetAt(ctx context.Context, tenant string, t time.Time) (uint64, error) {
	if err := l.ready(ctx); err != nil {
		return 0, err
	}
	return viewing(l, tenant, func(v *view) (uint64, error) { return v.offsetAt(t) })
}

func (v *view) offsetAt(t time.Time) (_ uint64, err error) {
	count := sort.Search(v.rows.count(), func(number int) bool {
		var e *event.Event
		if err == nil {
			e, err = v.load(number)
		}
		return err != nil || e.RecordedAt.After(t)
	})
	if err != nil || count == 0 {
		return 0, err
	}
	return v.rows.row(count - 1).offset(), nil
}

// CountTypes implements [log.Log].
func (l *Log) CountTypes(ctx context.Context, tenant string, patterns ...string) (count uint64, err error) {
	if err := l.ready(ctx); err != nil {
		return 0, err
	}
	for range newSelection(l.view(tenant), log.Filter{Types: patterns}).matchingRows {
		count++
	}
	return count, nil
}
