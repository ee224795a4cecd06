package sdk

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"github.com/memrt/memrt/sdk/abi"
)

// field is one struct field as JSON sees it.
type field struct {
	name    string
	index   []int
	typ     reflect.Type
	tag     reflect.StructTag
	options []string
	// behindPointer marks a field promoted from an embedded pointer.
	behindPointer bool
	// ambiguous marks a name that two fields claim equally, and JSON leaves out.
	ambiguous bool
}

// fieldsOf lists a struct's fields by name, with those of embedded structs
// promoted. Of two with one name, the shallower wins, and then the tagged.
func fieldsOf(t reflect.Type) []field {
	all := collectFields(t, nil, false, []reflect.Type{t})
	slices.SortStableFunc(all, func(a, b field) int {
		return cmp.Or(strings.Compare(a.name, b.name), strings.Compare(a.part(), b.part()), a.rank()-b.rank())
	})
	var fields []field
	for _, f := range all {
		if last := len(fields) - 1; last < 0 || fields[last].name != f.name || fields[last].part() != f.part() {
			fields = append(fields, f)
		} else if fields[last].rank() == f.rank() {
			fields[last].ambiguous = true
		}
	}
	return fields
}

// rank is lowest for the field with the best claim to its name.
func (f *field) rank() int {
	if name, _, _ := strings.Cut(f.tag.Get("json"), ","); name != "" {
		return 2 * len(f.index)
	}
	return 2*len(f.index) + 1
}

func collectFields(t reflect.Type, prefix []int, behindPointer bool, open []reflect.Type) []field {
	var fields []field
	for i := range t.NumField() {
		sf := t.Field(i)
		parts := strings.Split(sf.Tag.Get("json"), ",")
		f := field{parts[0], append(slices.Clone(prefix), i), sf.Type, sf.Tag, parts[1:], behindPointer, false}
		inner, pointer := sf.Type, sf.Type.Kind() == reflect.Pointer
		if pointer {
			inner = inner.Elem()
		}
		switch {
		case sf.Tag.Get("json") == "-" && f.part() == abi.PartPayload && !hostFills(sf.Type):
		case sf.Anonymous && f.name == "" && f.part() == abi.PartPayload && inner.Kind() == reflect.Struct && !hostFills(inner):
			if !slices.Contains(open, inner) {
				fields = append(fields, collectFields(inner, f.index, behindPointer || pointer, append(open, inner))...)
			}
		case sf.IsExported():
			f.name = cmp.Or(f.name, sf.Name)
			fields = append(fields, f)
		}
	}
	return fields
}

// part names the part of the event that the field is read from.
func (f *field) part() string {
	return cmp.Or(f.tag.Get("memrt"), abi.PartPayload)
}

func (f *field) omittable() bool {
	return slices.Contains(f.options, "omitempty") || slices.Contains(f.options, "omitzero")
}

func (f *field) required() bool {
	return !f.omittable() && f.typ.Kind() != reflect.Pointer && !isOptional(f.typ)
}

// annotate copies the field's tags into its schema.
func (f *field) annotate(schema *abi.Schema) {
	schema.Description = f.tag.Get("doc")
	schema.Fallback = f.tag.Get("fallback")
	schema.Rare = f.tag.Get("rare")
	if values := f.tag.Get("enum"); values != "" {
		schema.Enum = strings.Split(values, ",")
	}
}
