package bind

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"math/big"
	"slices"
	"strings"

	"github.com/memrt/memrt/sdk/abi"
)

// maxSchemaDepth bounds the nesting of a declaration.
const maxSchemaDepth = 64

// shape is a schema compiled for binding.
type shape struct {
	schema   *abi.Schema
	kind     abi.Kind // what a value binds to; abi.True stands for either boolean
	jsonType string   // what TypeOf must say of the value
	nullable bool

	minimum, maximum *big.Float // nil if unbounded
	low, high        float64    // the same bounds, rounded

	item       *shape     // of a list or a map
	properties []property // of an object, sorted by name
	// closed refuses members that are not declared.
	closed bool
}

type property struct {
	name     string
	shape    *shape
	required bool
	fallback path
	// field is the property's place in the declaration's list of fields.
	field int
}

// Field is one declared property.
type Field struct {
	// Path is dotted, with "[]" for the items of a list and "*" for the values
	// of a map, such as "payload.steps[].name".
	Path     string
	Schema   *abi.Schema
	Required bool
	// Parent is the index of the field that holds this one, or -1.
	Parent int
}

// compiler turns a schema into shapes, and lists its fields on the way.
type compiler struct {
	fields []Field
	closed bool
	// repeated counts the lists and maps around the schema being compiled.
	repeated int
}

func (c *compiler) compile(schema *abi.Schema, path string, parent, depth int) (*shape, error) {
	if schema == nil {
		schema = &abi.Schema{}
	}
	s, err := newShape(schema)
	if err == nil && depth > maxSchemaDepth {
		err = fmt.Errorf("is nested deeper than the limit of %d", maxSchemaDepth)
	}
	// Every item would search the whole event again, only to get the same value.
	if err == nil && schema.Fallback != "" && c.repeated > 0 {
		err = errors.New("has a fallback inside a list or a map: declare the old name as a second, optional field")
	}
	if err != nil {
		return nil, fmt.Errorf("the schema of %q %w", path, err)
	}
	switch s.kind {
	case abi.List:
		s.item, err = c.item(schema.Items, path+"[]", parent, depth+1)
	case abi.Map:
		s.item, err = c.item(schema.AdditionalProperties, join(path, "*"), parent, depth+1)
	case abi.Object:
		s.closed = c.closed
		s.properties, err = c.properties(schema, path, parent, depth)
	default:
	}
	return s, err
}

func (c *compiler) item(schema *abi.Schema, path string, parent, depth int) (*shape, error) {
	c.repeated++
	defer func() { c.repeated-- }()
	return c.compile(schema, path, parent, depth)
}

func (c *compiler) properties(schema *abi.Schema, path string, parent, depth int) ([]property, error) {
	required := map[string]bool{}
	for _, name := range schema.Required {
		if _, declared := schema.Properties[name]; !declared {
			return nil, fmt.Errorf("%q is required but has no schema", join(path, name))
		}
		required[name] = true
	}
	var properties []property
	for _, name := range slices.Sorted(maps.Keys(schema.Properties)) {
		p := property{name: name, required: required[name], field: len(c.fields)}
		c.fields = append(c.fields, Field{Path: join(path, name), Required: p.required, Parent: parent})
		var err error
		if p.shape, err = c.compile(schema.Properties[name], join(path, name), p.field, depth+1); err != nil {
			return nil, err
		}
		c.fields[p.field].Schema = p.shape.schema
		if p.shape.schema.Fallback != "" {
			p.fallback = strings.Split(p.shape.schema.Fallback, ".")
		}
		properties = append(properties, p)
	}
	return properties, nil
}

func join(path, name string) string {
	if path == "" {
		return name
	}
	return path + "." + name
}

func newShape(schema *abi.Schema) (*shape, error) {
	s := &shape{schema: schema, jsonType: schema.Type.Base(), nullable: len(schema.Type) == 0 || schema.Type.Nullable()}
	if len(schema.Type) > 2 || len(schema.Type) == 2 && !s.nullable || len(schema.Type) > 0 && s.jsonType == "" {
		return nil, errors.New("must have one type, with or without null: leave out the type to read any JSON")
	}
	switch s.jsonType {
	case "":
		s.kind = abi.JSON
	case "boolean":
		s.kind = abi.True
	case "integer":
		s.kind, s.jsonType = abi.Int, "number"
	case "number":
		s.kind = abi.Float
	case "string":
		s.kind = stringKind(schema)
	case "array":
		s.kind = abi.List
	case "object":
		s.kind = abi.Object
		if schema.AdditionalProperties != nil {
			s.kind = abi.Map
		}
	default:
		return nil, fmt.Errorf("has the unknown type %q", s.jsonType)
	}
	if s.kind == abi.Map && len(schema.Properties) > 0 {
		return nil, errors.New("has both properties and additionalProperties: declare an object or a map")
	}
	if len(schema.Enum) > 0 && s.kind != abi.String {
		return nil, errors.New("has an enum but is not a string")
	}
	return s, s.setBounds()
}

func stringKind(schema *abi.Schema) abi.Kind {
	switch {
	case schema.Format == "date-time":
		return abi.Time
	case schema.ContentEncoding == "base64":
		return abi.Bytes
	default:
		return abi.String
	}
}

func (s *shape) setBounds() (err error) {
	s.low, s.high = math.Inf(-1), math.Inf(1)
	if s.schema.Minimum != "" {
		if s.minimum, err = parseNumber(string(s.schema.Minimum)); err != nil {
			return fmt.Errorf("has a bad minimum: %w", err)
		}
		s.low, _ = s.minimum.Float64()
	}
	if s.schema.Maximum != "" {
		if s.maximum, err = parseNumber(string(s.schema.Maximum)); err != nil {
			return fmt.Errorf("has a bad maximum: %w", err)
		}
		s.high, _ = s.maximum.Float64()
	}
	return nil
}

// parseNumber reads a number with room for every digit that it has.
func parseNumber(text string) (*big.Float, error) {
	const maxDigits = 400
	if len(text) > maxDigits {
		return nil, fmt.Errorf("it has more than %d digits", maxDigits)
	}
	n, _, err := big.ParseFloat(text, 10, uint(4*len(text)+128), big.ToNearestEven)
	digits, _, _ := strings.Cut(strings.ToLower(text), "e")
	if err == nil && n.Sign() == 0 && strings.ContainsAny(digits, "123456789") {
		return nil, errors.New("it is too close to zero")
	}
	return n, err
}

// expected names the shape for a message.
func (s *shape) expected() string { return article(s.schema.Type.Base()) }

func article(jsonType string) string {
	switch jsonType {
	case "null":
		return "null"
	case "object", "array", "integer":
		return "an " + jsonType
	default:
		return "a " + jsonType
	}
}
