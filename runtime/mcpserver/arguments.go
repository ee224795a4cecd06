package mcpserver

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/memrt/memrt/runtime/internal/plainjson"
)

// decode takes null for absent, which is how many models leave an argument out.
func decode(arguments json.RawMessage, schema *jsonschema.Resolved, into any) error {
	arguments = asDeclared(arguments, schema.Schema())
	if arguments == nil {
		arguments = json.RawMessage("{}")
	}
	given := map[string]any{}
	if err := json.Unmarshal(arguments, &given); err != nil {
		return err
	}
	maps.DeleteFunc(given, func(_ string, value any) bool { return value == nil })
	if err := schema.Validate(given); err != nil {
		return fmt.Errorf("%.500s; it takes %s", err.Error(), strings.Join(slices.Sorted(maps.Keys(schema.Schema().Properties)), ", "))
	}
	return json.Unmarshal(arguments, into)
}

// asDeclared spells a value as its schema declares it, and returns nil for null.
// Some clients send every value as a string, so a string in the place of a number, a
// boolean, an object or a list is read as JSON, and an empty one as null. Where
// text is allowed, it stays text. What does not fit is left for the check to name.
func asDeclared(value json.RawMessage, schema *jsonschema.Schema) json.RawMessage {
	if len(value) == 0 || string(value) == "null" {
		return nil
	}
	if schema == nil || typeOf(schema) == "" || typeOf(schema) == "string" {
		return value
	}
	var text string
	if json.Unmarshal(value, &text) == nil {
		inner := bytes.TrimSpace([]byte(text))
		if len(inner) == 0 || json.Valid(inner) {
			return asDeclared(inner, schema)
		}
		return value
	}
	switch typeOf(schema) {
	case "integer":
		return asInteger(value)
	case "array":
		return withDeclaredItems(value, schema)
	case "object":
		return withDeclaredMembers(value, schema)
	}
	return value
}

// asInteger turns 5.0, which is an integer to JSON Schema and all that some
// models can write, into the 5 that Go takes.
func asInteger(value json.RawMessage) json.RawMessage {
	var number float64
	if !bytes.ContainsAny(value, ".eE") || json.Unmarshal(value, &number) != nil {
		return value
	}
	return strconv.AppendFloat(nil, number, 'f', -1, 64)
}

func withDeclaredItems(value json.RawMessage, schema *jsonschema.Schema) json.RawMessage {
	var items []json.RawMessage
	if json.Unmarshal(value, &items) != nil {
		return value
	}
	for i, item := range items {
		// A list cannot leave an item out.
		if declared := asDeclared(item, schema.Items); declared != nil {
			items[i] = declared
		}
	}
	return plainjson.Of(items)
}

// withDeclaredMembers leaves an object of the user's own, of which the schema says nothing, in its order.
func withDeclaredMembers(value json.RawMessage, schema *jsonschema.Schema) json.RawMessage {
	var members map[string]json.RawMessage
	if len(schema.Properties) == 0 && schema.AdditionalProperties == nil || json.Unmarshal(value, &members) != nil {
		return value
	}
	for name, member := range members {
		members[name] = asDeclared(member, cmp.Or(schema.Properties[name], schema.AdditionalProperties))
	}
	return plainjson.Of(members)
}
