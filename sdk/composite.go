package sdk

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/memrt/memrt/sdk/abi"
)

// nullable adds null to a schema's types. A schema with none has it already.
func nullable(schema *abi.Schema) *abi.Schema {
	if len(schema.Type) == 1 {
		schema.Type = append(schema.Type, "null")
	}
	return schema
}

// pointee returns what a pointer or an Optional holds.
func pointee(t reflect.Type) reflect.Type {
	if t.Kind() == reflect.Pointer {
		return t.Elem()
	}
	return t.Field(optionalValue).Type
}

func nullableCodec(t reflect.Type, open []reflect.Type) (*codec, error) {
	inner, err := codecFor(pointee(t), open)
	if err != nil {
		return nil, err
	}
	if t.Kind() == reflect.Pointer {
		return &codec{nullable(inner.schema), func(r *abi.Reader, kind abi.Kind, v reflect.Value) error {
			if kind == abi.Null {
				return nil
			}
			v.Set(reflect.New(t.Elem()))
			return inner.decode(r, kind, v.Elem())
		}}, nil
	}
	return &codec{nullable(inner.schema), func(r *abi.Reader, kind abi.Kind, v reflect.Value) error {
		v.Field(optionalPresent).SetBool(true)
		if kind == abi.Null {
			v.Field(optionalNull).SetBool(true)
			return nil
		}
		return inner.decode(r, kind, v.Field(optionalValue))
	}}, nil
}

func listCodec(t reflect.Type, open []reflect.Type) (*codec, error) {
	item, err := codecFor(t.Elem(), open)
	if err != nil {
		return nil, err
	}
	schema := &abi.Schema{Type: abi.Types{"array"}, Items: item.schema}
	if t.Kind() == reflect.Array {
		schema.MinItems, schema.MaxItems = new(t.Len()), new(t.Len())
	}
	return &codec{schema, func(r *abi.Reader, _ abi.Kind, v reflect.Value) error {
		count := int(r.Uint32())
		if t.Kind() == reflect.Slice {
			v.Set(reflect.MakeSlice(t, count, count))
		}
		for i := range count {
			if err := item.read(r, v.Index(i)); err != nil {
				return err
			}
		}
		return nil
	}}, nil
}

func mapCodec(t reflect.Type, open []reflect.Type) (*codec, error) {
	item, err := codecFor(t.Elem(), open)
	if err != nil {
		return nil, err
	}
	schema := &abi.Schema{Type: abi.Types{"object"}, AdditionalProperties: item.schema}
	return &codec{schema, func(r *abi.Reader, _ abi.Kind, v reflect.Value) error {
		count := int(r.Uint32())
		v.Set(reflect.MakeMapWithSize(t, count))
		key, value := reflect.New(t.Key()).Elem(), reflect.New(t.Elem()).Elem()
		for range count {
			key.SetString(string(r.Bytes()))
			value.SetZero()
			if err := item.read(r, value); err != nil {
				return err
			}
			v.SetMapIndex(key, value)
		}
		return nil
	}}, nil
}

// member is one property of an object, and the place in a struct that it fills.
// With no index, it fills the struct itself.
type member struct {
	name     string
	index    []int
	codec    *codec
	required bool
}

func objectCodec(fields []field, open []reflect.Type) (*codec, error) {
	members := make([]member, len(fields))
	for i, f := range fields {
		if f.part() != abi.PartPayload {
			return nil, fmt.Errorf("%s: the tag memrt:%q belongs on a field of the handler's own struct", f.name, f.part())
		}
		var err error
		if members[i], err = memberFor(f, open); err != nil {
			return nil, err
		}
	}
	return membersCodec(members), nil
}

func memberFor(f field, open []reflect.Type) (member, error) {
	switch {
	case f.ambiguous:
		return member{}, fmt.Errorf("%s: two fields have this name: rename one", f.name)
	case f.behindPointer:
		return member{}, fmt.Errorf("%s: embed its struct by value, not by pointer", f.name)
	case slices.Contains(f.options, "string"):
		return member{}, fmt.Errorf("%s: the json option \"string\" is not supported: read a string and parse it", f.name)
	case hostFills(f.typ):
		return member{}, fmt.Errorf("%s: an %s belongs in a query's arguments, once", f.name, f.typ)
	}
	c, err := codecFor(f.typ, open)
	if err != nil {
		return member{}, fmt.Errorf("%s: %w", f.name, err)
	}
	f.annotate(c.schema)
	return member{f.name, f.index, c, f.required()}, nil
}

// membersCodec reads an object whose members are sorted by name.
func membersCodec(members []member) *codec {
	schema := &abi.Schema{Type: abi.Types{"object"}, Properties: map[string]*abi.Schema{}}
	for _, m := range members {
		schema.Properties[m.name] = m.codec.schema
		if m.required {
			schema.Required = append(schema.Required, m.name)
		}
	}
	return &codec{schema, func(r *abi.Reader, _ abi.Kind, v reflect.Value) error {
		if int(r.Uint32()) != len(members) {
			return abi.ErrMalformed
		}
		for i := range members {
			m, kind, target := &members[i], r.Kind(), v
			if kind == abi.Absent {
				continue
			}
			for _, step := range m.index {
				target = target.Field(step)
			}
			if err := m.codec.decode(r, kind, target); err != nil {
				return fmt.Errorf("%s: %w", m.name, err)
			}
		}
		return r.Err()
	}}
}
