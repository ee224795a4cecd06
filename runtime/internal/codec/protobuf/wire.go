package protobuf

import (
	"fmt"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/memrt/memrt/runtime/internal/codec/logical"
)

// maxFields bounds a record's memory, since a field of two bytes takes hundreds once it is
// read. packedBytes of packed numbers take about as much as one field.
const maxFields, packedBytes = 500_000, 8

// wireCheck goes through a record before the library does. That would read a field of
// another type as its zero, and panics on a map's entry which repeats its key as one.
type wireCheck struct{ fields int }

func (c *wireCheck) message(m protoreflect.MessageDescriptor, data []byte, depth int) error {
	if err := logical.Limit(logical.MaxBytes).Check(data, depth); err != nil {
		return err
	}
	for len(data) > 0 {
		number, written, size := protowire.ConsumeField(data)
		if size < 0 {
			return protowire.ParseError(size)
		}
		if f := m.Fields().ByNumber(number); f != nil {
			_, _, tagSize := protowire.ConsumeTag(data)
			if err := c.field(f, written, data[tagSize:size], depth); err != nil {
				return err
			}
		}
		data = data[size:]
	}
	return nil
}

func (c *wireCheck) field(f protoreflect.FieldDescriptor, written protowire.Type, value []byte, depth int) error {
	declared := wireType(f.Kind())
	packed := f.IsList() && written == protowire.BytesType && declared != protowire.BytesType && declared != protowire.StartGroupType
	c.fields++
	if packed {
		c.fields += len(value) / packedBytes
	}
	switch {
	case c.fields > maxFields:
		return fmt.Errorf("it has more than %d fields", maxFields)
	case written != declared && !packed:
		return fmt.Errorf("the field %.80s was written with another type", f.Name())
	case f.Kind() == protoreflect.MessageKind:
		value, _ = protowire.ConsumeBytes(value)
	case f.Kind() == protoreflect.GroupKind:
		value, _ = protowire.ConsumeGroup(f.Number(), value)
	default:
		return nil
	}
	return c.message(f.Message(), value, depth+1)
}

func wireType(kind protoreflect.Kind) protowire.Type {
	switch kind {
	case protoreflect.Fixed32Kind, protoreflect.Sfixed32Kind, protoreflect.FloatKind:
		return protowire.Fixed32Type
	case protoreflect.Fixed64Kind, protoreflect.Sfixed64Kind, protoreflect.DoubleKind:
		return protowire.Fixed64Type
	case protoreflect.StringKind, protoreflect.BytesKind, protoreflect.MessageKind:
		return protowire.BytesType
	case protoreflect.GroupKind:
		return protowire.StartGroupType
	default:
		return protowire.VarintType
	}
}
