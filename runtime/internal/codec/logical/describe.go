package logical

import "math"

// Description is the JSON Schema of what a decoder writes.
type Description map[string]any

// The formats of strings. JSON Schema has no names for the last three.
const (
	FormatTimestamp      = "date-time"
	FormatDate           = "date"
	FormatLocalTimestamp = "local-date-time"
	FormatTimeOfDay      = "local-time"
	FormatBytes          = "base64"
)

// Typed describes any value of a JSON type.
func Typed(jsonType string) Description { return Description{"type": jsonType} }

// Formatted describes a string of one of the formats.
func Formatted(format string) Description { return Description{"type": "string", "format": format} }

// Signed describes an integer of so many bits.
func Signed(bits int) Description {
	return Description{"type": "integer", "maximum": int64(math.MaxInt64) >> (64 - bits)}
}

// Unsigned describes an integer of so many bits.
func Unsigned(bits int) Description {
	return Description{"type": "integer", "maximum": uint64(math.MaxUint64) >> (64 - bits)}
}

// Enum describes a string that is one of some.
func Enum(symbols []string) Description { return Description{"type": "string", "enum": symbols} }

// Array describes a list.
func Array(items Description) Description { return Description{"type": "array", "items": items} }

// Map describes an object whose members have any names.
func Map(values Description) Description {
	return Description{"type": "object", "additionalProperties": values}
}

// Object describes an object that has no other members.
func Object(members map[string]Description, required ...string) Description {
	return Description{"type": "object", "properties": members, "required": append([]string{}, required...), "additionalProperties": false}
}

// Definitions holds the descriptions of named types, which may contain themselves.
type Definitions map[string]Description

// Refer describes a named type, and calls describe the first time.
func (d Definitions) Refer(name string, describe func() Description) Description {
	if _, begun := d[name]; !begun {
		d[name] = nil
		d[name] = describe()
	}
	return Description{"$ref": "#/$defs/" + name}
}

// Document is a whole schema, with the definitions that its root refers to.
func (d Definitions) Document(root Description) Description {
	return Description{"$defs": d, "allOf": []Description{root}}
}
