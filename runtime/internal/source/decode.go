package source

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/memrt/memrt/internal/bind"
	"github.com/memrt/memrt/runtime/event"
)

const (
	setRegistry = "set registry=URL, to its schema registry"
	needsFrame  = "which memrt reads only in a schema registry's framing, with registry=URL"
)

// frameBytes is the length of Schema Registry's prefix: a zero, and a schema's id.
const frameBytes = 5

func framed(data []byte) bool { return len(data) >= frameBytes && data[0] == 0 }

// parseJSON returns compact JSON, out of its Schema Registry frame if it has one.
// A refusal's reason continues a sentence that begins "the value" or "the key".
func parseJSON(data []byte) ([]byte, *Refusal) {
	body := data
	if framed(data) {
		body = data[frameBytes:]
	}
	body = bytes.TrimPrefix(body, []byte("\ufeff"))
	compact, err := jsontext.AppendFormat(make([]byte, 0, len(body)), body, jsontext.PreserveRawStrings(true))
	switch {
	case err == nil:
		return compact, nil
	case framed(data) && !bytes.HasPrefix(body, []byte(`{"`)):
		// Only the registry knows which of the two it is.
		return nil, refuse("is in Schema Registry framing but is not JSON, so it is probably Avro or Protobuf: %s", setRegistry).
			because(fmt.Sprintf("its schema id is %d", binary.BigEndian.Uint32(data[1:])))
	case bytes.HasPrefix(data, []byte("Obj\x01")) || bytes.HasPrefix(data, []byte("\xc3\x01")):
		return nil, refuse("is Avro, %s", needsFrame)
	default:
		return nil, refuse("is not valid JSON").because(err)
	}
}

func parseValue(data []byte) ([]byte, *Refusal) {
	document, refusal := parseJSON(data)
	if refusal != nil {
		refusal.Reason = "the value " + refusal.Reason
	}
	return document, refusal
}

// mediaType strips a content type of its parameters and its case.
func mediaType(contentType string) string {
	name, _, _ := strings.Cut(contentType, ";")
	return strings.ToLower(strings.TrimSpace(name))
}

func declaresJSON(media string) bool {
	return strings.HasSuffix(media, "/json") || strings.HasSuffix(media, "+json")
}

// refuseEncoding names the encodings that need a schema to be read.
func refuseEncoding(media string) *Refusal {
	switch {
	case declaresJSON(media):
	case strings.Contains(media, "avro"):
		return refuse("the content type is Avro, %s", needsFrame)
	case strings.Contains(media, "protobuf") || strings.HasSuffix(media, "proto"):
		return refuse("the content type is Protobuf, %s", needsFrame)
	}
	return nil
}

// isBinaryCloudEvent reports whether a record has a CloudEvent's attributes as
// headers. A structured one may have them too, and its content type decides.
func (m *Mapping) isBinaryCloudEvent(r *Record) bool {
	return (m.format == formatAuto || m.format == formatCloudEvents) &&
		r.Header(attributePrefix+"specversion") != nil && !isStructuredCloudEvent(r)
}

func isStructuredCloudEvent(r *Record) bool {
	return strings.HasPrefix(mediaType(r.contentType()), "application/cloudevents")
}

// decode returns what a record says of itself, and sets the scope's document.
func (m *Mapping) decode(in *scope) (e event.Event, refusal *Refusal) {
	media := mediaType(in.contentType())
	if refusal := refuseEncoding(media); refusal != nil && !in.ValueDecoded {
		return e, refusal
	}
	if m.isBinaryCloudEvent(in.Record) {
		return decodeBinary(in)
	}
	if strings.HasPrefix(media, "application/cloudevents-batch") {
		return e, refuse("the value is a batch of CloudEvents, which their Kafka binding does not allow: send one event a record")
	}
	if in.ValueDecoded {
		in.document = in.Value
	} else if in.document, refusal = parseValue(in.Value); refusal != nil {
		return e, refusal
	}
	switch m.formatOf(in) {
	case formatCloudEvents:
		return decodeStructured(in)
	case formatEnvelope:
		return decodeEnvelope(in.document)
	case formatDebezium:
		return decodeChange(in)
	default:
		return event.Event{Payload: in.document}, nil
	}
}

// decodeEnvelope keeps what the envelope has no place for in the metadata. So it does with
// an offset and a recorded_at, which the log replaces, unless a stamp shows them to be a log's.
func decodeEnvelope(document []byte) (event.Event, *Refusal) {
	e, err := event.Parse(document)
	if err != nil {
		return e, Explain(err)
	}
	if e.Offset == 0 && e.RecordedAt.IsZero() || bind.Member(document, "stamp") != nil || !isUnset(e.Metadata) && !isObject(e.Metadata) {
		return e, nil
	}
	extra := bind.Member(e.Metadata, event.ExtraFields)
	for _, name := range []string{"offset", "recorded_at"} {
		if value := bind.Member(document, name); value != nil {
			extra = withMember(extra, name, value)
		}
	}
	e.Metadata = withMember(e.Metadata, event.ExtraFields, extra)
	return e, nil
}

func (m *Mapping) formatOf(in *scope) string {
	// Most records have none of these names anywhere, which is much quicker to see.
	escaped := bytes.IndexByte(in.document, '\\') >= 0
	has := func(name string) bool {
		return (escaped || bytes.Contains(in.document, []byte(name))) && bind.Member(in.document, name) != nil
	}
	switch {
	case m.format != formatAuto:
		return m.format
	case isStructuredCloudEvent(in.Record) || has("specversion"):
		return formatCloudEvents
	// Bare JSON may have these two names too, and would lose its other members.
	case has("event_type") && has("entity_id") && (has("payload") || m.templates["type"] == nil && onlyEnvelope(in.document)):
		return formatEnvelope
	default:
		return formatJSON
	}
}

// onlyEnvelope reports whether an object has no member that an envelope lacks.
func onlyEnvelope(document []byte) bool {
	for name := range members(document) {
		if !envelopeFields[name] {
			return false
		}
	}
	return true
}

var envelopeFields = map[string]bool{
	"id": true, "event_type": true, "entity_id": true, "tenant_id": true, "timestamp": true, "payload": true,
	"metadata": true, "expected_offset": true, "offset": true, "recorded_at": true, "stamp": true,
	"expected_version": true, "valid_from": true, "valid_to": true,
}
