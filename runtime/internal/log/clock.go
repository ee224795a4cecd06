package log

import "time"

// ClockSkew is how far apart two clocks may be that are both right.
const ClockSkew = time.Minute

// firstRealTime is later than what a clock reads that has never been set.
var firstRealTime = time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)

// A Clock returns an event's RecordedAt, given the one that it came with, which
// may be zero, and that of the event before it.
type Clock func(given, previous time.Time) time.Time

// ClockAt returns the rule for recording at a time, which an event takes unless
// it has its own.
//
// A time just before the previous event's is skew, and is raised to that. So is
// one from a clock that is not set. Any other stands, and the log's time steps
// back: otherwise one event dated in the future would date all that follow it.
func ClockAt(now time.Time) Clock {
	return func(given, previous time.Time) time.Time {
		if given.IsZero() {
			given = now
		}
		// UTC also drops the monotonic reading, which would hide a clock set back.
		given = given.UTC()
		if given.Before(previous) && !IsAhead(previous, given) {
			return previous
		}
		return given
	}
}

// IsAhead reports whether a recorded time cannot be right, since it is yet to come.
func IsAhead(recorded, now time.Time) bool {
	return recorded.Sub(now) > ClockSkew && !now.Before(firstRealTime)
}
