package source

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"strings"
	"unicode/utf8"

	"github.com/memrt/memrt/internal/instant"
	"github.com/memrt/memrt/runtime/event"
)

// attributePrefix begins the header of each attribute, in binary mode.
const attributePrefix = "ce_"

// sourceInID keeps "#" for the joint between a source and an id.
var sourceInID = strings.NewReplacer("%", "%25", "#", "%23")

func decodeBinary(in *scope) (e event.Event, refusal *Refusal) {
	attributes, contentType := object{}, in.contentType()
	for _, h := range in.Headers {
		if name, ok := strings.CutPrefix(h.Name, attributePrefix); ok && h.Value != nil {
			if !utf8.Valid(h.Value) || !utf8.ValidString(name) {
				return e, refuse("a header of the CloudEvent is not UTF-8")
			}
			attributes.put(name, string(h.Value))
		}
	}
	if contentType != "" {
		attributes.put("datacontenttype", contentType)
	}
	if e, refusal = fromAttributes(attributes, in); refusal == nil && in.ValueDecoded {
		e.Payload, in.document = asPayload(in.Value), in.Value
	} else if refusal == nil && len(in.Value) > 0 {
		e.Payload, in.document, refusal = fromBytes(in.Value, mediaType(contentType))
	}
	return e, refusal
}

func decodeStructured(in *scope) (e event.Event, refusal *Refusal) {
	attributes := members(in.document)
	for name, value := range attributes {
		if isUnset(value) {
			delete(attributes, name)
		}
	}
	data, encoded := attributes["data"], attributes["data_base64"]
	delete(attributes, "data")
	delete(attributes, "data_base64")
	media := mediaType(attributes.text("datacontenttype"))
	if e, refusal = fromAttributes(attributes, in); refusal != nil {
		return e, refusal
	}
	if refusal := refuseEncoding(media); refusal != nil {
		return e, refusal
	}
	var raw []byte
	switch {
	case data != nil && encoded != nil:
		refusal = refuse("the CloudEvent has both data and data_base64")
	case encoded != nil && (encoded[0] != '"' || json.Unmarshal(encoded, &raw) != nil):
		refusal = refuse("the CloudEvent's data_base64 is not base64")
	case encoded != nil:
		e.Payload, _, refusal = fromBytes(raw, media)
	case data != nil && data[0] == '"' && media == "text/plain":
		e.Payload = object{"text": data}.encode()
	case data != nil:
		e.Payload = asPayload(data)
	}
	return e, refusal
}

// fromAttributes makes the envelope. The attributes that have no place in it go
// to the metadata.
func fromAttributes(attributes object, in *scope) (e event.Event, refusal *Refusal) {
	for _, name := range []string{"specversion", "id", "source", "type"} {
		if attributes.text(name) == "" {
			return e, refuse("the CloudEvent's required attribute %s is absent, empty or not a string", name)
		}
	}
	if version := attributes.text("specversion"); version != "1.0" {
		return e, refuse("the CloudEvent's specversion is not 1.0").because(version)
	}
	if value := attributes["time"]; value != nil {
		var err error
		if e.Timestamp, err = instant.Parse(attributes.text("time")); err != nil {
			return e, refuse("the CloudEvent's time is not an RFC 3339 time").because(string(value))
		}
	}
	source, id := attributes.text("source"), attributes.text("id")
	key, _ := selector{root: "key"}.readKey(in)
	// An id is unique only together with its source.
	e.ID, e.Type = sourceInID.Replace(source)+"#"+id, attributes.text("type")
	e.EntityID = cmp.Or(attributes.text("subject"), key, source)

	metadata := object{"source": attributes["source"], "source_event_id": attributes["id"]}
	for _, name := range []string{"specversion", "id", "source", "type", "time"} {
		delete(attributes, name)
	}
	if len(attributes) > 0 {
		metadata["cloudevents"] = attributes.encode()
	}
	e.Metadata = metadata.encode()
	return e, nil
}

// fromBytes makes a payload of data in its own encoding. With no media type, it
// is JSON if it parses.
func fromBytes(data []byte, media string) (payload, document []byte, refusal *Refusal) {
	wrapped := object{}
	switch {
	case media == "" || declaresJSON(media) || framed(data):
		if document, refusal = parseValue(data); refusal == nil {
			return asPayload(document), document, nil
		} else if media != "" || framed(data) {
			return nil, nil, refusal
		}
	case media == "text/plain" && utf8.Valid(data):
		wrapped.put("text", string(data))
		return wrapped.encode(), nil, nil
	case (strings.HasPrefix(media, "text/") || strings.HasSuffix(media, "xml")) && utf8.Valid(data):
		wrapped.put("data", string(data))
		return wrapped.encode(), nil, nil
	}
	wrapped.put("data_base64", base64.StdEncoding.EncodeToString(data))
	return wrapped.encode(), nil, nil
}

// asPayload wraps data that is not an object, since a payload must be one.
func asPayload(data []byte) []byte {
	if isObject(data) {
		return data
	}
	return object{"data": data}.encode()
}
