package event

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// Normalize checks the envelope and its limits, and puts the event in the form
// that is stored: compact JSON, an empty payload as {}, and no empty metadata.
// It does not check the payload against a schema. A refusal is an [*Error].
func (e *Event) Normalize() error {
	for _, name := range []struct {
		field, value string
		required     bool
	}{{"event_type", e.Type, true}, {"entity_id", e.EntityID, true}, {"id", e.ID, false}, {"tenant_id", e.TenantID, false}} {
		if name.required && name.value == "" {
			return invalid(name.field, "is missing")
		}
		if err := CheckName(name.field, name.value); err != nil {
			return err
		}
	}
	if strings.Contains(e.Type, "*") {
		return invalid("event_type", `cannot contain "*", which stands for any type`)
	}
	const outOfRange = "is outside the years 1 to 9999"
	switch {
	case !storable(e.Timestamp):
		return invalid("timestamp", outOfRange)
	case !storable(e.ValidFrom):
		return invalid("valid_from", outOfRange)
	case !storable(e.ValidTo):
		return invalid("valid_to", outOfRange)
	}
	var refusal *Error
	if e.Payload, refusal = compactObject("payload", e.Payload); refusal != nil {
		return refusal
	}
	if e.Metadata, refusal = compactObject("metadata", e.Metadata); refusal != nil {
		return refusal
	}
	if e.Payload == nil {
		e.Payload = json.RawMessage("{}")
	}
	if size := e.Size(); size > MaxBytes {
		return &Error{Kind: ErrTooLarge, Reason: fmt.Sprintf(
			"the event is %d bytes, past the limit of %d MiB: store the bulk elsewhere and refer to it", size, MaxBytes>>20)}
	}
	return nil
}

func storable(t time.Time) bool {
	if t.IsZero() {
		return true
	}
	year := t.UTC().Year()
	return year >= 1 && year <= 9999
}

// CheckName holds an id, a type, an entity id or a tenant to its limits. A
// refusal is an [*Error] for that field.
func CheckName(field, name string) error {
	if len(name) > MaxNameBytes {
		return &Error{Kind: ErrTooLarge, Field: field, Reason: fmt.Sprintf("is %d bytes, past the limit of %d", len(name), MaxNameBytes)}
	}
	if !utf8.ValidString(name) {
		return invalid(field, "is not valid UTF-8")
	}
	return nil
}

// compactObject returns a JSON object in compact form, or nil if it is empty.
func compactObject(field string, data []byte) (_ json.RawMessage, refusal *Error) {
	if len(data) > 0 && !plainlyCompact(data) {
		data, refusal = formatValue(field, data)
	}
	switch {
	case len(data) == 0 || string(data) == "null" || string(data) == "{}":
		return nil, refusal
	case data[0] != '{':
		return nil, invalid(field, "must be a JSON object")
	}
	return data, nil
}

// formatValue returns a compact copy of a JSON value.
func formatValue(field string, data []byte) ([]byte, *Error) {
	compact, err := jsontext.AppendFormat(make([]byte, 0, len(data)), data, jsontext.PreserveRawStrings(true))
	switch {
	case err != nil:
		return nil, syntaxError(field, err)
	case deeperThan(compact, MaxDepth):
		return nil, tooDeep(field)
	}
	return compact, nil
}

func deeperThan(data []byte, limit int) bool {
	if bytes.Count(data, []byte("{"))+bytes.Count(data, []byte("[")) <= limit {
		return false
	}
	decoder := jsontext.NewDecoder(bytes.NewBuffer(data))
	for decoder.StackDepth() <= limit {
		if _, err := decoder.ReadToken(); err != nil {
			return false
		}
	}
	return true
}

func tooDeep(field string) *Error {
	return &Error{Kind: ErrTooLarge, Field: field, Reason: fmt.Sprintf("is nested deeper than the limit of %d levels", MaxDepth)}
}
