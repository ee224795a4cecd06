package protobuf

import (
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/memrt/memrt/runtime/internal/codec/logical"
)

// Message is a type of record.
type Message struct {
	descriptor protoreflect.MessageDescriptor
}

// Name returns the message's full name.
func (m Message) Name() string { return string(m.descriptor.FullName()) }

// AppendJSON writes a record as compact JSON. Unlike Protobuf's own JSON, it keeps the
// fields' names, has 64-bit integers as numbers, and has the fields that are zero.
// An error quotes none of the data.
func (m Message) AppendJSON(out, data []byte) ([]byte, error) {
	if err := new(wireCheck).message(m.descriptor, data, 0); err != nil {
		return out, err
	}
	record := dynamicpb.NewMessage(m.descriptor)
	if err := (proto.UnmarshalOptions{RecursionLimit: logical.MaxDepth}).Unmarshal(data, record); err != nil {
		return out, errors.New(strings.TrimSpace(strings.TrimPrefix(err.Error(), "proto:")))
	}
	w := writer{out: out, limit: logical.LimitFor(data)}
	err := w.message(record)
	return w.out, err
}

type writer struct {
	out   []byte
	limit logical.Limit
}

func (w *writer) message(m protoreflect.Message) error {
	if known, ok := knownAs(m.Descriptor()); ok {
		return known.write(w, m)
	}
	w.out = append(w.out, '{')
	start, fields := len(w.out), m.Descriptor().Fields()
	for i := range fields.Len() {
		f := fields.Get(i)
		if f.HasPresence() && !m.Has(f) {
			continue
		}
		w.separate(start)
		w.out = append(append(append(w.out, '"'), f.Name()...), `":`...)
		if err := w.field(f, m.Get(f)); err != nil {
			return err
		}
	}
	w.out = append(w.out, '}')
	return nil
}

// separate writes a comma, unless nothing has been written since start.
func (w *writer) separate(start int) {
	if len(w.out) > start {
		w.out = append(w.out, ',')
	}
}

func (w *writer) field(f protoreflect.FieldDescriptor, v protoreflect.Value) error {
	switch {
	case f.IsMap():
		return w.entries(f, v.Map())
	case f.IsList():
		w.out = append(w.out, '[')
		start := len(w.out)
		for i := range v.List().Len() {
			w.separate(start)
			if err := w.value(f, v.List().Get(i)); err != nil {
				return err
			}
		}
		w.out = append(w.out, ']')
		return nil
	default:
		return w.value(f, v)
	}
}

// entries writes a map by key, so that a record always gives the same bytes.
func (w *writer) entries(f protoreflect.FieldDescriptor, entries protoreflect.Map) (err error) {
	byKey := make(map[string]protoreflect.Value, entries.Len())
	for key, value := range entries.Range {
		byKey[key.String()] = value
	}
	w.out = append(w.out, '{')
	start := len(w.out)
	for _, key := range slices.Sorted(maps.Keys(byKey)) {
		w.separate(start)
		if w.out, err = logical.AppendString(w.out, key); err != nil {
			return err
		}
		w.out = append(w.out, ':')
		if err := w.value(f.MapValue(), byKey[key]); err != nil {
			return err
		}
	}
	w.out = append(w.out, '}')
	return nil
}

func (w *writer) value(f protoreflect.FieldDescriptor, v protoreflect.Value) (err error) {
	if err := w.limit.Check(w.out, 0); err != nil {
		return err
	}
	switch f.Kind() {
	case protoreflect.MessageKind, protoreflect.GroupKind:
		return w.message(v.Message())
	case protoreflect.StringKind:
		w.out, err = logical.AppendString(w.out, v.String())
	case protoreflect.BytesKind:
		w.out = logical.AppendBytes(w.out, v.Bytes())
	case protoreflect.BoolKind:
		w.out = strconv.AppendBool(w.out, v.Bool())
	case protoreflect.FloatKind:
		w.out = logical.AppendFloat(w.out, v.Float(), 32)
	case protoreflect.DoubleKind:
		w.out = logical.AppendFloat(w.out, v.Float(), 64)
	case protoreflect.EnumKind:
		w.enum(f.Enum(), v.Enum())
	case protoreflect.Uint32Kind, protoreflect.Fixed32Kind, protoreflect.Uint64Kind, protoreflect.Fixed64Kind:
		w.out = strconv.AppendUint(w.out, v.Uint(), 10)
	default:
		w.out = strconv.AppendInt(w.out, v.Int(), 10)
	}
	return err
}

// enum writes a value's name, or its number if the schema has no name for it.
func (w *writer) enum(enum protoreflect.EnumDescriptor, number protoreflect.EnumNumber) {
	switch named := enum.Values().ByNumber(number); {
	case enum.FullName() == nullValue:
		w.out = append(w.out, "null"...)
	case named != nil:
		w.out = append(append(append(w.out, '"'), named.Name()...), '"')
	default:
		w.out = strconv.AppendInt(w.out, int64(number), 10)
	}
}
