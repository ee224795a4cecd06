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

// An envelopeReader decodes what encodeBatch wrote, several times faster than a
// general decoder. It remembers the members that the events of a batch may share.
type envelopeReader struct {
	rest   []byte
	failed bool

	tenant, eventType, entity remembered[string]
	recordedAt                remembered[time.Time]
	stamp                     remembered[event.Stamp]
}

// remembered is a string or an object, so JSON that begins with it has that value.
type remembered[T any] struct {
	json  []byte
	value T
}

func (m *remembered[T]) read(d *envelopeReader, name string, decode func([]byte) (T, error)) T {
	switch {
	case !d.has(name):
		d.failed = true
	case len(m.json) > 0 && bytes.HasPrefix(d.rest, m.json):
		d.take(len(m.json))
	default:
		var err error
		m.json = d.value()
		m.value, err = decode(m.json)
		d.check(err)
	}
	return m.value
}

// read reports whether the value is an event. Its JSON points into the value.
func (d *envelopeReader) read(value []byte, e *event.Event) bool {
	var err error
	d.rest, d.failed = value, false
	e.TenantID = d.tenant.read(d, `{"tenant_id":`, decodeText)
	if !d.has(`,"id":`) {
		return false
	}
	e.ID, err = decodeText(d.value())
	d.check(err)
	e.Type, e.EntityID = d.eventType.read(d, `,"event_type":`, decodeText), d.entity.read(d, `,"entity_id":`, decodeText)
	e.RecordedAt = d.recordedAt.read(d, `,"recorded_at":`, decodeTime)
	e.Timestamp = d.optionalTime(`,"timestamp":`)
	if d.has(`,"offset":`) {
		e.Offset = d.number()
	}
	if d.has(`,"expected_offset":`) {
		e.ExpectedOffset = new(d.number())
	}
	if d.has(`,"expected_version":`) {
		e.ExpectedVersion = new(d.number())
	}
	e.ValidFrom, e.ValidTo = d.optionalTime(`,"valid_from":`), d.optionalTime(`,"valid_to":`)
	if d.has(`,"stamp":`) {
		e.Stamp = d.stamp.read(d, "", decodeStamp)
	}
	if d.has(`,"metadata":`) {
		e.Metadata = d.value()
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

func (d *envelopeReader) value() []byte { return d.take(bind.ValueBytes(d.rest)) }

func (d *envelopeReader) number() uint64 {
	n, err := strconv.ParseUint(string(d.value()), 10, 64)
	d.check(err)
	return n
}

func (d *envelopeReader) optionalTime(name string) time.Time {
	if !d.has(name) {
		return time.Time{}
	}
	t, err := decodeTime(d.value())
	d.check(err)
	return t
}

func decodeText(literal []byte) (string, error) {
	if n := len(literal); n >= 2 && literal[0] == '"' && bytes.IndexByte(literal, '\\') < 0 {
		return string(literal[1 : n-1]), nil
	}
	text, err := jsontext.AppendUnquote(nil, literal)
	return string(text), err
}

func decodeTime(literal []byte) (t time.Time, err error) {
	err = t.UnmarshalJSON(literal)
	return t, err
}

func decodeStamp(object []byte) (stamp event.Stamp, err error) {
	err = json.Unmarshal(object, &stamp)
	return stamp, err
}
