package sdk

import (
	"encoding"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/memrt/memrt/sdk/abi"
)

// envelopeCodec declares a handler's type as the parts of an event. A struct's
// fields are the payload's, but for those that a tag sends to another part.
// Any other type takes the whole payload.
func envelopeCodec(t reflect.Type) (*codec, error) {
	if t.Kind() != reflect.Struct || reflect.PointerTo(t).Implements(unmarshalerType) {
		payload, err := codecFor(t, nil)
		if err != nil {
			return nil, err
		}
		return membersCodec([]member{{abi.PartPayload, nil, payload, true}}), nil
	}

	var payloadFields []field
	var parts []member
	for _, f := range fieldsOf(t) {
		part := f.part()
		if part == abi.PartPayload {
			payloadFields = append(payloadFields, f)
			continue
		}
		if part != abi.PartText && part != abi.PartMetadata && part != abi.PartStamp {
			return nil, fmt.Errorf("%s: the memrt tag is \"text\", \"metadata\" or \"stamp\", not %q", f.name, part)
		}
		if slices.ContainsFunc(parts, func(m member) bool { return m.name == part }) {
			return nil, fmt.Errorf("%s: only one field may be tagged memrt:%q", f.name, part)
		}
		f.name = part
		m, err := memberFor(f, []reflect.Type{t})
		if err != nil {
			return nil, err
		}
		parts = append(parts, m)
	}
	if len(payloadFields) > 0 {
		payload, err := objectCodec(payloadFields, []reflect.Type{t})
		if err != nil {
			return nil, err
		}
		parts = append(parts, member{abi.PartPayload, nil, payload, true})
	}
	slices.SortFunc(parts, func(a, b member) int { return strings.Compare(a.name, b.name) })
	return membersCodec(parts), nil
}

// hostFills reports whether an argument of type t comes from the host, and not from the caller.
func hostFills(t reflect.Type) bool { return t == allowType || t == asOfType }

// argumentsCodec declares a query's arguments, and finds the fields that the host fills.
func argumentsCodec(t reflect.Type) (c *codec, filled map[reflect.Type]*field, err error) {
	if t.Kind() != reflect.Struct {
		c, err = codecFor(t, nil)
		return c, nil, err
	}
	var given []field
	filled = map[reflect.Type]*field{}
	for _, f := range fieldsOf(t) {
		if hostFills(f.typ) && !f.behindPointer && filled[f.typ] == nil {
			filled[f.typ] = &f
		} else {
			given = append(given, f)
		}
	}
	c, err = objectCodec(given, []reflect.Type{t})
	return c, filled, err
}

var (
	marshalerType     = reflect.TypeFor[json.Marshaler]()
	textMarshalerType = reflect.TypeFor[encoding.TextMarshaler]()
)

// resultSchema describes what encoding/json writes for t. Where that cannot be
// told from the type, it allows anything.
func resultSchema(t reflect.Type, open []reflect.Type) *abi.Schema {
	if slices.Contains(open, t) {
		return &abi.Schema{}
	}
	open = append(open, t)
	switch {
	case t.Kind() == reflect.Pointer || isOptional(t):
		return nullable(resultSchema(pointee(t), open))
	case t == timeType:
		return timeSchema()
	case t == numberType:
		return typed("number")
	case t.Implements(textMarshalerType) && !t.Implements(marshalerType):
		return typed("string")
	case reflect.PointerTo(t).Implements(marshalerType) || reflect.PointerTo(t).Implements(textMarshalerType):
		return &abi.Schema{}
	case t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.Uint8:
		return nullable(bytesSchema())
	case t.Kind() == reflect.Slice || t.Kind() == reflect.Array:
		return nullable(&abi.Schema{Type: abi.Types{"array"}, Items: resultSchema(t.Elem(), open)})
	case t.Kind() == reflect.Map:
		return nullable(&abi.Schema{Type: abi.Types{"object"}, AdditionalProperties: resultSchema(t.Elem(), open)})
	case t.Kind() == reflect.Struct:
		return resultObject(t, open)
	}
	if schema := scalarSchema(t); schema != nil {
		return typed(schema.Type.Base())
	}
	return &abi.Schema{}
}

func resultObject(t reflect.Type, open []reflect.Type) *abi.Schema {
	schema := &abi.Schema{Type: abi.Types{"object"}, Properties: map[string]*abi.Schema{}}
	for _, f := range fieldsOf(t) {
		if f.ambiguous || f.tag.Get("json") == "-" {
			continue
		}
		property := resultSchema(f.typ, open)
		if slices.Contains(f.options, "string") {
			property = &abi.Schema{}
		}
		f.annotate(property)
		property.Fallback, property.Rare = "", "" // They speak of reading.
		schema.Properties[f.name] = property
		if !f.omittable() && !f.behindPointer {
			schema.Required = append(schema.Required, f.name)
		}
	}
	return schema
}
