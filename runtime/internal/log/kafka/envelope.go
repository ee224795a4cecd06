package kafka

import (
	"strconv"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/memrt/memrt/runtime/event"
)

// envelopeBytes is about what an envelope adds to an event's size and tenant.
const envelopeBytes = 192

// encodeBatch returns each event as JSON. Members have a fixed order with the
// payload last, so that decoding need not scan it, and its bytes are kept as they are.
func encodeBatch(tenant string, events []event.Event, now time.Time) [][]byte {
	size := 0
	for i := range events {
		size += events[i].Size() + len(tenant) + envelopeBytes
	}
	values, out := make([][]byte, len(events)), make([]byte, 0, size)
	opening, stamped := appendText([]byte("{"), `"tenant_id":`, tenant), appendTime(nil, `,"recorded_at":`, now)
	var stamp event.Stamp
	var stampJSON, names []byte
	for i := range events {
		e, start := &events[i], len(out)
		out = appendText(append(out, opening...), `,"id":`, e.ID)
		if i == 0 || e.Type != events[i-1].Type || e.EntityID != events[i-1].EntityID {
			names = appendText(appendText(names[:0], `,"event_type":`, e.Type), `,"entity_id":`, e.EntityID)
		}
		out = append(out, names...)
		if e.RecordedAt.IsZero() {
			out = append(out, stamped...)
		}
		out = appendTime(appendTime(out, `,"recorded_at":`, e.RecordedAt), `,"timestamp":`, e.Timestamp)
		if e.Offset != 0 {
			out = strconv.AppendUint(append(out, `,"offset":`...), e.Offset, 10)
		}
		if e.ExpectedOffset != nil {
			out = strconv.AppendUint(append(out, `,"expected_offset":`...), *e.ExpectedOffset, 10)
		}
		if e.ExpectedVersion != nil {
			out = strconv.AppendUint(append(out, `,"expected_version":`...), *e.ExpectedVersion, 10)
		}
		out = appendTime(appendTime(out, `,"valid_from":`, e.ValidFrom), `,"valid_to":`, e.ValidTo)
		if e.Stamp != (event.Stamp{}) {
			if e.Stamp != stamp {
				stamp, stampJSON = e.Stamp, marshal(e.Stamp)
			}
			out = appendRaw(out, `,"stamp":`, stampJSON)
		}
		out = append(appendRaw(appendRaw(out, `,"metadata":`, e.Metadata), `,"payload":`, e.Payload), '}')
		values[i] = out[start:]
	}
	return values
}

// formatOf returns the lowest format that can hold a batch, so that daemons of an
// older release go on reading for as long as they can judge what is written.
func formatOf(events []event.Event) string {
	for i := range events {
		if e := &events[i]; e.ExpectedVersion != nil || !e.ValidFrom.IsZero() || !e.ValidTo.IsZero() {
			return versionedFormat
		}
	}
	return plainFormat
}

func appendText(out []byte, name, text string) []byte {
	out, _ = jsontext.AppendQuote(append(out, name...), text) // Admission has checked that names are UTF-8.
	return out
}

func appendTime(out []byte, name string, t time.Time) []byte {
	if t.IsZero() {
		return out
	}
	return append(t.UTC().AppendFormat(append(append(out, name...), '"'), time.RFC3339Nano), '"')
}

func appendRaw(out []byte, name string, value []byte) []byte {
	if len(value) == 0 {
		return out
	}
	return append(append(out, name...), value...)
}
