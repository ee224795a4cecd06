package mcpserver

import (
	"cmp"
	"encoding/json"
	"reflect"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/memrt/memrt/runtime"
)

// object is a JSON object that keeps its members' order and its numbers' digits.
type object struct{ json.RawMessage }

func schemaOf[T any]() *jsonschema.Schema {
	anything := &jsonschema.Schema{Description: "Any value."}
	schema, err := jsonschema.For[T](&jsonschema.ForOptions{TypeSchemas: map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[json.RawMessage](): anything,
		reflect.TypeFor[runtime.AsOf]():    anything,
		reflect.TypeFor[object]():          {Type: "object"},
	}})
	if err != nil {
		panic(err)
	}
	return schema
}

// argumentsOf returns the schema that a call is held to, with the values in each field's tag "enum".
func argumentsOf[T any]() *jsonschema.Schema {
	schema := schemaOf[T]()
	for _, field := range reflect.VisibleFields(reflect.TypeFor[T]()) {
		if key, _, _ := strings.Cut(field.Tag.Get("json"), ","); field.Tag.Get("enum") != "" {
			for value := range strings.SplitSeq(field.Tag.Get("enum"), ",") {
				schema.Properties[key].Enum = append(schema.Properties[key].Enum, value)
			}
		}
	}
	return schema
}

// typeOf returns a schema's type other than null, or "" if it takes any value.
func typeOf(schema *jsonschema.Schema) string {
	if i := slices.IndexFunc(schema.Types, func(name string) bool { return name != "null" }); i >= 0 {
		return schema.Types[i]
	}
	return schema.Type
}

// portable returns the arguments' schema as hosts are shown it. A host passes it on
// to its model's API, which refuses every request while one tool has what it cannot read:
//
//   - Gemini, a value with no type or several, an array with no items, an empty
//     string in an enum, and a keyword outside its part of OpenAPI;
//   - OpenAI, an array with no items, and an object with no properties;
//   - Anthropic and OpenAI, a union at the top.
//
// So a value that may be anything is shown as a string. A call may still give any.
func portable(schema *jsonschema.Schema) *jsonschema.Schema {
	shown := &jsonschema.Schema{Type: cmp.Or(typeOf(schema), "string"), Description: schema.Description}
	switch shown.Type {
	case "string":
		shown.Enum = slices.DeleteFunc(slices.Clone(schema.Enum), func(value any) bool { return value == "" })
		if len(shown.Enum) == 0 {
			shown.Enum = nil
		}
		if schema.Format == "date-time" {
			shown.Format = schema.Format
		}
		if schema.ContentEncoding != "" {
			shown.Description = strings.TrimSpace(shown.Description + " In " + schema.ContentEncoding + ".")
		}
	case "integer", "number":
		shown.Minimum, shown.Maximum = schema.Minimum, schema.Maximum
	case "array":
		shown.Items = portable(cmp.Or(schema.Items, new(jsonschema.Schema)))
		shown.MinItems, shown.MaxItems = schema.MinItems, schema.MaxItems
	case "object":
		shown.Properties, shown.PropertyOrder, shown.Required = map[string]*jsonschema.Schema{}, schema.PropertyOrder, schema.Required
		for name, property := range schema.Properties {
			shown.Properties[name] = portable(property)
		}
	}
	return shown
}

// opened lets a result gain fields without failing a client that has kept its schema.
func opened(schema *jsonschema.Schema) *jsonschema.Schema {
	if schema == nil || schema.Not != nil {
		return nil
	}
	schema.Items, schema.AdditionalProperties = opened(schema.Items), opened(schema.AdditionalProperties)
	for _, property := range schema.Properties {
		opened(property)
	}
	return schema
}
