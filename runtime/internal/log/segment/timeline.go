package segment

import (
	"context"
	"slices"
	"sort"
	"sync"
	"time"
)

// A timeline cuts a tenant's rows into stretches, within each of which the time
// of recording never falls. It is derived from the rows when it is used.
type timeline struct {
	mu     sync.Mutex
	starts []uint32
	rows   int
}

// stretches returns the number of each one's first row.
func (t *timeline) stretches(r *rows) []uint32 {
	t.mu.Lock()
	defer t.mu.Unlock()
	for t.rows < r.count() {
		for sec := r.sectionOf(t.rows); t.rows < sec.end(); t.rows++ {
			if t.rows == sec.first || sec.row(t.rows).isSetback() {
				t.starts = append(t.starts, uint32(t.rows))
			}
		}
	}
	return clip(t.starts, 0, r.count())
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
	isLater := func(number int) bool {
		e, loadErr := v.load(number)
		if loadErr != nil {
			err = loadErr
			return false
		}
		return e.RecordedAt.After(t)
	}
	end := v.rows.count()
	for _, start := range slices.Backward(v.lookups.timeline.stretches(&v.rows)) {
		if first := int(start); !isLater(first) {
			following := sort.Search(end-first-1, func(i int) bool { return isLater(first + 1 + i) })
			return v.rows.row(first + following).offset(), err
		}
		end = int(start)
	}
	return 0, nil
}
