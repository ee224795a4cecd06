package plugins

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/memrt/memrt/internal/bind"
	"github.com/memrt/memrt/internal/drift"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/fit"
	"github.com/memrt/memrt/runtime/internal/projection"
	"github.com/memrt/memrt/runtime/internal/schema"
	"github.com/memrt/memrt/sdk/abi"
)

// ImpactRequest describes what a writer is about to emit.
type ImpactRequest struct {
	// Schemas are payload schemas, by event type.
	Schemas map[string]json.RawMessage `json:"schemas,omitempty"`
	// Events are a recording of the writer.
	Events []event.Event `json:"events,omitempty"`
}

// Impact lists the installed plugins that a writer's change would break.
type Impact struct {
	// Checked names the installed plugins that read any of the event types.
	Checked []string `json:"checked"`
	Breaks  []Break  `json:"breaks"`
}

// Break is one way in which a plugin and a writer do not fit.
type Break struct {
	Plugin    string `json:"plugin"`
	EventType string `json:"event_type"`
	Field     string `json:"field,omitempty"`
	Message   string `json:"message"`
}

// proposal is what a writer is about to emit for one event type.
type proposal struct {
	// schema is nil if it stays as it is.
	schema *schema.Schema
	events []event.Event
}

// Impact says which installed plugins a writer's new schemas or events would
// break. It changes nothing.
func (s *Service) Impact(ctx context.Context, request ImpactRequest) (Impact, error) {
	proposals, err := proposalsOf(request)
	if err != nil {
		return Impact{}, err
	}
	tenants, err := s.Eraser.ReadableTenants(ctx)
	if err != nil {
		return Impact{}, err
	}
	impact := Impact{Checked: []string{}, Breaks: []Break{}}
	for _, eventType := range slices.Sorted(maps.Keys(proposals)) {
		now, err := s.writerOf(ctx, eventType, tenants)
		if err != nil {
			return Impact{}, err
		}
		for _, p := range s.Setup.Current().Sorted() {
			read := p.Match(eventType)
			if read == nil || read.EventType == "*" {
				continue
			}
			findings, err := proposals[eventType].against(p.Binder, read, now)
			if err != nil {
				return Impact{}, err
			}
			impact.Checked = append(impact.Checked, p.Name())
			for _, f := range findings {
				impact.Breaks = append(impact.Breaks, Break{Plugin: p.Name(), EventType: eventType, Field: f.Path, Message: f.Message})
			}
		}
	}
	slices.Sort(impact.Checked)
	impact.Checked = slices.Compact(impact.Checked)
	return impact, nil
}

func proposalsOf(request ImpactRequest) (map[string]proposal, error) {
	if len(request.Schemas) == 0 && len(request.Events) == 0 {
		return nil, fault.Invalid("there is nothing to check: give a schema or some events")
	}
	proposals := map[string]proposal{}
	for eventType, source := range request.Schemas {
		parsed, err := parseSchema(eventType, source)
		if err != nil {
			return nil, err
		}
		proposals[eventType] = proposal{schema: parsed}
	}
	for i, e := range request.Events {
		if err := e.Normalize(); err != nil {
			return nil, fault.AtIndex(err, i)
		}
		p := proposals[e.Type]
		p.events = append(p.events, e)
		proposals[e.Type] = p
	}
	return proposals, nil
}

// against returns what would go wrong for one declaration: whatever is certain
// to, and whatever may that could not before. now is the writer as it stands.
func (p proposal) against(binder *bind.Binder, read *bind.Read, now fit.Writer) ([]fit.Finding, error) {
	plugin := binder.Manifest.Name
	next := fit.Writer{EventType: now.EventType, Schema: p.schema, Events: new(drift.Survey)}
	if p.schema == nil && now.Schema != nil && now.Schema.Builtin {
		next.Schema = now.Schema
	}
	for _, e := range p.events {
		next.Events.Add(e.Payload, e.Metadata)
	}
	before, err := fit.Check(plugin, read, now)
	if err != nil {
		return nil, err
	}
	findings, err := fit.Check(plugin, read, next)
	if err != nil {
		return nil, err
	}
	findings = slices.DeleteFunc(findings, func(f fit.Finding) bool {
		stood := slices.ContainsFunc(before, func(b fit.Finding) bool { return b.Path == f.Path && b.Risk == f.Risk })
		// Metadata is up to each writer, so one that sends less of it breaks nothing.
		dropped := now.Events.Has(f.Path) && strings.HasPrefix(f.Path, abi.PartPayload)
		return !f.Certain && (stood || f.Risk == "absent" && !dropped)
	})
	for _, f := range fit.Renames(plugin, read, now, next) {
		if !slices.ContainsFunc(findings, func(known fit.Finding) bool { return known.Path == f.Path }) {
			findings = append(findings, f)
		}
	}
	// A wildcard is meant to pass over some events, so only the loss of a type
	// that it takes today is a break.
	if read.Wildcard {
		if slices.ContainsFunc(before, func(b fit.Finding) bool { return b.Certain }) || now.Events.Events() == 0 && now.Schema == nil {
			return nil, nil
		}
	}
	return p.withMismatches(findings, binder, read), nil
}

// withMismatches binds the proposed events, and adds each field that fails once.
func (p proposal) withMismatches(findings []fit.Finding, binder *bind.Binder, read *bind.Read) []fit.Finding {
	const maxFields = 20
	var record bind.Record
	reported := map[string]bool{}
	for i, e := range p.events {
		bound := projection.Bindable(&e)
		bound.Text = binder.Texts.Of(e.Type, e.Payload)
		if bind.NeedsHistory(e.Type) {
			bound.Text = e.EntityID // It comes from the node's history, which a recording need not hold.
		}
		if m := read.Bind(&record, &bound); m != nil && !read.Excuses(e.Type, m) && !reported[m.Path] && len(reported) < maxFields {
			reported[m.Path] = true
			letter := projection.Letter{EventType: e.Type, Field: m.Path, Reason: m.Error()}
			findings = withMismatch(findings, binder.Manifest.Name, letter, fmt.Sprintf("event %d of that type", i+1))
		}
	}
	return findings
}
