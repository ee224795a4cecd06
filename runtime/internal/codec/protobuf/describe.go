package protobuf

import (
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/memrt/memrt/runtime/internal/codec/logical"
)

// Describe returns the JSON Schema of what AppendJSON writes.
func (m Message) Describe() logical.Description {
	definitions := logical.Definitions{}
	return definitions.Document(describeMessage(m.descriptor, definitions))
}

func describeMessage(m protoreflect.MessageDescriptor, definitions logical.Definitions) logical.Description {
	return definitions.Refer(string(m.FullName()), func() logical.Description {
		if k, ok := knownAs(m); ok && k.description != nil {
			return k.description
		} else if ok {
			return describeField(m.Fields().Get(0), definitions)
		}
		members, required := map[string]logical.Description{}, []string(nil)
		for i := range m.Fields().Len() {
			f := m.Fields().Get(i)
			members[string(f.Name())] = describeField(f, definitions)
			if !isOptional(f) {
				required = append(required, string(f.Name()))
			}
		}
		return logical.Object(members, required...)
	})
}

// isOptional reports whether the schema says that a field may be left out. Any message may be, in
// proto3, which has no way to require one. So a message counts only if it is marked, or is a wrapper.
func isOptional(f protoreflect.FieldDescriptor) bool {
	switch {
	case !f.HasPresence() || f.Cardinality() == protoreflect.Required:
		return false
	case f.Message() == nil || f.ContainingOneof() != nil || f.HasOptionalKeyword():
		return true
	}
	k, ok := knownAs(f.Message())
	return ok && k.description == nil && f.Message().Fields().Get(0).Message() == nil
}

func describeField(f protoreflect.FieldDescriptor, definitions logical.Definitions) logical.Description {
	switch {
	case f.IsMap():
		return logical.Map(describeValue(f.MapValue(), definitions))
	case f.IsList():
		return logical.Array(describeValue(f, definitions))
	default:
		return describeValue(f, definitions)
	}
}

func describeValue(f protoreflect.FieldDescriptor, definitions logical.Definitions) logical.Description {
	switch f.Kind() {
	case protoreflect.MessageKind, protoreflect.GroupKind:
		return describeMessage(f.Message(), definitions)
	case protoreflect.StringKind:
		return logical.Typed("string")
	case protoreflect.BytesKind:
		return logical.Formatted(logical.FormatBytes)
	case protoreflect.BoolKind:
		return logical.Typed("boolean")
	case protoreflect.FloatKind, protoreflect.DoubleKind:
		return logical.Typed("number")
	case protoreflect.EnumKind:
		return describeEnum(f.Enum())
	case protoreflect.Uint32Kind, protoreflect.Fixed32Kind:
		return logical.Unsigned(32)
	case protoreflect.Uint64Kind, protoreflect.Fixed64Kind:
		return logical.Unsigned(64)
	case protoreflect.Int32Kind, protoreflect.Sint32Kind, protoreflect.Sfixed32Kind:
		return logical.Signed(32)
	default:
		return logical.Signed(64)
	}
}

func describeEnum(enum protoreflect.EnumDescriptor) logical.Description {
	if enum.FullName() == nullValue {
		return logical.Typed("null")
	}
	var names []string
	for i := range enum.Values().Len() {
		names = append(names, string(enum.Values().Get(i).Name()))
	}
	return logical.Enum(names)
}
