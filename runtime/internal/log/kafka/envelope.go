package kafka

import (
	"bytes"
	"encoding/json"
	"strconv"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/memrt/memrt/internal/bind"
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
	var stampJSON []byte
	for i := range events {
		e, start := &events[i], len(out)
		out = appendText(append(out, opening...), `,"id":`, e.ID)
		out = appendText(appendText(out, `,"event_type":`, e.Type), `,"entity_id":`, e.EntityID)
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

// An envelopeReader decodes what encodeBatch wrote, several times faster than a
// general decoder. It remembers the values that the events of a batch share.
type envelopeReader struct {
	rest                []byte
	failed              bool
	last                event.Event
	lastTime, lastStamp []byte
}

// read reports whether the value is an event. Its JSON points into the value.
func (d *envelopeReader) read(value []byte, e *event.Event) bool {
	d.rest, d.failed = value, false
	e.TenantID, e.ID = d.text(`{"tenant_id":`, d.last.TenantID), d.text(`,"id":`, "")
	e.Type, e.EntityID = d.text(`,"event_type":`, d.last.Type), d.text(`,"entity_id":`, d.last.EntityID)
	d.last.TenantID, d.last.Type, d.last.EntityID = e.TenantID, e.Type, e.EntityID
	if literal := d.literal(`,"recorded_at":`); d.lastTime == nil || !bytes.Equal(literal, d.lastTime) {
		d.check(d.last.RecordedAt.UnmarshalJSON(literal))
		d.lastTime = literal
	}
	e.RecordedAt = d.last.RecordedAt
	if d.has(`,"timestamp":`) {
		d.check(e.Timestamp.UnmarshalJSON(d.literal("")))
	}
	if d.has(`,"offset":`) {
		e.Offset = d.number()
	}
	if d.has(`,"expected_offset":`) {
		e.ExpectedOffset = new(d.number())
	}
	if d.has(`,"stamp":`) {
		if d.lastStamp == nil || !bytes.HasPrefix(d.rest, d.lastStamp) {
			d.lastStamp, d.last.Stamp = bind.Member(value, "stamp"), event.Stamp{}
			d.check(json.Unmarshal(d.lastStamp, &d.last.Stamp))
		}
		e.Stamp = d.last.Stamp
		d.take(len(d.lastStamp))
	}
	if d.has(`,"metadata":`) {
		e.Metadata = d.take(len(bind.Member(value, "metadata")))
	}
	if d.has(`,"payload":`) {
		e.Payload = d.take(len(d.rest) - 1)
	}
	return !d.failed && string(d.rest) == "}"
}

func (d *envelopeReader) check(err error) { d.failed = d.failed || err != nil }

func (d *envelopeReader) take(n int) (taken []byte) {
	if n < 0 || n > len(d.rest) {
		d.failed = true
		return nil
	}
	taken, d.rest = d.rest[:n:n], d.rest[n:]
	return taken
}

func (d *envelopeReader) has(name string) bool {
	found := len(d.rest) >= len(name) && string(d.rest[:len(name)]) == name
	if found {
		d.rest = d.rest[len(name):]
	}
	return found
}

// literal returns a member that is a string, in its quotes.
func (d *envelopeReader) literal(name string) []byte {
	if d.has(name) && bytes.HasPrefix(d.rest, []byte(`"`)) {
		for i := 1; i < len(d.rest); i++ {
			switch d.rest[i] {
			case '\\':
				i++
			case '"':
				return d.take(i + 1)
			}
		}
	}
	d.failed = true
	return []byte(`""`)
}

func (d *envelopeReader) text(name, likely string) string {
	literal := d.literal(name)
	text := literal[1 : len(literal)-1]
	if bytes.IndexByte(text, '\\') >= 0 {
		var err error
		text, err = jsontext.AppendUnquote(nil, literal)
		d.check(err)
	}
	if string(text) == likely {
		return likely
	}
	return string(text)
}

func (d *envelopeReader) number() uint64 {
	n, err := strconv.ParseUint(string(d.take(bytes.IndexAny(d.rest, ",}"))), 10, 64)
	d.check(err)
	return n
}
