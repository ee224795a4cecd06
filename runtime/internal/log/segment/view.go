package segment

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/meter"
)

// A view is one tenant at one moment. It is a [log.History].
type view struct {
	tenant  string
	rows    rows
	lookups *lookups
	keys    *identity
	// erasures may be nil if erasureHead is 0.
	erasures    *erasures
	erasureHead uint64
	// reader, unless nil, is the context whose meter counts the records that are loaded.
	reader context.Context
}

func (l *Log) view(tenant string) *view {
	v := &view{tenant: tenant, keys: &l.identity}
	l.mu.RLock()
	defer l.mu.RUnlock()
	if t := l.index.tenants[tenant]; t != nil {
		v.rows, v.lookups, v.erasures, v.erasureHead = t.rows, t.lookups, &t.erasures, t.erasureHead
	} else {
		v.lookups = &lookups{}
	}
	return v
}

// viewing calls use with a view, and again with a new one if an erasure has
// swapped a segment under it.
func viewing[T any](l *Log, tenant string, use func(*view) (T, error)) (T, error) {
	for {
		if result, err := use(l.view(tenant)); !errors.Is(err, errReplaced) {
			return result, err
		}
	}
}

// decode makes an event of a row and the bytes of its record.
func (v *view) decode(sec *section, r row, record []byte, e *event.Event) error {
	e.TenantID, e.Type = v.tenant, sec.types[r.typeNumber()]
	if size := sec.segment.decodeRecord(record, e); size == 0 {
		return sec.segment.damage(r.at(), "the record fails its checksum")
	} else if size != len(record) || e.Offset != r.offset() {
		return sec.segment.damage(r.at(), "the record is not the one that was stored there")
	}
	return nil
}

// load reads the event of one row.
func (v *view) load(number int) (*event.Event, error) {
	sec := v.rows.sectionOf(number)
	r := sec.row(number)
	if v.reader != nil {
		if err := meter.Add(v.reader, r.end()-r.at()); err != nil {
			return nil, err
		}
	}
	record := make([]byte, r.end()-r.at())
	if err := sec.segment.readAt(record, r.at()); err != nil {
		return nil, err
	}
	e := new(event.Event)
	if err := v.decode(sec, r, record, e); err != nil {
		return nil, err
	}
	if v.reader != nil {
		if err := meterUnpacked(v.reader, r, e); err != nil {
			return nil, err
		}
	}
	return e, nil
}

// meterUnpacked counts a payload that is larger than its record, and so has memory of its own.
func meterUnpacked(ctx context.Context, r row, e *event.Event) error {
	if size := int64(len(e.Payload)); size > r.end()-r.at() {
		return meter.Add(ctx, size)
	}
	return nil
}

// at returns the event at an offset, or nil.
func (v *view) at(offset uint64) (*event.Event, error) {
	if number, found := v.rows.find(offset); found {
		return v.load(number)
	}
	return nil, nil
}

// newest returns the last event that fits among rows that share a hash, or nil.
func (v *view) newest(numbers []uint32, fits func(*event.Event) bool) (*event.Event, error) {
	for _, number := range slices.Backward(clip(numbers, 0, v.rows.count())) {
		if e, err := v.load(int(number)); err != nil || fits(e) {
			return e, err
		}
	}
	return nil, nil
}

func (v *view) Find(id string) (*event.Event, error) {
	numbers := v.lookups.withID(&v.rows, v.keys.hash(id))
	return v.newest(numbers, func(e *event.Event) bool { return e.ID == id })
}

func (v *view) EntityHead(entityID string) (uint64, error) {
	numbers := v.lookups.withEntity(&v.rows, v.keys.hash(entityID))
	e, err := v.newest(numbers, func(e *event.Event) bool { return e.EntityID == entityID })
	if e == nil {
		return 0, err
	}
	return e.Offset, nil
}

func (v *view) Last() (uint64, time.Time) { return v.rows.head(), v.rows.last.recordedAt }
