package schema

import (
	"maps"
	"math/big"
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// Bounds on unfolding a schema, which may refer to itself or multiply its cases.
const (
	maxCases    = 64
	maxUnfolded = 4096
)

// Place is what a schema says of the value at one path. The value fits at least
// one of its cases, and a case is a set of schemas that all apply.
type Place struct {
	cases [][]*jsonschema.Schema
}

// Root returns the place of the whole payload.
func (s *Schema) Root() (Place, error) {
	compiled, err := s.compiled()
	if err != nil {
		return Place{}, err
	}
	return placeOf([][]*jsonschema.Schema{{compiled}}), nil
}

// placeOf unfolds references and combinations in each set of schemas.
func placeOf(sets [][]*jsonschema.Schema) Place {
	var p Place
	budget := maxUnfolded
	for _, set := range sets {
		p.cases = append(p.cases, allOf(set, &budget)...)
	}
	p.cases = p.cases[:min(len(p.cases), maxCases)]
	return p
}

func allOf(schemas []*jsonschema.Schema, budget *int) [][]*jsonschema.Schema {
	cases := [][]*jsonschema.Schema{nil}
	for _, s := range schemas {
		*budget--
		if s == nil || *budget < 0 {
			continue
		}
		cases = product(cases, [][]*jsonschema.Schema{{s}})
		cases = product(cases, allOf(append([]*jsonschema.Schema{s.Ref}, s.AllOf...), budget))
		for _, choices := range [][]*jsonschema.Schema{s.AnyOf, s.OneOf} {
			var union [][]*jsonschema.Schema
			for _, choice := range choices {
				union = append(union, allOf([]*jsonschema.Schema{choice}, budget)...)
			}
			if len(union) > 0 {
				cases = product(cases, union)
			}
		}
	}
	return cases
}

func product(a, b [][]*jsonschema.Schema) (cases [][]*jsonschema.Schema) {
	for _, x := range a {
		for _, y := range b[:min(len(b), maxCases-len(cases))] {
			cases = append(cases, slices.Concat(x, y))
		}
	}
	return cases
}

var allTypes = []string{"array", "boolean", "integer", "null", "number", "object", "string"}

// Types returns the JSON types that the value may have, or nil if any. A number
// that may have a fraction is both "number" and "integer".
func (p Place) Types() []string {
	var types []string
	for _, c := range p.cases {
		types = append(types, caseTypes(c)...)
	}
	slices.Sort(types)
	types = slices.Compact(types)
	if len(types) == len(allTypes) {
		return nil
	}
	return types
}

func caseTypes(c []*jsonschema.Schema) []string {
	types := slices.Clone(allTypes)
	for _, s := range c {
		allowed := ownTypes(s)
		types = slices.DeleteFunc(types, func(t string) bool {
			return !slices.Contains(allowed, t) && (t != "integer" || !slices.Contains(allowed, "number"))
		})
	}
	return types
}

func ownTypes(s *jsonschema.Schema) []string {
	values := ownValues(s)
	notString := func(v any) bool { _, isString := v.(string); return !isString }
	switch {
	case s.Bool != nil && !*s.Bool:
		return nil
	case s.Types != nil:
		return s.Types.ToStrings()
	case len(values) > 0 && !slices.ContainsFunc(values, notString):
		return []string{"string"}
	default:
		return allTypes
	}
}

func ownValues(s *jsonschema.Schema) []any {
	switch {
	case s.Const != nil:
		return []any{*s.Const}
	case s.Enum != nil:
		return s.Enum.Values
	default:
		return nil
	}
}

// Strings returns the strings that the schema lists for the value, if it does.
func (p Place) Strings() []string {
	var listed []string
	for _, c := range p.cases {
		for _, s := range c {
			for _, value := range ownValues(s) {
				if text, ok := value.(string); ok {
					listed = append(listed, text)
				}
			}
		}
	}
	return listed
}

// Member is what a schema says of one member of an object.
type Member struct {
	Place
	// Declared means that the schema names it, or gives a schema for any member.
	Declared bool
	// Required means that every object has it, and Forbidden that none can.
	Required, Forbidden bool
}

// Member describes one member of the value, where that is an object.
func (p Place) Member(name string) Member {
	m := Member{Required: true, Forbidden: true}
	var sets [][]*jsonschema.Schema
	for _, c := range p.cases {
		if !slices.Contains(caseTypes(c), "object") {
			continue
		}
		var set []*jsonschema.Schema
		var required, closed bool
		for _, s := range c {
			if own := memberSchema(s, name); own != nil {
				set = append(set, own)
			}
			required = required || slices.Contains(s.Required, name)
			closed = closed || s.AdditionalProperties == false
		}
		m.Declared = m.Declared || len(set) > 0 || required
		m.Required, m.Forbidden = m.Required && required, m.Forbidden && closed && len(set) == 0
		if len(set) > 0 {
			sets = append(sets, set)
		}
	}
	if len(sets) == 0 {
		sets = append(sets, nil)
	}
	m.Place = placeOf(sets)
	return m
}

func memberSchema(s *jsonschema.Schema, name string) *jsonschema.Schema {
	if own := s.Properties[name]; own != nil {
		return own
	}
	for pattern, own := range s.PatternProperties {
		if pattern.MatchString(name) {
			return own
		}
	}
	own, _ := s.AdditionalProperties.(*jsonschema.Schema)
	return own
}

// Items returns the place of the items of the value, where that is an array.
func (p Place) Items() Place {
	return p.inner("array", func(s *jsonschema.Schema) *jsonschema.Schema {
		if older, ok := s.Items.(*jsonschema.Schema); ok {
			return older
		}
		return s.Items2020
	})
}

// Values returns the place of the members that an object's schema does not name.
func (p Place) Values() Place {
	return p.inner("object", func(s *jsonschema.Schema) *jsonschema.Schema {
		own, _ := s.AdditionalProperties.(*jsonschema.Schema)
		return own
	})
}

func (p Place) inner(jsonType string, pick func(*jsonschema.Schema) *jsonschema.Schema) Place {
	var sets [][]*jsonschema.Schema
	for _, c := range p.cases {
		if slices.Contains(caseTypes(c), jsonType) {
			var set []*jsonschema.Schema
			for _, s := range c {
				set = append(set, pick(s))
			}
			sets = append(sets, set)
		}
	}
	return placeOf(sets)
}

// Names returns the members that the schema names, in order.
func (p Place) Names() []string {
	names := map[string]bool{}
	for _, c := range p.cases {
		for _, s := range c {
			for name := range s.Properties {
				names[name] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(names))
}

// Paths returns the paths that the schema names below a place, shallow ones
// first and up to a limit.
func (p Place) Paths(root string) []string {
	const maxPaths = 512
	type step struct {
		path  string
		place Place
	}
	var paths []string
	for queue := []step{{root, p}}; len(queue) > 0 && len(paths) < maxPaths; queue = queue[1:] {
		at := queue[0]
		for _, name := range at.place.Names() {
			paths = append(paths, at.path+"."+name)
			queue = append(queue, step{at.path + "." + name, at.place.Member(name).Place})
		}
		if items := at.place.Items(); len(items.Names()) > 0 {
			queue = append(queue, step{at.path + "[]", items})
		}
	}
	return paths
}

// Formats returns the formats that the schema gives the value.
func (p Place) Formats() (formats []string) {
	for _, s := range slices.Concat(p.cases...) {
		if s.Format != nil && !slices.Contains(formats, s.Format.Name) {
			formats = append(formats, s.Format.Name)
		}
	}
	return formats
}

// Maximum returns the largest of the maximums that the schema gives the value, or nil.
func (p Place) Maximum() (most *big.Rat) {
	for _, s := range slices.Concat(p.cases...) {
		if s.Maximum != nil && (most == nil || s.Maximum.Cmp(most) > 0) {
			most = s.Maximum
		}
	}
	return most
}
