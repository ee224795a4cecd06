package kafka

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"strconv"
	"time"

	"github.com/memrt/memrt/runtime/internal/broker"
	"github.com/memrt/memrt/runtime/internal/log"
)

const (
	headerKey   = "memrt"
	plainFormat = "1"
	// versionedFormat adds expected_version, valid_from and valid_to to an event.
	versionedFormat = "2"
	// tagBytes of the log's id are in each record, so that none counts in another log.
	tagBytes     = 8
	batchIDBytes = 20
)

// The kinds of record. All but the first are bookkeeping, and no part of any tenant.
const (
	kindEvent     = "event"
	kindOrigin    = "origin"
	kindDiscard   = "discard"
	kindRuling    = "ruling"
	kindTombstone = "tombstone"
	kindSwept     = "swept"
	kindGone      = "gone"
	kindTick      = "tick"
)

// A label is a record's header: FORMAT KIND LOG BATCH INDEX SIZE, and perhaps BASIS.
type label struct {
	kind, tag, batch   []byte
	index, size, basis int64
}

// readLabel returns a label with no kind for a record that memrt did not write.
func readLabel(r *broker.Record) (label, error) {
	var fields [6][]byte
	rest := r.Header(headerKey)
	for i := range fields {
		fields[i], rest, _ = bytes.Cut(rest, []byte(" "))
	}
	if string(fields[0]) != plainFormat && string(fields[0]) != versionedFormat {
		if _, err := strconv.Atoi(string(fields[0])); err == nil {
			return label{}, broken("the record at offset %d has format %s, which this memrt does not know: upgrade memrt", r.Offset, fields[0])
		}
		return label{}, nil
	}
	index, errIndex := strconv.ParseInt(string(fields[4]), 10, 32)
	size, errSize := strconv.ParseInt(string(fields[5]), 10, 32)
	if errIndex != nil || errSize != nil || index < 0 || index >= size {
		return label{}, nil //nolint:nilerr // It is somebody else's header.
	}
	basis, err := strconv.ParseInt(string(rest), 10, 64)
	if err != nil || basis < 0 {
		basis = noBasis
	}
	return label{fields[1], fields[2], fields[3], index, size, basis}, nil
}

func newBatchID() string { return rand.Text()[:batchIDBytes] }

// records makes a batch of values. Its id must be new even in a retry: compaction
// keeps only the last record of a key, and the first copy is the one that counts.
func (o origin) records(format, kind, batchID string, basis int64, values ...[]byte) []broker.Record {
	prefix := fmt.Sprintf("%s %s %s %s ", format, kind, o.tag(), batchID)
	size := " " + strconv.Itoa(len(values))
	if basis != noBasis {
		size += " " + strconv.FormatInt(basis, 10)
	}
	records, headers := make([]broker.Record, len(values)), make([]broker.Header, 0, 2*len(values))
	text := make([]byte, 0, len(values)*(len(prefix)+batchIDBytes+3*len(size)))
	for i, value := range values {
		keyAt := len(text)
		text = strconv.AppendInt(append(append(text, batchID...), '-'), int64(i), 10)
		labelAt := len(text)
		text = append(strconv.AppendInt(append(text, prefix...), int64(i), 10), size...)
		headersAt := len(headers)
		headers = append(headers, broker.Header{Key: headerKey, Value: text[labelAt:]})
		if kind == kindEvent {
			headers = append(headers, ownClock)
		}
		records[i] = broker.Record{Key: text[keyAt:labelAt], Value: value, Headers: headers[headersAt:]}
	}
	return records
}

// bookkeeping returns a batch of one record.
func (o origin) bookkeeping(kind string, value any) []broker.Record {
	return o.records(plainFormat, kind, newBatchID(), noBasis, marshal(value))
}

// marshal encodes this package's own structs, none of which can fail.
func marshal(value any) []byte {
	data, _ := json.Marshal(value)
	return data
}

func unmarshal(r *broker.Record, value any) error {
	if err := json.Unmarshal(r.Value, value); err != nil {
		return broken("the record at offset %d is malformed: %v", r.Offset, err)
	}
	return nil
}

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
