package wire

import (
	"bytes"
	"encoding/json"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/fault"
)

// single is the request to append one event.
type single struct {
	Tenant string
	Event  event.Event
}

// Batch is the request to append several.
type Batch struct {
	Tenant string    `json:"-"`
	Events EventList `json:"events"`
}

// These point into the requests that carry events, so that those are read
// strictly. Their names are those of the OpenAPI document's schemas.
type (
	tried struct {
		Events  *EventList `json:"events"`
		Earlier *int       `json:"earlier,omitempty" doc:"How many of the first events are only there for corrections to name."`
	}
	exported struct {
		After  *string    `json:"after,omitempty" doc:"The id of the exported event before these."`
		Events *EventList `json:"events"`
		DryRun *bool      `json:"dry_run,omitempty"`
	}
	change struct {
		Schemas *map[string]json.RawMessage `json:"schemas,omitempty"`
		Events  *EventList                  `json:"events,omitempty" nullable:"true"`
	}
)

// Appended returns the events of an append, which may name its tenant themselves.
// Any other request has none.
func (l Layout) Appended() []event.Event {
	if l.Body == nil {
		return nil
	}
	switch body := l.Body.Value.(type) {
	case *event.Event:
		return []event.Event{*body}
	case *Batch:
		return body.Events
	}
	return nil
}

// EventList is a list of events that are each read by event.Parse.
type EventList []event.Event

// UnmarshalJSON stops at the first event that is refused, and only counts those
// past the limit.
func (list *EventList) UnmarshalJSON(data []byte) error {
	if *list != nil {
		return fault.Invalid("events is given twice")
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	if token, _ := decoder.Token(); token == nil {
		return nil
	} else if token != json.Delim('[') {
		return fault.Invalid("events must be a list")
	}
	*list = EventList{}
	var raw json.RawMessage
	count := 0
	for ; decoder.More(); count++ {
		if err := decoder.Decode(&raw); err != nil {
			return err
		}
		if count < event.MaxBatchEvents {
			e, err := event.Parse(raw)
			if err != nil {
				return fault.AtIndex(err, count)
			}
			*list = append(*list, e)
		}
	}
	if count > event.MaxBatchEvents {
		return fault.TooLarge("the batch has %d events, past the limit of %d: split it", count, event.MaxBatchEvents)
	}
	return nil
}
