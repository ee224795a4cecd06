package kafka

import (
	"time"

	"github.com/memrt/memrt/runtime/internal/broker"
	"github.com/memrt/memrt/runtime/internal/log"
)

// ownClock marks an event's record whose time may lie before its predecessor's.
// It is a header of its own, since a reader that does not know it can go on.
var ownClock = broker.Header{Key: "memrt-clock", Value: []byte("own")}

// clockOf returns the rule that a record was written under. A replay must keep
// to it, since a verdict on a duplicate can rest on the time that it gave.
func clockOf(r *broker.Record) log.Clock {
	if r.Header(ownClock.Key) != nil {
		return log.ClockAt(time.Time{})
	}
	return neverBack
}

func neverBack(given, previous time.Time) time.Time {
	if given.Before(previous) {
		return previous
	}
	return given.UTC()
}
