package broker

import (
	"slices"
	"time"
)

// Record is a Kafka record. The slices of a fetched one point into the whole response.
type Record struct {
	Offset  int64     // ignored by Produce
	Time    time.Time // now, if it is zero
	Key     []byte
	Value   []byte // nil in a tombstone
	Headers []Header
	Aborted bool // only from FetchAborted
}

// Header is one header of a record.
type Header struct {
	Key   string
	Value []byte
}

// Header returns the value of the last header with that key, or nil.
func (r *Record) Header(key string) []byte {
	for _, h := range slices.Backward(r.Headers) {
		if h.Key == key {
			return h.Value
		}
	}
	return nil
}

// Size returns at least the bytes that the record takes in a batch, before compression.
func (r *Record) Size() int {
	size := 36 + len(r.Key) + len(r.Value)
	for _, h := range r.Headers {
		size += 10 + len(h.Key) + len(h.Value)
	}
	return size
}
