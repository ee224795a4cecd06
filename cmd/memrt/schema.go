package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/owner"
)

func newSchema(a *app) *cobra.Command {
	return withChildren(&cobra.Command{Use: "schema", Short: "Hold event types to JSON Schemas"},
		newSchemaSet(a), newSchemaCheck(a),
		command("list", "List the event types that have a schema", a.listSchemas),
		command("show TYPE", "Print the schema of an event type", a.showSchema),
		command("remove TYPE", "Stop checking appends of a type", func(ctx context.Context, args []string) error {
			return show(ctx, a, owner.Memory.RemoveSchema, args[0], func(p *printer, schema runtime.Schema) {
				p.linef("Removed the schema of %s.", accent(schema.EventType))
			})
		}),
	)
}

func newSchemaSet(a *app) *cobra.Command {
	var force bool
	cmd := &cobra.Command{
		Use:   "set TYPE FILE",
		Short: "Check every later append of a type against a schema",
		Long: `Register the JSON Schema of an event type's payload, for every tenant. It replaces
an earlier one, and is refused if it would break an installed plugin.`,
		Example: "  memrt schema set ticket.opened ticket-opened.schema.json",
		RunE: func(cmd *cobra.Command, args []string) error {
			text, err := a.readSchema(cmd.Context(), args[1])
			if err != nil {
				return err
			}
			request := runtime.SchemaRequest{EventType: args[0], Schema: text, Force: force}
			return offerForce(show(cmd.Context(), a, owner.Memory.SetSchema, request, func(p *printer, schema runtime.Schema) {
				p.linef("Appends of %s are now checked against this schema.", accent(schema.EventType))
			}))
		},
	}
	cmd.Flags().BoolVar(&force, "force", false, "register it although it breaks an installed plugin")
	return cmd
}

// readSchema reads a file of JSON, and names the line at which it is not.
func (a *app) readSchema(ctx context.Context, path string) (json.RawMessage, error) {
	text, err := a.readText(ctx, path)
	if err != nil {
		return nil, err
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(text, new(json.RawMessage))); ok {
		line := 1 + bytes.Count(text[:max(syntax.Offset-1, 0)], []byte{'\n'})
		return nil, fmt.Errorf("%s: line %d: the schema is not valid JSON: %w", inputName(path), line, syntax)
	}
	return text, nil
}

func (a *app) listSchemas(ctx context.Context, _ []string) error {
	schemas, err := list(ctx, a, owner.Memory.Schemas)
	if err != nil {
		return err
	}
	return a.print(schemas, func(p *printer) {
		var rows [][]any
		for _, schema := range schemas {
			source := "registered"
			if schema.Builtin {
				source = "built in"
			}
			rows = append(rows, []any{schema.EventType, source})
		}
		p.table([]string{"TYPE", "SCHEMA"}, rows)
	})
}

func (a *app) showSchema(ctx context.Context, args []string) error {
	schemas, err := list(ctx, a, owner.Memory.Schemas)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(schemas, func(schema runtime.Schema) bool { return schema.EventType == args[0] })
	switch {
	case i < 0:
		return fmt.Errorf("%q has no schema: 'memrt schema list' shows the types that do", args[0])
	case a.json:
		return a.out.json(schemas[i])
	}
	return a.out.indentedJSON(schemas[i].Schema)
}
