package main

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/owner"
	"github.com/memrt/memrt/sdk/abi"
)

func newPluginInspect(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "inspect NAME|FILE",
		Short: "Show what a plugin may read, and its queries",
		Long: `Show the fields that a plugin may read, how it keeps its state, and its queries.
For an installed plugin, also show how often each field has arrived. A FILE ends
in .wasm or has a slash.`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if strings.HasSuffix(args[0], ".wasm") || strings.Contains(args[0], "/") {
				return a.inspectFile(cmd.Context(), args[0])
			}
			request := runtime.ProjectionRequest{Tenant: a.tenant, Plugin: args[0]}
			return show(cmd.Context(), a, owner.Memory.Inspect, request, func(p *printer, inspection runtime.Inspection) {
				printManifest(p, inspection.Manifest, inspection.Arrivals)
				p.linef("")
				p.table(nil, [][]any{
					{dim("Installed"), origin(inspection.Plugin)},
					{dim("SHA-256"), inspection.Hash},
					{dim("Tenants"), joinOr(inspection.Tenants, "all")},
					{dim("Roles held"), roleWords(inspection.Roles)},
					{dim("Rolls back to"), cmp.Or(inspection.Previous, "nothing")},
				})
				p.linef("")
				printProjections(p, inspection.Projection)
			})
		},
	}
}

func (a *app) inspectFile(ctx context.Context, path string) error {
	module, err := a.readModule(ctx, path)
	if err != nil {
		return err
	}
	manifest, err := runtime.Describe(ctx, module)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return a.print(map[string]any{"name": manifest.Name, "version": manifest.Version, "manifest": manifest},
		func(p *printer) { printManifest(p, manifest, nil) })
}

func printManifest(p *printer, manifest *abi.Manifest, arrivals []runtime.Arrivals) {
	p.linef("%s %s", bold(manifest.Name), manifest.Version)
	p.text("", manifest.Description)
	p.text("", stateWords(manifest))
	if manifest.OnFault == abi.FaultHalt {
		p.linef("It halts at an event that it cannot fold.")
	}
	if len(manifest.Roles) > 0 {
		p.linef("It offers to hold the role of %s.", roleWords(manifest.Roles))
	}
	for _, read := range manifest.Reads {
		heading, seen := "", map[string]string{}
		for _, got := range arrivals {
			if got.EventType != read.EventType {
				continue
			}
			heading = "  " + count(got.Events, "event")
			if got.Misfits > 0 {
				heading += fmt.Sprintf(", and %d that did not fit", got.Misfits)
			}
			for _, field := range got.Fields {
				if got.Events > 0 {
					seen[field.Path] = "in " + count(field.Events, "event")
				}
			}
		}
		p.linef("\nReads %s%s", accent(read.EventType), dim(heading))
		p.table(nil, fieldRows("", read.Schema, seen))
		if len(read.Text) > 0 {
			p.linef("  %s %s", dim("gives recall text from"), strings.Join(read.Text, ", "))
		}
	}
	for _, table := range manifest.Tables {
		p.linef("\nKeeps the table %s", accent(table.Name))
		if len(table.Row.Properties) == 0 {
			p.linef("  %s %s", dim("each row:"), typeName(table.Row))
		}
		p.table(nil, fieldRows("", table.Row, nil))
	}
	for _, query := range manifest.Queries {
		p.linef("\nAnswers %s", accent(query.Name))
		p.text("  ", query.Description)
		if query.AsOf {
			p.linef("  %s", dim("It answers about the past with no replay."))
		}
		p.table(nil, fieldRows("", query.Arguments, nil))
		for _, example := range query.Examples {
			p.linef("  %s %s", dim("for example"), string(example))
		}
	}
}

func stateWords(manifest *abi.Manifest) string {
	switch {
	case manifest.PerEntity:
		return "Its state is in tables on disk, and each row belongs to one entity."
	case len(manifest.Tables) > 0:
		return "Its state is in tables on disk."
	case manifest.Segments:
		return "Its state is in memory, and is saved as segments, each for one range of the log."
	default:
		return "Its state is in memory, and is saved as whole images."
	}
}

// fieldRows lists the leaves of a declaration, with what seen says of each path.
func fieldRows(prefix string, schema *abi.Schema, seen map[string]string) (rows [][]any) {
	if schema == nil {
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(schema.Properties)) {
		field, path := schema.Properties[name], prefix+name
		need := "optional"
		if slices.Contains(schema.Required, name) {
			need = "required"
		}
		if field.Fallback != "" {
			need += ", or else " + field.Fallback
		}
		inner, step := field, "."
		for inner.Items != nil {
			inner, step = inner.Items, "[]"+step
		}
		if len(field.Properties) == 0 || need != "required" {
			rows = append(rows, []any{"  " + path, typeName(field), need, dim(cmp.Or(seen[path], field.Description))})
		}
		rows = append(rows, fieldRows(path+step, inner, seen)...)
	}
	return rows
}

func typeName(schema *abi.Schema) string {
	switch {
	case len(schema.Enum) > 0:
		return strings.Join(schema.Enum, "|")
	case schema.Items != nil:
		return "list of " + typeName(schema.Items)
	case schema.AdditionalProperties != nil:
		return "map of " + typeName(schema.AdditionalProperties)
	}
	return cmp.Or(schema.Format, schema.ContentEncoding, schema.Type.Base(), "any JSON")
}
