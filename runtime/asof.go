package runtime

import (
	"encoding/json"
	"strconv"
	"time"

	"github.com/memrt/memrt/runtime/internal/timeline"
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
	if t, err := time.Parse(time.RFC3339, text); err == nil {
		return AsOfTime(t), nil
	}
	return AsOf{}, fail(ErrInvalid, "as of %.80q: give an offset such as 41, or a time such as 2024-05-08T13:56:00Z", text)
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

func (s *Store) timeline(tenant string) timeline.Tenant {
	return timeline.Tenant{Log: s.log, Name: tenant, Now: time.Now()}
}
