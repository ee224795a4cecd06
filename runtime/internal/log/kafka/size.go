package kafka

import (
	"fmt"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/broker"
)

const (
	// messageBytes holds the largest batch of events with their envelopes, as one record batch.
	messageBytes = 2 * event.MaxBatchBytes
	// cappedMessageBytes is what hosted clusters commonly allow.
	cappedMessageBytes = 8 << 20
	// minMessageBytes holds the largest receipt, ruling and batch of tombstones.
	minMessageBytes = 4 << 20
	// recordBytes is at least what an event's record takes beside its value: its key, headers and lengths.
	recordBytes = 160
)

// MessageBytes returns the topic's limit on a batch with its envelopes.
func (l *Log) MessageBytes() int64 { return l.settings.Load().messageBytes }

// checkSize refuses a batch that the broker would, and names the first event that does not fit.
// It counts bytes before compression, so that the limit does not depend on what they say.
func (w *write) checkSize() error {
	limit, size := w.log.MessageBytes(), int64(broker.BatchHeaderBytes)
	for i, value := range w.values {
		size += int64(len(value) + recordBytes)
		if size <= limit {
			continue
		}
		reason := fmt.Sprintf("with its envelopes, the batch passes the limit of %d bytes at this event; split it", limit)
		if i == 0 {
			reason = fmt.Sprintf("with its envelope, the event has %d bytes, and the limit is %d; split its payload", size, limit)
		}
		return &event.Error{Kind: event.ErrTooLarge, Index: i, Reason: reason + ", or raise max.message.bytes of the log's topic"}
	}
	return nil
}
