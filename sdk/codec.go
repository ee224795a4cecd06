package sdk

import (
	"bytes"
	"encoding"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"time"

	"github.com/memrt/memrt/sdk/abi"
)

// codec ties a Go type to the schema that declares it and the code that fills
// it. Both come from one walk over the type, so they cannot disagree.
type codec struct {
	schema *abi.Schema
	// decode fills v, which is zero, from a value that is not absent. The host
	// has checked the value against the schema.
	decode func(r *abi.Reader, kind abi.Kind, v reflect.Value) error
}

func (c *codec) read(r *abi.Reader, v reflect.Value) error {
	kind := r.Kind()
	if kind == abi.Absent {
		return r.Err()
	}
	if err := c.decode(r, kind, v); err != nil {
		return err
	}
	return r.Err()
}

var (
	allowType           = reflect.TypeFor[Allow]()
	asOfType            = reflect.TypeFor[AsOf]()
	timeType            = reflect.TypeFor[time.Time]()
	rawType             = reflect.TypeFor[json.RawMessage]()
	numberType          = reflect.TypeFor[json.Number]()
	unmarshalerType     = reflect.TypeFor[json.Unmarshaler]()
	textUnmarshalerType = reflect.TypeFor[encoding.TextUnmarshaler]()
)

func typed(name string) *abi.Schema { return &abi.Schema{Type: abi.Types{name}} }

// codecFor builds the codec of t. open lists the types being built around it.
func codecFor(t reflect.Type, open []reflect.Type) (*codec, error) {
	if slices.Contains(open, t) {
		return nil, fmt.Errorf("%s contains itself: read the inner one as json.RawMessage", t)
	}
	open = append(open, t)
	switch {
	case t.Kind() == reflect.Pointer || isOptional(t):
		return nullableCodec(t, open)
	case t == timeType:
		return timeCodec(), nil
	case t == rawType:
		return rawCodec(), nil
	case t == numberType:
		return numberCodec(), nil
	case t.Kind() == reflect.Interface && t.NumMethod() == 0 || reflect.PointerTo(t).Implements(unmarshalerType):
		return jsonCodec(), nil
	case reflect.PointerTo(t).Implements(textUnmarshalerType):
		return textCodec(), nil
	case t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.Uint8:
		return bytesCodec(), nil
	case t.Kind() == reflect.Slice || t.Kind() == reflect.Array:
		return listCodec(t, open)
	case t.Kind() == reflect.Map && t.Key().Kind() == reflect.String:
		return mapCodec(t, open)
	case t.Kind() == reflect.Struct:
		return objectCodec(fieldsOf(t), open)
	default:
		return scalarCodec(t)
	}
}

func scalarCodec(t reflect.Type) (*codec, error) {
	c := &codec{schema: scalarSchema(t)}
	switch zero := reflect.Zero(t); {
	case c.schema == nil:
		return nil, fmt.Errorf("%s cannot be read from JSON", t)
	case zero.CanInt():
		c.decode = func(r *abi.Reader, _ abi.Kind, v reflect.Value) error { v.SetInt(int64(r.Uint64())); return nil }
	case zero.CanUint():
		c.decode = func(r *abi.Reader, _ abi.Kind, v reflect.Value) error { v.SetUint(r.Uint64()); return nil }
	case zero.CanFloat():
		c.decode = func(r *abi.Reader, _ abi.Kind, v reflect.Value) error { v.SetFloat(r.Float64()); return nil }
	case t.Kind() == reflect.Bool:
		c.decode = func(_ *abi.Reader, kind abi.Kind, v reflect.Value) error { v.SetBool(kind == abi.True); return nil }
	default:
		c.decode = func(r *abi.Reader, _ abi.Kind, v reflect.Value) error { v.SetString(string(r.Bytes())); return nil }
	}
	return c, nil
}

// scalarSchema declares a string, boolean or number with the range of its Go
// type, so that the host refuses what would overflow. It is nil for other types.
func scalarSchema(t reflect.Type) *abi.Schema {
	bounded := func(name, minimum, maximum string) *abi.Schema {
		return &abi.Schema{Type: abi.Types{name}, Minimum: json.Number(minimum), Maximum: json.Number(maximum)}
	}
	switch zero := reflect.Zero(t); {
	case zero.CanInt():
		top := int64(math.MaxInt64 >> (64 - t.Bits()))
		return bounded("integer", strconv.FormatInt(-top-1, 10), strconv.FormatInt(top, 10))
	case zero.CanUint():
		return bounded("integer", "0", strconv.FormatUint(math.MaxUint64>>(64-t.Bits()), 10))
	case t.Kind() == reflect.Float32:
		return bounded("number", "-3.4028235e38", "3.4028235e38")
	case t.Kind() == reflect.Float64:
		return typed("number")
	case t.Kind() == reflect.Bool:
		return typed("boolean")
	case t.Kind() == reflect.String:
		return typed("string")
	default:
		return nil
	}
}

func timeSchema() *abi.Schema { return &abi.Schema{Type: abi.Types{"string"}, Format: "date-time"} }

func timeCodec() *codec {
	return &codec{timeSchema(), func(r *abi.Reader, _ abi.Kind, v reflect.Value) error {
		*v.Addr().Interface().(*time.Time) = r.Time()
		return nil
	}}
}

func bytesSchema() *abi.Schema {
	return &abi.Schema{Type: abi.Types{"string"}, ContentEncoding: "base64"}
}

func bytesCodec() *codec {
	return &codec{bytesSchema(), func(r *abi.Reader, _ abi.Kind, v reflect.Value) error {
		v.SetBytes(bytes.Clone(r.Bytes()))
		return nil
	}}
}

func textCodec() *codec {
	return &codec{typed("string"), func(r *abi.Reader, _ abi.Kind, v reflect.Value) error {
		return v.Addr().Interface().(encoding.TextUnmarshaler).UnmarshalText(r.Bytes())
	}}
}

func rawJSON(r *abi.Reader, kind abi.Kind) []byte {
	if kind == abi.Null {
		return []byte("null")
	}
	return r.Bytes()
}

func rawCodec() *codec {
	return &codec{&abi.Schema{}, func(r *abi.Reader, kind abi.Kind, v reflect.Value) error {
		v.SetBytes(bytes.Clone(rawJSON(r, kind)))
		return nil
	}}
}

// numberCodec reads a number as raw JSON, which alone keeps its digits.
func numberCodec() *codec {
	return &codec{&abi.Schema{}, func(r *abi.Reader, kind abi.Kind, v reflect.Value) error {
		text := rawJSON(r, kind)
		if len(text) == 0 || text[0] != '-' && (text[0] < '0' || text[0] > '9') {
			return errors.New("it is not a number")
		}
		v.SetString(string(text))
		return nil
	}}
}

// jsonCodec leaves a value to encoding/json. In an any, numbers arrive as
// json.Number and so keep their digits.
func jsonCodec() *codec {
	return &codec{&abi.Schema{}, func(r *abi.Reader, kind abi.Kind, v reflect.Value) error {
		decoder := json.NewDecoder(bytes.NewReader(rawJSON(r, kind)))
		decoder.UseNumber()
		return decoder.Decode(v.Addr().Interface())
	}}
}
