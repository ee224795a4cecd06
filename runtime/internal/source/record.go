// Package source turns the records of a topic that others write into events,
// and folds the account of how far each topic has been admitted. It does no I/O.
//
// It may import the log, runtime/event, sdk/abi, the binder and package logical.
package source

import (
	"fmt"
	"strings"
	"time"
)

// Topic is one life of a topic. One that is deleted and created again has another ID.
type Topic struct {
	Name, ID string
}

// Record is one record of a topic. A nil Value is a tombstone.
type Record struct {
	Partition  int
	Offset     int64
	Time       time.Time
	Key, Value []byte
	Headers    []Header
	// KeyDecoded and ValueDecoded mean that a decoder has made compact JSON of the key or the value.
	KeyDecoded, ValueDecoded bool
	// KeyRefusal says why a decoder could not, and continues a sentence that begins "the key".
	KeyRefusal *Refusal
	// Message is the name of a decoded value's Protobuf message.
	Message string
}

// Header is a header of a record.
type Header struct {
	Name  string
	Value []byte
}

// Header returns the last header of a name, as Kafka's own client does.
func (r *Record) Header(name string) (value []byte) {
	for _, h := range r.Headers {
		if h.Name == name {
			value = h.Value
		}
	}
	return value
}

// contentType allows any case in the header's name, which bridges from HTTP keep.
func (r *Record) contentType() (value string) {
	for _, h := range r.Headers {
		if strings.EqualFold(h.Name, "content-type") {
			value = string(h.Value)
		}
	}
	return value
}

// Refusal says why a record is not an event.
type Refusal struct {
	// Reason is made of fixed words and the operator's mapping, so it may be stored.
	Reason string
	// Detail may quote the record. It is shown, and never stored or logged.
	Detail string
	// Type is what the event's would have been, if the mapping got that far. It is never stored.
	Type string
}

func refuse(format string, args ...any) *Refusal {
	return &Refusal{Reason: fmt.Sprintf(format, args...)}
}

func (r *Refusal) because(detail any) *Refusal {
	r.Detail = fmt.Sprintf("%.500v", detail)
	return r
}
