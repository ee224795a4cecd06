package runtime

import (
	"time"

	"github.com/memrt/memrt/runtime/internal/timeline"
)

// AsOfOffset covers the events up to and including an offset.
func AsOfOffset(offset uint64) AsOf { return timeline.AsOfOffset(offset) }

// AsOfTime covers the events recorded at or before t.
func AsOfTime(t time.Time) AsOf { return timeline.AsOfTime(t) }

// ParseAsOf reads an offset or an RFC 3339 time. Empty text is the present.
func ParseAsOf(text string) (AsOf, error) { return timeline.ParseAsOf(text) }
