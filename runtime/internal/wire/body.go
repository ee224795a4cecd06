package wire

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"
	"strings"
	"unicode/utf8"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/plugins"
)

// Body is the part of a request that travels in the body.
type Body struct {
	// Value points to bytes that are taken as they are, to a json.RawMessage, to
	// an event, or to a struct whose members are the only ones allowed.
	Value any
	// Optional means that the body may be empty.
	Optional bool
	Limit    Limit
	// Name, unless empty, is what the store calls the request when it refuses its text.
	Name string
	// Lossy means that the store mends text that is not UTF-8, so JSON may too.
	Lossy bool
	// Dates means that since, until and as_of may be dates in its time_zone.
	Dates bool
	// Time, unless zero, names the members that are times.
	Time TimeMember
}

// Limit bounds a body.
type Limit struct {
	Bytes int64
	// Basis tells of the limit on the content that it follows from.
	Basis string
}

// JSON is larger than what it holds, so a body may be twice its content's limit.
// The store then holds the content to the exact one.
var (
	eventLimit = Limit{2 * event.MaxBytes, fmt.Sprintf("an event may be %d MiB", event.MaxBytes>>20)}
	batchLimit = Limit{2 * event.MaxBatchBytes, fmt.Sprintf("a batch may be %d MiB, and an event %d MiB",
		event.MaxBatchBytes>>20, event.MaxBytes>>20)}
	argumentsLimit = Limit{16 << 20, "send less"}
	settingsLimit  = Limit{1 << 20, "send less"}
	moduleLimit    = Limit{plugins.MaxModuleBytes, "that is the most that a module may be"}
	diffLimit      = Limit{3 * plugins.MaxModuleBytes, fmt.Sprintf("a module may be %d MiB", plugins.MaxModuleBytes>>20)}
)

// Exceeded is the refusal of a body that is past the limit.
func (l Limit) Exceeded() error {
	return fault.TooLarge("the request's body is past the limit of %d MiB: %s", l.Bytes>>20, l.Basis)
}

// ContentType is what a client calls the body. The server goes by the route alone.
func (b *Body) ContentType() string {
	if _, ok := b.Value.(*[]byte); ok {
		return "application/wasm"
	}
	return "application/json"
}

// Encode writes the body. Raw JSON goes as it is, for the store to judge.
func (b *Body) Encode() ([]byte, error) {
	switch v := b.Value.(type) {
	case *[]byte:
		return *v, nil
	case *json.RawMessage:
		return *v, nil
	}
	var buffer bytes.Buffer
	encoder := json.NewEncoder(&buffer)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(b.Value); err != nil {
		return nil, fault.Invalid("the request cannot be written as JSON: %v", err)
	}
	return buffer.Bytes(), nil
}

// Decode reads the body.
func (b *Body) Decode(data []byte) (err error) {
	if v, ok := b.Value.(*[]byte); ok {
		*v = data
		return nil
	}
	data = bytes.TrimSpace(bytes.TrimPrefix(data, []byte("\ufeff")))
	if v, ok := b.Value.(*json.RawMessage); ok {
		*v = data
		return nil
	}
	if len(data) == 0 && b.Optional {
		return nil
	} else if len(data) == 0 {
		return fault.Invalid("the request has no body; send a JSON object")
	}
	switch v := b.Value.(type) {
	case *event.Event:
		*v, err = event.Parse(data)
		return err
	case *Batch:
		if data[0] == '[' {
			return decodeStrictly(data, &v.Events)
		}
		if err := decodeStrictly(data, v); err != nil || v.Events != nil {
			return err
		}
		return fault.Invalid(`the body has no list of "events"`)
	}
	if !utf8.Valid(data) {
		return fault.Invalid("the body is not valid UTF-8")
	}
	if b.Dates {
		if data, err = resolveDays(data); err != nil {
			return err
		}
	}
	if b.Time.Name != "" {
		if data, err = b.Time.respell(data); err != nil {
			return err
		}
	}
	if err := decodeStrictly(data, b.Value); err != nil {
		return err
	}
	return checkScope(data)
}

func decodeStrictly(data []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(into); err != nil {
		return explain(err, into)
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return fault.Invalid("the body has more after its first JSON value, which ends at byte %d", decoder.InputOffset())
	}
	return nil
}

// explain puts a decoding error in the words of JSON rather than of Go.
func explain(err error, into any) error {
	if errors.Is(err, fault.ErrInvalid) || errors.Is(err, fault.ErrTooLarge) {
		return err
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fault.Invalid("the body is not valid JSON at byte %d: %v", syntax.Offset, syntax)
	}
	if misfit, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		if misfit.Field == "" {
			return fault.Invalid("the body must be a JSON object")
		}
		return fault.Invalid("%s must be %s, not the %.80s given", misfit.Field, jsonName(misfit.Type), misfit.Value)
	}
	if name, ok := strings.CutPrefix(err.Error(), "json: unknown field "); ok {
		return fault.Invalid("the body has an unknown field %.80s; its fields are %s", name, members(into))
	}
	return fault.Invalid("the body cannot be read as JSON: %.200v", err)
}

func jsonName(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Bool:
		return "true or false"
	case reflect.Int, reflect.Uint64:
		return "a whole number"
	case reflect.String:
		return "a string"
	case reflect.Slice:
		if t.Elem().Kind() == reflect.Uint8 {
			return "a string of base64"
		}
		return "a list"
	default:
		return "an object"
	}
}

func members(pointer any) string {
	var names []string
	for _, field := range reflect.VisibleFields(reflect.TypeOf(pointer).Elem()) {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" && name != "-" {
			names = append(names, name)
		}
	}
	return strings.Join(names, ", ")
}
