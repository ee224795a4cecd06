// Package schema holds the JSON Schemas of writers: it checks payloads against
// them, and says what they promise about a path.
//
// It may import the binder, runtime/event and sdk/abi.
package schema

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/memrt/memrt/internal/bind"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/sdk/abi"
)

// MaxBytes bounds a schema.
const MaxBytes = 512 << 10

// location is the address that a schema has for its own references.
const location = "memrt:///schema.json"

// describingFormats say how a decoded record spells a string. They are kept for a [Place] to tell, and never checked.
var describingFormats = []string{"base64", "local-date-time", "local-time"}

// Schema is the schema of one event type's payload. It is compiled on first use.
type Schema struct {
	Source json.RawMessage
	// Builtin schemas keep to what the binder can check, which is much faster.
	Builtin bool

	compiled func() (*jsonschema.Schema, error)
	checker  func() (*bind.Checker, error)
}

// New returns a team's schema. [Schema.Err] says whether it is valid.
func New(source json.RawMessage) *Schema {
	return &Schema{Source: source, compiled: sync.OnceValues(func() (*jsonschema.Schema, error) { return compile(source) })}
}

// Builtins returns the schemas of the built-in event types.
var Builtins = sync.OnceValue(func() map[string]*Schema {
	schemas := map[string]*Schema{}
	for eventType, source := range event.Schemas() {
		s := New(source)
		s.Builtin = true
		s.checker = sync.OnceValues(func() (*bind.Checker, error) {
			var declared abi.Schema
			if err := json.Unmarshal(source, &declared); err != nil {
				return nil, err
			}
			return bind.NewChecker(&declared)
		})
		schemas[eventType] = s
	}
	return schemas
})

// Err returns why the schema cannot be used, or nil.
func (s *Schema) Err() error {
	_, err := s.compiled()
	return err
}

// noLoader stands in for the library's default, which reads local files.
type noLoader struct{}

func (noLoader) Load(string) (any, error) { return nil, errors.ErrUnsupported }

func compile(source []byte) (*jsonschema.Schema, error) {
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(source))
	if err != nil {
		return nil, fmt.Errorf("the schema is not JSON: %w", err)
	}
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(noLoader{})
	compiler.AssertFormat()
	for _, name := range describingFormats {
		compiler.RegisterFormat(&jsonschema.Format{Name: name, Validate: func(any) error { return nil }})
	}
	if err := compiler.AddResource(location, document); err != nil {
		return nil, fmt.Errorf("the schema is not valid: %w", err)
	}
	compiled, err := compiler.Compile(location)
	if outside, ok := errors.AsType[*jsonschema.LoadURLError](err); ok {
		return nil, fmt.Errorf(`the schema has a $ref or $schema that points outside it, to %q, and memrt fetches nothing: `+
			`copy that schema into "$defs" and refer to it as "#/$defs/NAME"`, strings.TrimPrefix(outside.URL, "memrt:///"))
	}
	if invalid, ok := errors.AsType[*jsonschema.SchemaValidationError](err); ok {
		if cause, ok := errors.AsType[*jsonschema.ValidationError](invalid.Err); ok {
			return nil, fmt.Errorf("the schema is not valid JSON Schema: %w", explain(cause))
		}
	}
	if err != nil {
		return nil, fmt.Errorf("the schema is not valid: %w", err)
	}
	return compiled, nil
}

// Check returns where a compact payload breaks the schema, or nil.
func (s *Schema) Check(payload []byte) (*bind.Mismatch, error) {
	if s.Builtin {
		checker, err := s.checker()
		if err != nil {
			return nil, err
		}
		return checker.Check(payload), nil
	}
	compiled, err := s.compiled()
	if err != nil {
		return nil, err
	}
	value, err := jsonschema.UnmarshalJSON(bytes.NewReader(payload))
	if err != nil {
		return nil, err
	}
	if path, found := hugeNumber(value); found {
		return &bind.Mismatch{Path: path, Reason: "is a number too long, or with too large an exponent, to check against a schema"}, nil
	}
	err = compiled.Validate(value)
	if broken, ok := errors.AsType[*jsonschema.ValidationError](err); ok {
		return explain(broken), nil
	}
	return nil, err
}

// hugeNumber finds a number such as 1e999999, which the validator would spell
// out in full as an exact fraction.
func hugeNumber(value any) (path string, found bool) {
	const maxDigits, maxExponentBytes = 400, len("+999")
	switch v := value.(type) {
	case json.Number:
		_, exponent, _ := strings.Cut(strings.ToLower(string(v)), "e")
		return "", len(v) > maxDigits || len(strings.TrimLeft(exponent, "+-")) >= maxExponentBytes
	case []any:
		for i, item := range v {
			if path, found := hugeNumber(item); found {
				return strings.TrimSuffix(fmt.Sprintf("%d.%s", i, path), "."), true
			}
		}
	case map[string]any:
		for name, member := range v {
			if path, found := hugeNumber(member); found {
				return strings.TrimSuffix(name+"."+path, "."), true
			}
		}
	}
	return "", false
}

// explain picks the first concrete cause out of a tree of failures.
func explain(broken *jsonschema.ValidationError) *bind.Mismatch {
	for len(broken.Causes) > 0 {
		first := broken.Causes[0]
		for _, cause := range broken.Causes {
			if strings.Join(cause.InstanceLocation, "/") < strings.Join(first.InstanceLocation, "/") {
				first = cause
			}
		}
		broken = first
	}
	path := strings.Join(broken.InstanceLocation, ".")
	if required, ok := broken.ErrorKind.(*kind.Required); ok {
		return &bind.Mismatch{Path: strings.TrimPrefix(path+"."+required.Missing[0], "."), Reason: "is missing"}
	}
	return &bind.Mismatch{Path: path, Reason: fmt.Sprintf("is not allowed (%.300s)", broken.ErrorKind.LocalizedString(message.NewPrinter(language.English)))}
}
