package bind

import (
	"slices"
	"strings"

	"github.com/memrt/memrt/sdk/abi"
)

// A wildcard passes over the types that it was not meant for. A type that has fitted it was
// meant, so an event of that type which does not fit is a dead letter, as under an exact declaration.

// IsOwnType reports whether memrt defines an event type, so that its schema says what may be absent.
func IsOwnType(eventType string) bool {
	return slices.ContainsFunc(ownPrefixes, func(prefix string) bool { return strings.HasPrefix(eventType, prefix) })
}

// Watches reports whether the declaration is a wildcard for which it matters what types have fitted.
func (r *Read) Watches() bool { return r.watches }

func (r *Read) canLoseEvents() bool {
	return r.Wildcard && slices.ContainsFunc(r.Fields, func(f Field) bool { return r.EventType != "*" || isOfType(f.Path) })
}

// isOfType reports whether the events of one type can be expected to agree on a field.
// Any event may have text and metadata, or not.
func isOfType(path string) bool {
	return strings.HasPrefix(path, abi.PartPayload+".") && path != abi.PartPayload+".text"
}

// Excuses reports whether a wildcard passes over a mismatch even in a type that has fitted it.
func (r *Read) Excuses(eventType string, m *Mismatch) bool {
	if r.EventType == "*" {
		return !isOfType(m.Path)
	}
	return r.Wildcard && m.Path == abi.PartText && IsOwnType(eventType)
}

// Clashes reports whether an event that does not fit a prefix was meant for it all the
// same, since it has every required field of the payload, and one of them in another form.
func (r *Read) Clashes(payload []byte, m *Mismatch) bool {
	selects := func(reason string) bool { return strings.HasPrefix(m.Reason, reason) }
	if r.EventType == "*" || slices.ContainsFunc([]string{"is missing", "is null", "is not one of"}, selects) {
		return false
	}
	i := r.shape.find([]byte(abi.PartPayload))
	if i < 0 {
		return false
	}
	e := encoder{root: payload}
	for _, p := range r.shape.properties[i].shape.properties {
		if p.required && Member(payload, p.name) == nil && e.fallback(&p) == nil {
			return false
		}
	}
	return strings.HasPrefix(m.Path, abi.PartPayload)
}
