package timeline

import (
	"context"
	"encoding/json"
	"strconv"
	"time"

	"github.com/memrt/memrt/internal/days"
	"github.com/memrt/memrt/internal/instant"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/log"
)

// AsOf names a point in the log: what had been recorded by an offset, or by a
// time. Its zero value is the present.
type AsOf struct {
	offset   uint64
	byOffset bool
	time     time.Time
	byTime   bool
}

// AsOfOffset covers the events up to and including an offset.
func AsOfOffset(offset uint64) AsOf { return AsOf{offset: offset, byOffset: true} }

// AsOfTime covers the events recorded at or before t.
func AsOfTime(t time.Time) AsOf { return AsOf{time: t, byTime: true} }

// ParseAsOf reads an offset or an RFC 3339 time. Empty text is the present.
func ParseAsOf(text string) (AsOf, error) {
	if text == "" {
		return AsOf{}, nil
	}
	if offset, err := strconv.ParseUint(text, 10, 64); err == nil {
		return AsOfOffset(offset), nil
	}
	if t, err := instant.Parse(text); err == nil {
		return AsOfTime(t), nil
	}
	return AsOf{}, fault.Invalid("as of %.80q: give an offset such as 41, or a time such as 2024-05-08T13:56:00Z", text)
}

// IsZero reports whether a is the present.
func (a AsOf) IsZero() bool { return !a.byOffset && !a.byTime }

// String returns text that [ParseAsOf] reads back.
func (a AsOf) String() string {
	switch {
	case a.byOffset:
		return strconv.FormatUint(a.offset, 10)
	case a.byTime:
		return a.time.UTC().Format(time.RFC3339Nano)
	default:
		return ""
	}
}

// MarshalJSON writes an offset as a number, a time as a string, and the present as null.
func (a AsOf) MarshalJSON() ([]byte, error) {
	switch {
	case a.byOffset:
		return []byte(a.String()), nil
	case a.byTime:
		return json.Marshal(a.String())
	default:
		return []byte("null"), nil
	}
}

// UnmarshalJSON reads a number, a string or null.
func (a *AsOf) UnmarshalJSON(data []byte) (err error) {
	var text string
	if json.Unmarshal(data, &text) != nil {
		text = string(data)
	}
	*a, err = ParseAsOf(text)
	return err
}

// Offset returns how far into the log a question about a point reaches.
func (t Tenant) Offset(ctx context.Context, point AsOf) (uint64, error) {
	if point.byTime {
		return t.AsOf(ctx, point.time)
	}
	head, err := t.Log.Head(ctx, t.Name)
	if point.byOffset {
		return min(head, point.offset), err
	}
	return head, err
}

// Time returns when a question about a point, which reaches an offset, counts as asked.
func (t Tenant) Time(ctx context.Context, point AsOf, offset uint64) (time.Time, error) {
	if point.byTime {
		return point.time, nil
	}
	if point.byOffset && offset > 0 {
		for e, err := range t.Log.Read(ctx, t.Name, log.Filter{Through: offset, Reverse: true}) {
			return e.RecordedAt, err
		}
	}
	return t.Now, nil
}

// Zone reads a request's time_zone. An empty one is UTC.
func Zone(name string) (*time.Location, error) {
	zone, err := days.Zone(name)
	if err != nil {
		return nil, fault.Invalid("%v", err)
	}
	return zone, nil
}
