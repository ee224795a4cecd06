// Package recordfit holds a plugin to the schema of a topic's records: a file that a
// writer proposes, or the versions of a subject in a registry. It needs no store.
//
// It may import the binder, and the codec, fit, plugins, schema, schemaregistry, source and sources packages.
package recordfit

import (
	"encoding/json"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/memrt/memrt/internal/bind"
	"github.com/memrt/memrt/internal/drift"
	"github.com/memrt/memrt/runtime/internal/codec"
	"github.com/memrt/memrt/runtime/internal/fit"
	"github.com/memrt/memrt/runtime/internal/plugins"
	"github.com/memrt/memrt/runtime/internal/schema"
	"github.com/memrt/memrt/runtime/internal/source"
	"github.com/memrt/memrt/sdk/abi"
)

// payloads is what one schema of records says of the events that they become.
type payloads struct {
	source.Layout
	types  []string
	schema *schema.Schema
}

// newMapping takes settings that may leave the type to its caller.
func newMapping(settings url.Values, eventType string) (*source.Mapping, error) {
	if settings.Get("format") == "json" && !settings.Has("type") {
		settings = maps.Clone(settings)
		settings.Set("type", eventType)
	}
	return source.NewMapping(settings)
}

func payloadsOf(records codec.Codec, message string, mapping *source.Mapping, types []string) (p payloads, _ error) {
	value, err := records.Describe(message)
	if err != nil {
		return p, err
	}
	root, err := value.Root()
	if err != nil {
		return p, err
	}
	p.Layout = mapping.LayoutOf(root.Names())
	p.types = p.Types(types)
	p.schema, err = value.Within(p.Path...)
	return p, err
}

// misfit is one way in which a plugin does not fit a schema.
type misfit struct {
	plugins.Break
	// doubtful means that it may not concern the types that the plugin reads.
	doubtful bool
	// harmless means that the schema only lacks a field which the plugin can do without.
	harmless bool
}

// misfits also reports whether the plugin reads any of the types.
func (p *payloads) misfits(binder *bind.Binder) (found []misfit, reads bool, _ error) {
	for _, read := range binder.Reads {
		if read.EventType == "*" || !slices.ContainsFunc(p.types, func(t string) bool { return binder.Match(t) == read }) {
			continue
		}
		reads = true
		findings, err := fit.Check(binder.Manifest.Name, read, fit.Writer{EventType: read.EventType, Schema: p.schema, Events: new(drift.Survey), Decoded: true})
		if err != nil {
			return nil, reads, err
		}
		for _, f := range findings {
			if !strings.HasPrefix(f.Path, abi.PartPayload) || p.AddsText && f.Path == abi.PartPayload+".text" {
				continue
			}
			required := slices.ContainsFunc(read.Fields, func(field bind.Field) bool { return field.Path == f.Path && field.Required })
			found = append(found, misfit{
				Break:    plugins.Break{Plugin: binder.Manifest.Name, EventType: read.EventType, Field: f.Path, Message: f.Message},
				doubtful: p.Shared && !f.Certain,
				harmless: !required && (f.Risk == "absent" || f.Risk == "undeclared"),
			})
		}
	}
	return found, reads, nil
}

func binderOf(manifest *abi.Manifest) (*bind.Binder, error) {
	text, err := json.Marshal(manifest)
	if err != nil {
		return nil, err
	}
	return bind.New(text)
}
