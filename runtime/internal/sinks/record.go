package sinks

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strconv"

	"github.com/memrt/memrt/runtime/internal/broker"
	"github.com/memrt/memrt/runtime/internal/changes"
	"github.com/memrt/memrt/runtime/internal/tables"
)

// The headers of a sink's records.
const (
	offsetHeader = "memrt-offset"
	originHeader = "memrt-origin"
	errorHeader  = "memrt-error"
)

// origin is the header that says who wrote a record: 1.TABLE.LOG, where 1 is the version
// of the records' format and the others are hashes.
type origin []byte

func originOf(table changes.Table, logID string) origin {
	short := func(text string) string {
		sum := sha256.Sum256([]byte(text))
		return hex.EncodeToString(sum[:5])
	}
	return origin("1." + short(fmt.Sprintf("%q %q %q", table.Tenant, table.Plugin, table.Name)) + "." + short(logID))
}

// wrote reports whether a record is of this table, and whether it is also of this log.
func (o origin) wrote(r *broker.Record) (ofTable, ofLog bool) {
	header := r.Header(originHeader)
	return bytes.HasPrefix(header, o[:bytes.LastIndexByte(o, '.')+1]), bytes.Equal(header, o)
}

func (o origin) record(partition int, key, value []byte, offset uint64) record {
	return record{partition, broker.Record{Key: key, Value: value, Headers: []broker.Header{
		{Key: offsetHeader, Value: strconv.AppendUint(nil, offset, 10)}, {Key: originHeader, Value: o},
	}}}
}

// record is one with its place.
type record struct {
	partition int
	broker.Record
}

func offsetOf(r *broker.Record) uint64 {
	offset, _ := strconv.ParseUint(string(r.Header(offsetHeader)), 10, 64) // Zero is no event's.
	return offset
}

// recordOf returns the record of a change. A row that cannot be sent becomes a tombstone that says
// why, so that the key's last value does not pass for its present one. Even that may not fit.
func (s *session) recordOf(page *changes.Page, change tables.Change) (_ record, fits bool) {
	r := s.origin.record(s.topic.partitionOf(change.Key), change.Key, nil, change.Offset)
	var cause error
	if !change.Deleted {
		r.Value, cause = page.JSON(change)
	}
	if r.Value != nil && r.Size() > s.topic.recordBytes {
		cause = fmt.Errorf("the row of offset %d needs a max.message.bytes of %d on the topic", change.Offset, r.Size()+batchOverheadBytes)
	}
	if cause != nil {
		r.Value, r.Headers = nil, append(r.Headers, broker.Header{Key: errorHeader, Value: []byte(cause.Error())})
	}
	if cause != nil || len(s.skipped) > 0 {
		s.noteSkip(s.hasher.key(r.partition, r.Key), cause)
	}
	return r, r.Size() <= s.topic.recordBytes
}

// noteSkip notes why a key's row is left out, or that it no longer is.
func (s *session) noteSkip(key keyHash, cause error) {
	if _, was := s.skipped[key]; was {
		delete(s.skipped, key)
		s.skipCause = nil
	}
	if cause != nil && len(s.skipped) < maxSkipped {
		s.skipped[key] = cause
	}
}

// whySkipped returns the cause for one of the rows that are left out, or nil.
func (s *session) whySkipped() error {
	for _, cause := range s.skipped {
		if s.skipCause == nil {
			s.skipCause = cause
		}
		break
	}
	return s.skipCause
}
