package avro

import (
	"cmp"

	"github.com/memrt/memrt/runtime/internal/codec/logical"
)

// Describe returns the JSON Schema of what AppendJSON writes.
func (s *Schema) Describe() logical.Description {
	definitions := logical.Definitions{}
	return definitions.Document(s.describe(definitions))
}

func (s *Schema) describe(definitions logical.Definitions) logical.Description {
	if s.Form != logical.Plain {
		return s.meaning.describe()
	}
	switch s.kind {
	case kindInt:
		return logical.Signed(cmp.Or(s.bits, 32))
	case kindLong:
		return logical.Signed(64)
	case kindFloat, kindDouble:
		return logical.Typed("number")
	case kindBytes, kindFixed:
		return logical.Formatted(logical.FormatBytes)
	case kindArray:
		return logical.Array(s.inner[0].describe(definitions))
	case kindMap:
		return logical.Map(s.inner[0].describe(definitions))
	case kindUnion:
		// An empty union has no value, and JSON Schema wants a branch.
		branches := []any{false}
		for _, branch := range s.inner {
			branches = append(branches, branch.describe(definitions))
		}
		return logical.Description{"anyOf": branches}
	case kindRecord:
		return definitions.Refer(s.name, func() logical.Description { return s.describeRecord(definitions) })
	}
	if s.symbols != nil {
		return logical.Enum(s.symbols)
	}
	return logical.Typed(primitives[s.kind])
}

func (s *Schema) describeRecord(definitions logical.Definitions) logical.Description {
	members, names := map[string]logical.Description{}, []string(nil)
	for _, f := range s.fields {
		members[f.name], names = f.schema.describe(definitions), append(names, f.name)
	}
	return logical.Object(members, names...)
}

func (m meaning) describe() logical.Description {
	switch m.Form {
	case logical.Date:
		return logical.Formatted(logical.FormatDate)
	case logical.TimeOfDay:
		return logical.Formatted(logical.FormatTimeOfDay)
	case logical.Timestamp:
		return logical.Formatted(logical.FormatTimestamp)
	case logical.LocalTimestamp:
		return logical.Formatted(logical.FormatLocalTimestamp)
	case logical.UUID:
		return logical.Typed("string")
	case logical.Duration:
		part := logical.Unsigned(32)
		return logical.Object(map[string]logical.Description{"months": part, "days": part, "milliseconds": part}, "months", "days", "milliseconds")
	}
	if m.Form == logical.Decimal && m.scale <= 0 {
		return logical.Typed("integer")
	}
	return logical.Typed("number")
}
