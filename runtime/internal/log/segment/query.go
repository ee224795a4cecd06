package segment

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/log"
)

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
		v.reader = ctx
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
	e, err := viewing(l, tenant, func(v *view) (*event.Event, error) {
		if err := v.readable(); err != nil {
			return nil, err
		}
		v.reader = ctx
		return v.at(offset)
	})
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

// CountTypes implements [log.Log].
func (l *Log) CountTypes(ctx context.Context, tenant string, patterns ...string) (count uint64, err error) {
	if err := l.ready(ctx); err != nil {
		return 0, err
	}
	v := l.view(tenant)
	if all, none := v.rows.typesFit(patterns, 0, v.rows.count()); all {
		return uint64(v.rows.count()), nil
	} else if none {
		return 0, nil
	}
	for _, list := range v.lookups.withTypes(&v.rows, patterns) {
		count += uint64(len(clip(list, 0, v.rows.count())))
	}
	return count, nil
}

// TypesAfter implements [log.Log].
func (l *Log) TypesAfter(ctx context.Context, tenant string, after uint64) (types []string, _ error) {
	if err := l.ready(ctx); err != nil {
		return nil, err
	}
	v := l.view(tenant)
	for number := v.rows.countThrough(after); number < v.rows.count(); {
		sec := v.rows.sectionOf(number)
		if number == sec.first {
			types, number = append(types, sec.types...), sec.end()
			continue
		}
		for met := make([]bool, len(sec.types)); number < sec.end(); number++ {
			if t := sec.row(number).typeNumber(); !met[t] {
				met[t], types = true, append(types, sec.types[t])
			}
		}
	}
	slices.Sort(types)
	return slices.Compact(types), nil
}
