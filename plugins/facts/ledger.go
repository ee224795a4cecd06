package main

import (
	"time"

	"github.com/memrt/memrt/internal/packed"
	"github.com/memrt/memrt/internal/rules/claims"
)

type (
	fact  = claims.Fact
	entry = claims.Entry
)

// ledger keeps what answers say of each event. Which claims stand is for
// package claims to say, and its numbers index these columns.
type ledger struct {
	claims.Ledger
	entities packed.Column[entityRecord]
	facts    packed.Column[factRecord]
	entries  packed.Column[entryRecord]
	texts    packed.Names // values, reasons, stamps and the JSON of sources
}

type entityRecord struct{ first, last fact }

type factRecord struct {
	next   fact // of the same entity
	latest entry
	events uint32
}

type kind uint8

const (
	observed kind = iota
	corrected
	retracted
)

type entryRecord struct {
	offset                uint64
	timestamp, recordedAt instant
	confidence            float64
	earlier               entry // of the same fact
	// These are numbers in texts.
	value, reason            uint32
	standing, vouched, route uint32
	source                   sourceRecord
	kind                     kind
}

// sourceRecord holds numbers in texts.
type sourceRecord struct{ name, eventID, version, origin uint32 }

func stated(confidence float64) *float64 {
	if confidence == claims.Unstated {
		return nil
	}
	return &confidence
}

// instant is a time without the pointer that the collector would follow.
type instant struct {
	seconds int64
	nanos   int32
}

func instantOf(t time.Time) instant { return instant{t.Unix(), int32(t.Nanosecond())} }

func (i instant) time() time.Time { return time.Unix(i.seconds, int64(i.nanos)).UTC() }
