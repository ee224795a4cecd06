package bind

import (
	"slices"
	"strings"

	"github.com/memrt/memrt/sdk/abi"
)

var emptyObject = []byte("{}")

// object writes the declared members of an object, in the order of their names.
func (e *encoder) object(s *shape, object []byte) *Mismatch {
	base := len(e.slots)
	e.slots = slices.Grow(e.slots, len(s.properties))[:base+len(s.properties)]
	clear(e.slots[base:])
	defer func() { e.slots = e.slots[:base] }()

	for name, value := range members(object) {
		if i := s.find(name); i >= 0 {
			e.slots[base+i] = value
		} else if s.closed {
			return s.unknown(name)
		}
	}
	e.counted(abi.Object, len(s.properties))
	for i := range s.properties {
		if m := e.property(&s.properties[i], e.slots[base+i]); m != nil {
			return m
		}
	}
	return nil
}

// property writes one member, which is nil if the object lacks it.
func (e *encoder) property(p *property, value []byte) *Mismatch {
	if value == nil {
		value = e.fallback(p)
	}
	if value == nil {
		if p.required {
			return mismatch("is missing").within(p.name)
		}
		e.kind(abi.Absent)
		return nil
	}
	if !is(value, 'n') {
		e.present = append(e.present, p.field)
	}
	if m := e.value(p.shape, value); m != nil {
		return m.within(p.name)
	}
	return nil
}

// fallback finds an absent property at its legacy path. An absent object
// counts as empty if something inside it is found that way.
func (e *encoder) fallback(p *property) []byte {
	if p.fallback != nil {
		if value := p.fallback.in(e.root); value != nil {
			return value
		}
	}
	for i := range p.shape.properties {
		if e.fallback(&p.shape.properties[i]) != nil {
			return emptyObject
		}
	}
	return nil
}

func (s *shape) find(name []byte) int {
	low, high := 0, len(s.properties)
	for low < high {
		switch middle := (low + high) / 2; {
		case s.properties[middle].name == string(name):
			return middle
		case s.properties[middle].name < string(name):
			low = middle + 1
		default:
			high = middle
		}
	}
	return -1
}

func (s *shape) unknown(name []byte) *Mismatch {
	if len(s.properties) == 0 {
		return mismatch("is unknown: nothing is expected there").within(clip(name))
	}
	names := make([]string, len(s.properties))
	for i, p := range s.properties {
		names[i] = p.name
	}
	return mismatch("is unknown: the choices are %s", strings.Join(names, ", ")).within(clip(name))
}
