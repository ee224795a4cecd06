// Package avro turns Avro's binary encoding straight into plain JSON, by the
// writer's schema, and describes that JSON. It does no I/O.
//
// It may import package logical.
package avro

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/memrt/memrt/runtime/internal/codec/logical"
)

type kind uint8

const (
	kindNull kind = iota
	kindBoolean
	kindInt
	kindLong
	kindFloat
	kindDouble
	kindBytes
	kindString
	kindRecord
	kindEnum
	kindArray
	kindMap
	kindFixed
	kindUnion
)

var primitives = []string{"null", "boolean", "int", "long", "float", "double", "bytes", "string"}

// Schema is a parsed type. It is safe for concurrent use.
type Schema struct {
	kind kind
	// name is the full name of a record, an enum or a fixed.
	name   string
	fields []field
	// inner holds a union's branches, or the one type of an array's items or a map's values.
	inner []*Schema
	// symbols are an enum's, or the values that Debezium allows a string.
	symbols   []string
	sizeBytes int
	meaning
}

type field struct {
	name string
	// label is the name as JSON, with its colon.
	label  []byte
	schema *Schema
}

// declaration is a type that is written as an object. Defaults, aliases and orders
// play no part in reading what was written, so one that is invalid does no harm.
type declaration struct {
	Type      json.RawMessage `json:"type"`
	Name      string          `json:"name"`
	Namespace *string         `json:"namespace"`
	Fields    []declaration   `json:"fields"`
	Symbols   []string        `json:"symbols"`
	Items     json.RawMessage `json:"items"`
	Values    json.RawMessage `json:"values"`
	Size      json.Number     `json:"size"`
	annotations
}

// Parse reads a schema. The references define the types that it uses, in any order.
func Parse(text string, references ...string) (*Schema, error) {
	p := parser{named: map[string]*Schema{}, undefined: map[string]bool{}}
	var root *Schema
	for _, text := range append(slices.Clone(references), text) {
		var document json.RawMessage
		err := json.Unmarshal([]byte(text), &document)
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			return nil, fmt.Errorf("line %d is not valid JSON: %w", 1+strings.Count(text[:max(syntax.Offset-1, 0)], "\n"), err)
		}
		if root, err = p.parse(document, "", 0); err != nil {
			return nil, err
		}
	}
	for _, name := range p.used {
		if p.undefined[name] {
			return nil, fmt.Errorf("the type %q is not defined, in it or in a schema that it refers to", name)
		}
	}
	return root, nil
}

type parser struct {
	named map[string]*Schema
	// used lists the names that came before their definitions, and undefined those that still lack one.
	used      []string
	undefined map[string]bool
}

func (p *parser) parse(text json.RawMessage, namespace string, depth int) (*Schema, error) {
	if depth > logical.MaxDepth {
		return nil, fmt.Errorf("its types are nested more than %d deep", logical.MaxDepth)
	}
	var (
		name     string
		branches []json.RawMessage
		d        declaration
	)
	switch {
	case bytes.HasPrefix(text, []byte(`"`)) && json.Unmarshal(text, &name) == nil:
		return p.byName(name, namespace), nil
	case bytes.HasPrefix(text, []byte("[")) && json.Unmarshal(text, &branches) == nil:
		return p.around(kindUnion, namespace, depth, branches...)
	case !bytes.HasPrefix(text, []byte("{")):
		return nil, errors.New("a type is missing, or is not a name, an object or a list")
	}
	if err := json.Unmarshal(text, &d); err != nil {
		if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			return nil, fmt.Errorf("%q cannot be a JSON %s", wrong.Field, wrong.Value)
		}
		return nil, err
	}
	return p.declared(&d, namespace, depth)
}

func (p *parser) declared(d *declaration, namespace string, depth int) (*Schema, error) {
	var typeName string
	if json.Unmarshal(d.Type, &typeName) != nil {
		return p.parse(d.Type, namespace, depth+1)
	}
	switch typeName {
	case "record", "error", "enum", "fixed":
		return p.define(typeName, d, namespace, depth)
	case "array":
		return p.around(kindArray, namespace, depth, d.Items)
	case "map":
		return p.around(kindMap, namespace, depth, d.Values)
	}
	s := p.byName(typeName, namespace)
	if s.name == "" {
		s.annotate(&d.annotations)
	}
	return s, nil
}

func (p *parser) around(k kind, namespace string, depth int, inner ...json.RawMessage) (*Schema, error) {
	s := &Schema{kind: k}
	for _, text := range inner {
		parsed, err := p.parse(text, namespace, depth+1)
		if err != nil {
			return nil, err
		}
		s.inner = append(s.inner, parsed)
	}
	return s, nil
}

// byName returns a primitive, or a named type, which a later definition may fill in.
func (p *parser) byName(name, namespace string) *Schema {
	if i := slices.Index(primitives, name); i >= 0 {
		return &Schema{kind: kind(i)}
	}
	full := fullName(name, namespace)
	if p.named[full] == nil && p.named[name] != nil {
		return p.named[name]
	}
	if p.named[full] == nil {
		p.named[full], p.undefined[full], p.used = &Schema{name: full}, true, append(p.used, full)
	}
	return p.named[full]
}

func fullName(name, namespace string) string {
	if namespace == "" || strings.Contains(name, ".") {
		return strings.TrimPrefix(name, ".")
	}
	return namespace + "." + name
}

func (p *parser) define(typeName string, d *declaration, namespace string, depth int) (*Schema, error) {
	if d.Name == "" {
		return nil, fmt.Errorf("a type %q has no name", typeName)
	}
	if d.Namespace != nil {
		namespace = *d.Namespace
	}
	name := fullName(d.Name, namespace)
	// Two references may each spell out a type that they share, so a second definition stands from there on.
	if !p.undefined[name] {
		p.named[name] = &Schema{name: name}
	}
	delete(p.undefined, name)
	s := p.named[name]
	switch typeName {
	case "enum":
		s.kind, s.symbols = kindEnum, d.Symbols
		if len(d.Symbols) == 0 {
			return nil, fmt.Errorf("the enum %s has no symbols", name)
		}
	case "fixed":
		size, err := d.Size.Int64()
		if err != nil || size < 0 || size > logical.MaxBytes {
			return nil, fmt.Errorf("the fixed %s needs a size from 0 to %d", name, logical.MaxBytes)
		}
		s.kind, s.sizeBytes = kindFixed, int(size)
	default:
		s.kind = kindRecord
		if err := p.addFields(s, d.Fields, depth); err != nil {
			return nil, err
		}
	}
	s.annotate(&d.annotations)
	return s, nil
}

func (p *parser) addFields(record *Schema, fields []declaration, depth int) error {
	if fields == nil {
		return fmt.Errorf("the record %s has no list of fields", record.name)
	}
	namespace, taken := record.name[:max(strings.LastIndexByte(record.name, '.'), 0)], map[string]bool{"": true}
	for _, f := range fields {
		if taken[f.Name] {
			return fmt.Errorf("a field of the record %s has no name, or another's: %q", record.name, f.Name)
		}
		taken[f.Name] = true
		schema, err := p.parse(f.Type, namespace, depth+1)
		if err != nil {
			return fmt.Errorf("the field %s: %w", f.Name, err)
		}
		label, _ := logical.AppendString(nil, f.Name) // It was read from JSON.
		record.fields = append(record.fields, field{f.Name, append(label, ':'), schema})
	}
	return nil
}
