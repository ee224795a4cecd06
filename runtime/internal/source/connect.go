package source

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"errors"
	"strconv"

	"github.com/memrt/memrt/internal/bind"
	"github.com/memrt/memrt/runtime/internal/codec/logical"
)

// cutSchema splits what Kafka Connect's JSON converter wrote with its schema. Any other JSON is all payload.
func cutSchema(document []byte) (schema, payload []byte) {
	for name, value := range inOrder(document) {
		switch {
		case name == "payload":
			payload = value
		case name == "schema" && (isObject(value) || isUnset(value)):
			schema = value
		default:
			return nil, document
		}
	}
	if schema == nil || payload == nil {
		return nil, document
	}
	return schema, payload
}

// unwrapSchema returns the payload of a key or a value, with the decimals, dates
// and times that its schema names spelt as they are from Avro.
func unwrapSchema(part string, document []byte) ([]byte, *Refusal) {
	schema, payload := cutSchema(document)
	t := parseConnectType(schema, 0)
	if t == nil {
		return payload, nil
	}
	w := connectWriter{limit: logical.LimitFor(document)}
	if err := w.value(t, payload); err != nil {
		return nil, refuse("the %s does not fit the schema that comes with it", part).because(err)
	}
	return w.out, nil
}

// connectType is a schema that is, or holds, a decimal, a date or a time. Any other is nil.
type connectType struct {
	logical.Type
	scale []byte
	// fields are a struct's, and inner is the type of an array's items or a map's values.
	fields map[string]*connectType
	inner  *connectType
}

func parseConnectType(schema []byte, depth int) *connectType {
	// Looking for the names is much quicker than reading the schema.
	if depth > logical.MaxDepth || !bytes.Contains(schema, []byte(".time.")) && !bytes.Contains(schema, []byte(".data.")) {
		return nil
	}
	t := &connectType{fields: map[string]*connectType{}}
	for name, value := range inOrder(schema) {
		switch name {
		case "name":
			text, _ := scalar(value)
			t.Type = logical.Named(text)
		case "parameters":
			t.scale = bind.Member(value, "scale")
		case "items", "values":
			t.inner = parseConnectType(value, depth+1)
		case "fields":
			for field := range elements(value) {
				if inner := parseConnectType(field, depth+1); inner != nil {
					t.fields[bind.StringMember(field, "field")] = inner
				}
			}
		}
	}
	return t
}

type connectWriter struct {
	out   []byte
	limit logical.Limit
}

func (w *connectWriter) value(t *connectType, value []byte) error {
	if err := w.limit.Check(w.out, 0); err != nil {
		return err
	}
	switch {
	case t == nil || isUnset(value):
	case t.Form == logical.Decimal && value[0] == '"':
		return w.decimal(value, t.scale)
	case t.Form == logical.VariableDecimal:
		return w.decimal(bind.Member(value, "value"), bind.Member(value, "scale"))
	case value[0] == '{':
		return w.object(t, value)
	case value[0] == '[':
		return w.array(t, value)
	default:
		if count, err := strconv.ParseInt(string(value), 10, 64); err == nil {
			w.out = t.AppendCount(w.out, count)
			return nil
		}
	}
	w.out = append(w.out, value...)
	return nil
}

func (w *connectWriter) decimal(value, scale []byte) error {
	text, _ := scalar(value)
	places, _ := scalar(scale)
	unscaled, err := base64.StdEncoding.DecodeString(text)
	n, errScale := strconv.ParseInt(places, 10, 64)
	if err != nil || errScale != nil || len(unscaled) == 0 {
		return errors.New("a decimal is not base64, or has no scale")
	}
	w.out, err = logical.AppendDecimal(w.out, unscaled, n)
	return err
}

// object writes a struct, or a map whose keys are strings.
func (w *connectWriter) object(t *connectType, value []byte) error {
	w.out = append(w.out, '{')
	start := len(w.out)
	for name, member := range inOrder(value) {
		w.separate(start)
		w.out = append(quote(w.out, name), ':')
		if err := w.value(cmp.Or(t.fields[name], t.inner), member); err != nil {
			return err
		}
	}
	w.out = append(w.out, '}')
	return nil
}

func (w *connectWriter) array(t *connectType, value []byte) error {
	w.out = append(w.out, '[')
	start := len(w.out)
	for item := range elements(value) {
		w.separate(start)
		if err := w.value(t.inner, item); err != nil {
			return err
		}
	}
	w.out = append(w.out, ']')
	return nil
}

func (w *connectWriter) separate(start int) {
	if len(w.out) > start {
		w.out = append(w.out, ',')
	}
}
