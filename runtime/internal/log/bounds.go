package log

import (
	"cmp"
	"fmt"
	"time"

	"github.com/memrt/memrt/runtime/event"
)

var (
	firstTime = time.Time{}
	endOfTime = time.Date(10000, 1, 1, 0, 0, 0, 0, time.UTC)
)

// CheckBounds refuses a batch that a backend could not store or read back. The
// stored formats rest on these bounds, so a backend does not leave them to its
// caller.
func CheckBounds(tenant string, batch []event.Event) error {
	if len(tenant) > event.MaxNameBytes {
		return nameTooLong("tenant_id", tenant)
	}
	if len(batch) > event.MaxBatchEvents {
		return &event.Error{Kind: event.ErrTooLarge, Index: event.MaxBatchEvents, Reason: fmt.Sprintf(
			"the batch has %d events, and the limit is %d; split it", len(batch), event.MaxBatchEvents)}
	}
	batchBytes := 0
	for i := range batch {
		if refusal := checkEvent(&batch[i]); refusal != nil {
			refusal.Index = i
			return refusal
		}
		batchBytes += batch[i].Size()
		if batchBytes > event.MaxBatchBytes {
			return &event.Error{Kind: event.ErrTooLarge, Index: i, Reason: fmt.Sprintf(
				"the batch passes its limit of %d bytes at this event; split it", event.MaxBatchBytes)}
		}
	}
	return nil
}

func checkEvent(e *event.Event) *event.Error {
	switch {
	case e.ID == "":
		return &event.Error{Kind: event.ErrInvalid, Field: "id", Reason: "is empty; give the event an id"}
	case len(e.ID) > event.MaxNameBytes:
		return nameTooLong("id", e.ID)
	case len(e.Type) > event.MaxNameBytes:
		return nameTooLong("event_type", e.Type)
	case len(e.EntityID) > event.MaxNameBytes:
		return nameTooLong("entity_id", e.EntityID)
	case e.Size() > event.MaxBytes:
		return &event.Error{Kind: event.ErrTooLarge, Reason: fmt.Sprintf(
			"the event has %d bytes, and the limit is %d; split its payload", e.Size(), event.MaxBytes)}
	}
	return cmp.Or(checkTime("timestamp", e.Timestamp), checkTime("recorded_at", e.RecordedAt),
		checkTime("valid_from", e.ValidFrom), checkTime("valid_to", e.ValidTo))
}

func nameTooLong(field, name string) *event.Error {
	return &event.Error{Kind: event.ErrTooLarge, Field: field, Reason: fmt.Sprintf(
		"has %d bytes, and the limit is %d; shorten it", len(name), event.MaxNameBytes)}
}

func checkTime(field string, t time.Time) *event.Error {
	if t.IsZero() || !t.Before(firstTime) && t.Before(endOfTime) {
		return nil
	}
	return &event.Error{Kind: event.ErrInvalid, Field: field, Reason: fmt.Sprintf(
		"falls in the year %d in UTC; give a time in the years 0001 to 9999", t.UTC().Year())}
}
