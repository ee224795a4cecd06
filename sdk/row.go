package sdk

import (
	"encoding"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/memrt/memrt/sdk/abi"
)

// encoder appends v, which is addressable, as a value that its type's codec reads back.
type encoder func(dst []byte, v reflect.Value) ([]byte, error)

// encoderFor builds the encoder of a type that [codecFor] accepts, case for case.
// It refuses a type that would not come back as it was put.
func encoderFor(t reflect.Type) (encoder, error) {
	switch pointer := reflect.PointerTo(t); {
	case t.Kind() == reflect.Pointer || isOptional(t):
		return nullableEncoder(t)
	case t == timeType:
		return encodeTime, nil
	case t == rawType:
		return func(dst []byte, v reflect.Value) ([]byte, error) { return appendJSON(dst, v.Bytes()), nil }, nil
	case pointer.Implements(unmarshalerType) && !pointer.Implements(marshalerType):
		return nil, fmt.Errorf("%s has UnmarshalJSON, so a row needs its MarshalJSON too", t)
	case t == numberType || t.Kind() == reflect.Interface || pointer.Implements(unmarshalerType):
		return encodeJSON, nil
	case pointer.Implements(textUnmarshalerType) && !pointer.Implements(textMarshalerType):
		return nil, fmt.Errorf("%s has UnmarshalText, so a row needs its MarshalText too", t)
	case pointer.Implements(textUnmarshalerType):
		return encodeText, nil
	case t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.Uint8:
		return func(dst []byte, v reflect.Value) ([]byte, error) {
			return abi.AppendBytes(append(dst, byte(abi.Bytes)), v.Bytes()), nil
		}, nil
	case t.Kind() == reflect.Slice || t.Kind() == reflect.Array:
		return listEncoder(t)
	case t.Kind() == reflect.Map:
		return mapEncoder(t)
	case t.Kind() == reflect.Struct:
		return objectEncoder(t)
	default:
		return scalarEncoder(t), nil
	}
}

func appendWord(dst []byte, kind abi.Kind, bits uint64) []byte {
	return binary.LittleEndian.AppendUint64(append(dst, byte(kind)), bits)
}

func appendCount(dst []byte, kind abi.Kind, count int) []byte {
	return binary.LittleEndian.AppendUint32(append(dst, byte(kind)), uint32(count))
}

func appendJSON(dst, text []byte) []byte {
	if len(text) == 0 || string(text) == "null" {
		return append(dst, byte(abi.Null))
	}
	return abi.AppendBytes(append(dst, byte(abi.JSON)), text)
}

func scalarEncoder(t reflect.Type) encoder {
	switch zero := reflect.Zero(t); {
	case zero.CanInt():
		return func(dst []byte, v reflect.Value) ([]byte, error) {
			return appendWord(dst, abi.Int, uint64(v.Int())), nil
		}
	case zero.CanUint():
		return func(dst []byte, v reflect.Value) ([]byte, error) {
			if v.Uint() > math.MaxInt64 {
				return appendWord(dst, abi.Uint, v.Uint()), nil
			}
			return appendWord(dst, abi.Int, v.Uint()), nil
		}
	case zero.CanFloat():
		return func(dst []byte, v reflect.Value) ([]byte, error) {
			if math.IsNaN(v.Float()) || math.IsInf(v.Float(), 0) {
				return nil, errors.New("a number must be finite")
			}
			return appendWord(dst, abi.Float, math.Float64bits(v.Float())), nil
		}
	case t.Kind() == reflect.Bool:
		return func(dst []byte, v reflect.Value) ([]byte, error) {
			if v.Bool() {
				return append(dst, byte(abi.True)), nil
			}
			return append(dst, byte(abi.False)), nil
		}
	default:
		return func(dst []byte, v reflect.Value) ([]byte, error) {
			return abi.AppendBytes(append(dst, byte(abi.String)), v.String()), nil
		}
	}
}

func encodeTime(dst []byte, v reflect.Value) ([]byte, error) {
	return abi.AppendTime(append(dst, byte(abi.Time)), *v.Addr().Interface().(*time.Time)), nil
}

func encodeJSON(dst []byte, v reflect.Value) ([]byte, error) {
	text, err := json.Marshal(v.Addr().Interface())
	return appendJSON(dst, text), err
}

func encodeText(dst []byte, v reflect.Value) ([]byte, error) {
	text, err := v.Addr().Interface().(encoding.TextMarshaler).MarshalText()
	return abi.AppendBytes(append(dst, byte(abi.String)), text), err
}

func nullableEncoder(t reflect.Type) (encoder, error) {
	inner, err := encoderFor(pointee(t))
	return func(dst []byte, v reflect.Value) ([]byte, error) {
		switch {
		case v.Kind() == reflect.Pointer && !v.IsNil():
			return inner(dst, v.Elem())
		case v.Kind() == reflect.Struct && v.Field(optionalPresent).Bool() && !v.Field(optionalNull).Bool():
			return inner(dst, v.Field(optionalValue))
		default:
			return append(dst, byte(abi.Null)), nil
		}
	}, err
}

func listEncoder(t reflect.Type) (encoder, error) {
	item, err := encoderFor(t.Elem())
	return func(dst []byte, v reflect.Value) (_ []byte, err error) {
		dst = appendCount(dst, abi.List, v.Len())
		for i := 0; i < v.Len() && err == nil; i++ {
			dst, err = item(dst, v.Index(i))
		}
		return dst, err
	}, err
}

// mapEncoder sorts a map's keys, so that equal rows have equal bytes.
func mapEncoder(t reflect.Type) (encoder, error) {
	item, err := encoderFor(t.Elem())
	return func(dst []byte, v reflect.Value) (_ []byte, err error) {
		keys, value := v.MapKeys(), reflect.New(t.Elem()).Elem()
		slices.SortFunc(keys, func(a, b reflect.Value) int { return strings.Compare(a.String(), b.String()) })
		dst = appendCount(dst, abi.Map, len(keys))
		for i := 0; i < len(keys) && err == nil; i++ {
			value.Set(v.MapIndex(keys[i]))
			dst, err = item(abi.AppendBytes(dst, keys[i].String()), value)
		}
		return dst, err
	}, err
}

func objectEncoder(t reflect.Type) (encoder, error) {
	if name := unexportedField(t); name != "" {
		return nil, fmt.Errorf("%s: a row would lose this unexported field: export it, or tag it json:\"-\"", name)
	}
	type property struct {
		field
		encode encoder
		absent func(reflect.Value) bool
	}
	var properties []property
	for _, f := range fieldsOf(t) {
		encode, err := encoderFor(f.typ)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", f.name, err)
		}
		properties = append(properties, property{f, encode, absence(&f)})
	}
	return func(dst []byte, v reflect.Value) (_ []byte, err error) {
		dst = appendCount(dst, abi.Object, len(properties))
		for i := range properties {
			p, value := &properties[i], v
			for _, step := range p.index {
				value = value.Field(step)
			}
			if p.absent != nil && p.absent(value) {
				dst = append(dst, byte(abi.Absent))
				continue
			}
			if dst, err = p.encode(dst, value); err != nil {
				return nil, fmt.Errorf("%s: %w", p.name, err)
			}
		}
		return dst, nil
	}, nil
}

// absence returns the test of whether a row leaves a field out, or nil if it never does.
func absence(f *field) func(reflect.Value) bool {
	switch {
	case isOptional(f.typ):
		return func(v reflect.Value) bool { return !v.Field(optionalPresent).Bool() }
	case f.omittable():
		return reflect.Value.IsZero
	default:
		return nil
	}
}

// unexportedField names a field that holds data and that JSON cannot see, if t has one.
func unexportedField(t reflect.Type) string {
	for i := range t.NumField() {
		switch f := t.Field(i); {
		case f.Tag.Get("json") == "-" || f.Name == "_":
		case f.Anonymous && f.Type.Kind() == reflect.Struct && strings.Split(f.Tag.Get("json"), ",")[0] == "":
			if name := unexportedField(f.Type); name != "" {
				return name
			}
		case !f.IsExported():
			return f.Name
		}
	}
	return ""
}
