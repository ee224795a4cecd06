package plugins

import (
	"bytes"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/memrt/memrt/internal/samejson"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/registry"
	"github.com/memrt/memrt/runtime/internal/schema"
	"github.com/memrt/memrt/sdk/abi"
)

// SchemaRequest registers the JSON Schema of an event type's payload, for every
// tenant. It replaces an earlier one.
type SchemaRequest struct {
	EventType string
	Schema    json.RawMessage
	// Force registers it although it breaks an installed plugin.
	Force bool
}

// Schema is what appends of one event type are checked against.
type Schema struct {
	EventType string          `json:"event_type"`
	Schema    json.RawMessage `json:"schema"`
	Builtin   bool            `json:"builtin"`
}

// Schemas lists the built-in and the registered schemas, by event type.
func (s *Service) Schemas(context.Context) ([]Schema, error) {
	if s.Background.Closing.Err() != nil {
		return nil, fault.ErrClosed
	}
	schemas := s.Setup.Current().Schemas
	var all []Schema
	for _, eventType := range slices.Sorted(maps.Keys(schemas)) {
		all = append(all, Schema{eventType, schemas[eventType].Source, schemas[eventType].Builtin})
	}
	return all, nil
}

// SetSchema registers a schema, which later appends must fit. Stored events stay
// as they are. Unless forced, it fails with [ErrContract] if a writer that kept
// to the schema could break an installed plugin.
func (s *Service) SetSchema(ctx context.Context, request SchemaRequest) (Schema, error) {
	done, err := s.Setup.Administer(ctx)
	if err != nil {
		return Schema{}, err
	}
	defer done()
	if builtin := schema.Builtins()[request.EventType]; builtin != nil {
		return Schema{}, fault.Invalid("%s is built in, and its schema cannot be changed", request.EventType)
	}
	parsed, err := parseSchema(request.EventType, request.Schema)
	if err != nil {
		return Schema{}, err
	}
	result := Schema{EventType: request.EventType, Schema: parsed.Source}
	if samejson.Equal(s.Setup.Current().Registry.Schemas[request.EventType], parsed.Source) && s.Setup.Current().Schemas[request.EventType] != nil {
		return result, nil
	}
	if !request.Force {
		impact, err := s.Impact(ctx, ImpactRequest{Schemas: map[string]json.RawMessage{request.EventType: parsed.Source}})
		if err != nil {
			return Schema{}, err
		}
		var lines []string
		for _, b := range impact.Breaks {
			lines = append(lines, b.Message)
		}
		if len(lines) > 0 {
			return Schema{}, fault.Contract("the schema of %s was not registered:\n  %s\nUpgrade the plugins first, or register it as it is with --force.",
				request.EventType, strings.Join(lines, "\n  "))
		}
	}
	if err := registry.SetSchema(ctx, s.Log, request.EventType, parsed.Source); err != nil {
		return Schema{}, err
	}
	return result, s.Setup.Refresh(ctx, nil)
}

// RemoveSchema stops checking appends of an event type.
func (s *Service) RemoveSchema(ctx context.Context, eventType string) (Schema, error) {
	done, err := s.Setup.Administer(ctx)
	if err != nil {
		return Schema{}, err
	}
	defer done()
	switch known := s.Setup.Current().Schemas[eventType]; {
	case known == nil:
		return Schema{}, fault.NotFound("%.200q has no schema", eventType)
	case known.Builtin:
		return Schema{}, fault.Invalid("%s is built in, and its schema cannot be removed", eventType)
	default:
		if err := registry.SetSchema(ctx, s.Log, eventType, nil); err != nil {
			return Schema{}, err
		}
		return Schema{EventType: eventType, Schema: known.Source}, s.Setup.Refresh(ctx, nil)
	}
}

func parseSchema(eventType string, source []byte) (*schema.Schema, error) {
	if err := event.CheckName("the event type", eventType); err != nil {
		return nil, err
	}
	if eventType == "" || strings.Contains(eventType, "*") || strings.HasPrefix(eventType, abi.ReservedPrefix) {
		return nil, fault.Invalid("%q cannot have a schema: name one event type that a writer may append", eventType)
	}
	if len(source) > schema.MaxBytes {
		return nil, fault.TooLarge("the schema of %s is %d bytes, past the limit of %d KiB", eventType, len(source), schema.MaxBytes>>10)
	}
	var compact bytes.Buffer
	if err := json.Compact(&compact, source); err != nil {
		return nil, fault.Invalid("the schema of %s is not JSON: %w", eventType, err)
	}
	parsed := schema.New(compact.Bytes())
	root, err := parsed.Root()
	if err != nil {
		return nil, fault.Invalid("%s: %w", eventType, err)
	}
	if types := root.Types(); types != nil && !slices.Contains(types, "object") {
		return nil, fault.Invalid("the schema of %s allows no object, so no payload could fit it", eventType)
	}
	return parsed, nil
}
