// Package fit holds a plugin's declaration against what is known of a writer:
// its schema, and its real events. It does no I/O.
//
// It may import the binder, internal/drift, the schema package and sdk/abi.
package fit

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/memrt/memrt/internal/bind"
	"github.com/memrt/memrt/internal/drift"
	"github.com/memrt/memrt/runtime/internal/schema"
	"github.com/memrt/memrt/sdk/abi"
)

// Writer is what is known of the events of one type.
type Writer struct {
	EventType string
	// Schema may be nil.
	Schema *schema.Schema
	// Events surveys real events, perhaps only a sample of them.
	Events *drift.Survey
	// Arrived names the paths known to be in some event outside the sample.
	Arrived map[string]bool
	// Decoded means that the schema describes decoded records, so its formats and bounds are those of their types.
	Decoded bool
}

// Finding is one way in which a declaration and a writer do not fit.
type Finding struct {
	Path    string
	Message string
	// Certain findings lose data for sure. The others only may.
	Certain bool
	// Risk names what may go wrong, the same way whatever the evidence.
	Risk string
	// Suggests means that the writer has a similar path.
	Suggests bool
}

// Check returns all that is wrong between a declaration and a writer.
func Check(plugin string, read *bind.Read, w Writer) ([]Finding, error) {
	c := checker{Writer: w, plugin: plugin, read: read}
	for _, path := range w.Events.Paths() {
		c.candidate(path)
	}
	if w.Schema != nil {
		var err error
		if c.root, err = w.Schema.Root(); err != nil {
			return nil, err
		}
		for _, path := range c.root.Paths(abi.PartPayload) {
			c.candidate(path)
		}
	}
	if payload := read.Schema.Properties[abi.PartPayload]; payload != nil && payload.Rare == "" {
		c.value(abi.PartPayload, payload, c.root, w.Schema != nil)
	}
	if metadata := read.Schema.Properties[abi.PartMetadata]; metadata != nil && metadata.Rare == "" {
		c.value(abi.PartMetadata, metadata, schema.Place{}, false)
	}
	// A declaration none of whose fields is known anywhere can only yield zeros.
	if c.known == 0 && w.Events.Events() > 0 && !read.NeedsText {
		for i := range c.findings {
			c.findings[i].Certain = true
		}
	}
	return c.findings, nil
}

type checker struct {
	Writer
	plugin string
	read   *bind.Read
	root   schema.Place
	// candidates are the writer's paths that the plugin does not read.
	candidates drift.Survey
	// known counts the declared leaves that the writer has.
	known    int
	findings []Finding
}

func (c *checker) candidate(path string) {
	if !slices.ContainsFunc(c.read.Fields, func(f bind.Field) bool { return f.Path == path }) {
		c.candidates.AddPath(path)
	}
}

func (c *checker) report(path, risk string, certain bool, format string, args ...any) {
	message := fmt.Sprintf("%s reads %q from %s, but ", c.plugin, drift.Display(path), c.EventType) + fmt.Sprintf(format, args...)
	c.findings = append(c.findings, Finding{Path: path, Message: message, Certain: certain, Risk: risk, Suggests: c.nearest(path) != ""})
}

// value checks a declared value and all within it. described says whether the
// writer's schema has anything to say there.
func (c *checker) value(path string, declared *abi.Schema, place schema.Place, described bool) {
	if declared == nil || described && !c.types(path, declared, place) {
		return
	}
	switch {
	case declared.Items != nil:
		c.value(path+"[]", declared.Items, place.Items(), described)
	case declared.AdditionalProperties != nil:
		c.value(path+".*", declared.AdditionalProperties, place.Values(), described)
	}
	for _, name := range slices.Sorted(maps.Keys(declared.Properties)) {
		if property := declared.Properties[name]; property != nil {
			c.member(path, name, property, slices.Contains(declared.Required, name), place, described)
		}
	}
}

func (c *checker) member(parent, name string, declared *abi.Schema, required bool, place schema.Place, described bool) {
	path := parent + "." + name
	var m schema.Member
	if described {
		m = place.Member(name)
	}
	seen := c.Arrived[path] || c.Events.Has(path)
	if declared.Fallback != "" {
		legacy, legacySeen := c.legacy(path, declared.Fallback)
		seen, m.Required, m.Forbidden = seen || legacySeen, m.Required || legacy.Required, m.Forbidden && legacy.Forbidden
		if !m.Declared && legacy.Declared {
			m = legacy
		}
	}
	switch {
	case declared.Rare != "" && !required && !m.Declared:
	case m.Forbidden && !hasFallback(declared):
		c.report(path, "absent", true, "its schema allows no such field.%s", c.suggestion(path))
	case !seen && declared.Rare == "" && !hasFallback(declared) && c.absent(path, m.Declared, described && parent == abi.PartPayload && len(place.Names()) > 0):
	default:
		if len(declared.Properties) == 0 {
			c.known++
		}
		switch {
		case described && required && !m.Required && !hasFallback(declared):
			c.report(path, "optional", false, "its schema does not require that field, and an event without it would be a dead letter.%s", c.renamed(path, m))
		case described && !m.Declared && !hasFallback(declared):
			c.report(path, "undeclared", false, "its schema does not name that field.%s", c.renamed(path, m))
		}
		c.value(path, declared, m.Place, described && m.Declared)
	}
}

// hasFallback reports whether something within a declared object has a legacy
// path, in which case the object itself need not be there.
func hasFallback(declared *abi.Schema) bool {
	for _, property := range declared.Properties {
		if property != nil && (property.Fallback != "" || hasFallback(property)) {
			return true
		}
	}
	return false
}

// legacy describes the fallback of the field at path.
func (c *checker) legacy(path, fallback string) (m schema.Member, seen bool) {
	part, _, _ := strings.Cut(path, ".")
	if c.Schema != nil && part == abi.PartPayload {
		m = schema.Member{Place: c.root, Required: true}
		for name := range strings.SplitSeq(fallback, ".") {
			required := m.Required
			m = m.Member(name)
			m.Required = m.Required && required
		}
	}
	return m, c.Events.Has(part + "." + fallback)
}

// absent judges a field that no real event has, and reports whether it found fault.
// listed says that the schema sets out to list the fields at that level.
func (c *checker) absent(path string, declared, listed bool) bool {
	suggestion, events := c.suggestion(path), c.Events.Events()
	switch {
	case declared && (suggestion == "" || !c.Events.Has(c.nearest(path)) || c.inSchema(c.nearest(path))):
		return false
	case events == 1:
		c.report(path, "absent", suggestion != "" || listed, "the only real event lacks it.%s", suggestion)
	case events > 1:
		c.report(path, "absent", suggestion != "" || listed, "none of %d real events has it.%s", events, suggestion)
	case suggestion != "" && c.Schema != nil || listed:
		c.report(path, "absent", true, "its schema has no such field.%s", suggestion)
	default:
		return false
	}
	return true
}

func (c *checker) inSchema(path string) bool {
	return c.Schema != nil && slices.Contains(c.root.Paths(abi.PartPayload), path)
}

// nearest returns the writer's path that was probably meant, or "". A refusal
// rests on it, so between payload and metadata only the very same name counts.
func (c *checker) nearest(path string) string {
	found := c.candidates.Nearest(path)
	part := func(path string) string { return path[:max(0, strings.IndexByte(path, '.'))] }
	name := func(path string) string { return path[strings.LastIndexByte(path, '.')+1:] }
	if part(found) != part(path) && name(found) != name(path) {
		return ""
	}
	return found
}

func (c *checker) suggestion(path string) string {
	if nearest := c.nearest(path); nearest != "" {
		return fmt.Sprintf(" Did you mean %q?", drift.Display(nearest))
	}
	return ""
}

func (c *checker) renamed(path string, m schema.Member) string {
	if m.Declared {
		return ""
	}
	return c.suggestion(path)
}

// types compares a declared type with the schema's, and reports whether they overlap.
func (c *checker) types(path string, declared *abi.Schema, place schema.Place) bool {
	want, may := declared.Type.Base(), place.Types()
	if want == "" || may == nil {
		return true
	}
	fits := func(t string) bool {
		return t == want || t == "integer" && want == "number" || t == "null" && declared.Type.Nullable()
	}
	misfits := slices.DeleteFunc(slices.Clone(may), fits)
	if slices.Contains(misfits, "number") {
		misfits = slices.DeleteFunc(misfits, func(t string) bool { return t == "integer" })
	}
	if !slices.ContainsFunc(may, func(t string) bool { return t != "null" && fits(t) }) {
		c.report(path, "type", true, "as %s, and its schema makes it %s.", want, strings.Join(misfits, " or "))
		return false
	}
	if len(misfits) > 0 {
		c.report(path, "type "+strings.Join(misfits, ","), false, "as %s, and its schema also allows %s, which would be a dead letter.", want, strings.Join(misfits, " or "))
	}
	if c.Decoded {
		c.spelling(path, declared, place)
	}
	for _, value := range place.Strings() {
		if len(declared.Enum) > 0 && !slices.Contains(declared.Enum, value) {
			c.report(path, "value "+value, false, "not its value %q, which its schema allows.", value)
		}
	}
	return true
}
