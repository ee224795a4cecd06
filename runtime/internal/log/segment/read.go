package segment

import (
	"context"
	"errors"
	"iter"
	"slices"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/meter"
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
	data    []byte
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
			if err := v.readable(); err != nil {
				return struct{}{}, err
			}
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
	if err := meter.Add(ctx, u.end-u.at); err != nil {
		return err
	}
	if size := int(u.end - u.at); s.filter.Borrow {
		u.data = slices.Grow(u.data[:0], size)[:size]
	} else {
		u.data = make([]byte, size)
	}
	data := u.data
	if err := u.section.segment.readAt(data, u.at); err != nil {
		return err
	}
	var e event.Event
	for _, r := range u.rows {
		if err := s.decode(u.section, r, data[r.at()-u.at:r.end()-u.at], &e); err != nil {
			return err
		}
		if err := meterUnpacked(ctx, r, &e); err != nil {
			return err
		}
		s.reached = e.Offset
		if s.passes(&e) && !yield(e, nil) {
			return errStopped
		}
	}
	return nil
}
