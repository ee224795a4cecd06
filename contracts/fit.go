package contracts

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/memrt/memrt/internal/bind"
	"github.com/memrt/memrt/internal/drift"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/sdk/abi"
)

// checkFit reports the fields that some events lack, or have with another type.
// The host stops at an event's first mismatch, so each field is bound alone.
func (s *suite) checkFit(read *bind.Read, survey *drift.Survey, missing []bool) error {
	if s.base.Arrivals[read.Index].Misfits == 0 {
		return nil
	}
	arrived := s.arrived(read)
	// misfits holds, for each field, the offsets at which it or one around it does not fit.
	misfits := make([]map[uint64]bool, len(read.Fields))
	for i, schema := range isolate(read.Schema) {
		field := read.Fields[i]
		misfits[i] = map[uint64]bool{}
		if field.Parent >= 0 {
			maps.Copy(misfits[i], misfits[field.Parent])
		}
		if missing[i] {
			continue
		}
		// What a wildcard passes over is a fault only in a field that never fits.
		passedOver := read.Wildcard && !arrived[field.Path]
		found, first, mismatch, err := s.bindAlone(read, schema, passedOver, misfits[i])
		if err != nil {
			return err
		}
		if found > 0 {
			s.reportMisfit(read, field, survey, found, first, mismatch)
		}
	}
	return nil
}

// checkDrift reports the events that were meant for the plugin and that no dead letter shows, unless a finding has.
func (s *suite) checkDrift() {
	for _, d := range s.base.Drift {
		f := Finding{Check: checkFields, EventType: d.EventType, Field: d.Field}
		known := slices.ContainsFunc(s.report.Findings, func(other Finding) bool {
			return other.Status == Failed && other.EventType == f.EventType && other.Field == f.Field
		})
		switch {
		case known:
		case d.Field == "":
			f.Check = checkTypes
			s.report.fail(f, "%s %s. Read both types. If the other is no new name, give it a handler that does nothing, marked rare.", s.name, d.Message)
		default:
			s.report.fail(f, "%s %s. Declare the field as writers send it, or give that type a handler of its own.", s.name, d.Message)
		}
	}
}

// bindAlone counts the events that do not fit a schema, other than the known
// misfits, which it adds them to. It looks at the dead letters, and if asked, at what was passed over.
func (s *suite) bindAlone(
	read *bind.Read, schema *abi.Schema, passedOver bool, misfits map[uint64]bool,
) (found int, first *event.Event, why *bind.Mismatch, err error) {
	manifest, err := json.Marshal(abi.Manifest{Name: s.name, Version: "0", Reads: []abi.Read{{EventType: read.EventType, Schema: schema}}})
	if err != nil {
		return 0, nil, nil, fmt.Errorf("isolate a field of %s: %w", read.EventType, err)
	}
	binder, err := bind.New(manifest)
	if err != nil {
		return 0, nil, nil, err
	}
	var record bind.Record
	for _, e := range s.routed[read.Index] {
		letter, dead := s.dead[e.Offset]
		if misfits[e.Offset] || !passedOver && (!dead || letter.Kind != "mismatch") {
			continue
		}
		text := s.binder.Texts.Of(e.Type, e.Payload)
		if bind.NeedsHistory(e.Type) && letter.Field != abi.PartText {
			text = "the node's text"
		}
		stamp := bind.Stamp{Standing: string(e.Stamp.Standing), Source: e.Stamp.Source, Writer: e.Stamp.Writer, Route: e.Stamp.Route}
		if m := binder.Reads[0].Bind(&record, &bind.Event{Payload: e.Payload, Metadata: e.Metadata, Stamp: stamp, Text: text}); m != nil {
			found++
			if first == nil {
				first, why = e, m
			}
			misfits[e.Offset] = true
		}
	}
	return found, first, why, nil
}

var listIndex = regexp.MustCompile(`\[\d+\]`)

func (s *suite) reportMisfit(read *bind.Read, field bind.Field, survey *drift.Survey, found int, first *event.Event, why *bind.Mismatch) {
	f := Finding{Check: checkFields, EventType: read.EventType, Field: field.Path}
	subject, remedy := "it", "Declare it as writers send it."
	if listIndex.ReplaceAllString(why.Path, "[]") != field.Path {
		subject = fieldName(why.Path)
	}
	switch types := survey.Types(field.Path); {
	case why.Reason == "is missing":
		remedy = "Make it optional."
	case strings.HasPrefix(why.Reason, "is null"):
		remedy = "Let it be null, as a pointer does in Go."
	case subject == "it" && len(slices.DeleteFunc(slices.Clone(types), func(t string) bool { return t == "null" })) > 1:
		remedy = fmt.Sprintf("Writers send it as %s, so read it as raw JSON.", strings.Join(types, " or "))
	}
	status, extent := Failed, fmt.Sprintf("%d of %s do not fit, such as %s", found, count(survey.Events(), "real event"), s.input.place(first.ID))
	if found == 1 {
		extent = fmt.Sprintf("1 of %s does not fit, %s", count(survey.Events(), "real event"), s.input.place(first.ID))
	}
	if _, dead := s.dead[first.Offset]; !dead && (read.Rare != "" || field.Schema.Rare != "") {
		status = Warning
	}
	s.report.add(f, status, "%s reads %s from %s, but %s: %s %s. %s", s.name, fieldName(field.Path), read.EventType, extent, subject, why.Reason, remedy)
}

// isolate returns a schema for each property in s, at any depth, that binds
// that property alone. They are in the order of bind.Read.Fields.
func isolate(s *abi.Schema) (alone []*abi.Schema) {
	if s == nil {
		return nil
	}
	keep := func(change func(*abi.Schema)) {
		c := *s
		change(&c)
		alone = append(alone, &c)
	}
	switch {
	case s.Type.Base() == "array":
		for _, item := range isolate(s.Items) {
			keep(func(c *abi.Schema) { c.Items = item })
		}
	case s.Type.Base() != "object":
	case s.AdditionalProperties != nil:
		for _, value := range isolate(s.AdditionalProperties) {
			keep(func(c *abi.Schema) { c.AdditionalProperties = value })
		}
	default:
		for _, name := range slices.Sorted(maps.Keys(s.Properties)) {
			for i, property := range append([]*abi.Schema{hollow(s.Properties[name])}, isolate(s.Properties[name])...) {
				keep(func(c *abi.Schema) {
					c.Properties, c.Required = map[string]*abi.Schema{name: property}, nil
					if i == 0 && slices.Contains(s.Required, name) {
						c.Required = []string{name}
					}
				})
			}
		}
	}
	return alone
}

// hollow demands nothing of the properties in s. Those that lead to a fallback
// stay, because an absent object counts as present if a fallback in it is.
func hollow(s *abi.Schema) *abi.Schema {
	if s == nil {
		return &abi.Schema{}
	}
	c := *s
	c.Properties, c.Required = map[string]*abi.Schema{}, nil
	if s.Items != nil {
		c.Items = hollow(s.Items)
	}
	if s.AdditionalProperties != nil {
		c.AdditionalProperties = hollow(s.AdditionalProperties)
	}
	for name, property := range s.Properties {
		if inner := hollow(property); len(inner.Properties) > 0 {
			c.Properties[name] = inner
		} else if inner.Fallback != "" {
			c.Properties[name] = &abi.Schema{Fallback: inner.Fallback}
		}
	}
	return &c
}
