package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/memrt/memrt/cmd/memrt/internal/appender"
	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/owner"
	"github.com/memrt/memrt/sdk/abi"
)

// schemaCheck is one call of `schema check`.
type schemaCheck struct {
	// shared holds the flags that apply to every file.
	shared    runtime.SchemaFile
	files     []runtime.SchemaFile
	plugins   []string
	recording string
}

func newSchemaCheck(a *app) *cobra.Command {
	var c schemaCheck
	cmd := &cobra.Command{
		Use:   "check [TYPE FILE]... [PLUGIN.wasm]...",
		Short: "Ask which plugins a writer's change would break",
		Long: `Ask which plugins new schemas, or a recording of a writer, would break. Nothing
is changed. Exits 1 if any would.

FILE is Avro (.avsc), Protobuf (.proto) or JSON Schema. For one of Debezium's
envelopes, TYPE is the table. Given plugins' files, it checks those, and needs
no store and no broker. Otherwise it checks the installed plugins.`,
		Example: `  memrt schema check ticket.opened ticket-opened.schema.json
  memrt schema check order.placed order.avsc plugins/*.wasm
  memrt schema check order.placed shop/orders.proto --message Order totals.wasm
  memrt schema check --events recording.jsonl`,
		Args: c.parse,
		RunE: func(cmd *cobra.Command, _ []string) error {
			check, which := c.againstStore, "installed plugins"
			if len(c.plugins) > 0 {
				check, which = c.againstFiles, "plugins"
			}
			impact, err := check(cmd.Context(), a)
			if err != nil {
				return err
			}
			err = a.print(impact, func(p *printer) { printImpact(p, impact) })
			if len(impact.Breaks) > 0 {
				return errors.New("the change would break " + which)
			}
			return err
		},
	}
	flags := cmd.Flags()
	flags.Var(nonEmpty(&c.recording), "events", "check the events in `FILE`, such as a recording of the writer")
	flags.Var(nonEmpty(&c.shared.Message), "message", "the records are the Protobuf message `NAME`, and not the file's first")
	flags.StringArrayVar(&c.shared.References, "reference", nil, "find the schemas that FILE refers to at `PATH`, a file or a folder; may be repeated")
	flags.Var(nonEmpty(&c.shared.Mapping), "mapping", "the source's `SETTINGS`, such as payload={value.order} or mapping=orders.toml")
	return cmd
}

func (c *schemaCheck) parse(_ *cobra.Command, args []string) error {
	var pairs []string
	for _, arg := range args {
		if strings.EqualFold(filepath.Ext(arg), ".wasm") {
			c.plugins = append(c.plugins, arg)
		} else {
			pairs = append(pairs, arg)
		}
	}
	switch {
	case len(pairs)%2 != 0 || len(pairs) == 0 && c.recording == "":
		return errors.New("give a TYPE and a FILE for each schema, or a recording with --events")
	case len(c.plugins) > 0 && c.recording != "":
		return errors.New("to try a plugin's file on a recording, run 'memrt contract test PLUGIN --events FILE'")
	}
	for ; len(pairs) > 0; pairs = pairs[2:] {
		file := c.shared
		file.EventType, file.Path = pairs[0], pairs[1]
		c.files = append(c.files, file)
	}
	return nil
}

func (c *schemaCheck) againstFiles(ctx context.Context, a *app) (impact runtime.Impact, err error) {
	for i := range c.files {
		if err := a.readSchemaFile(ctx, &c.files[i]); err != nil {
			return impact, err
		}
	}
	manifests := make([]*abi.Manifest, len(c.plugins))
	for i, path := range c.plugins {
		module, err := a.readModule(ctx, path)
		if err != nil {
			return impact, err
		}
		if manifests[i], err = runtime.Describe(ctx, module); err != nil {
			return impact, fmt.Errorf("%s: %w", path, err)
		}
	}
	return runtime.CheckSchemaFiles(ctx, c.files, manifests)
}

func (a *app) readSchemaFile(ctx context.Context, file *runtime.SchemaFile) (err error) {
	if file.IsJSONSchema() {
		file.Text, err = a.readSchema(ctx, file.Path)
	} else {
		file.Text, err = a.readText(ctx, file.Path)
	}
	return err
}

func (c *schemaCheck) againstStore(ctx context.Context, a *app) (runtime.Impact, error) {
	a.warnOfNoStore()
	request := runtime.ImpactRequest{Schemas: map[string]json.RawMessage{}}
	for _, file := range c.files {
		schemas, err := a.payloadSchemas(ctx, file)
		if err != nil {
			return runtime.Impact{}, err
		}
		for eventType, schema := range schemas {
			if request.Schemas[eventType] != nil {
				return runtime.Impact{}, usagef("the type %q is given twice", eventType)
			}
			request.Schemas[eventType] = schema
		}
	}
	if c.recording != "" {
		in, err := a.open(c.recording)
		if err != nil {
			return runtime.Impact{}, err
		}
		defer in.Close()
		if request.Events, err = interruptible(ctx, func() ([]event.Event, error) { return appender.ReadBatch(in.name, in) }); err != nil {
			return runtime.Impact{}, err
		}
	}
	return call(ctx, a, owner.Memory.Impact, request)
}

// payloadSchemas takes a JSON Schema that stands alone as the payload's own, as `schema set` does.
func (a *app) payloadSchemas(ctx context.Context, file runtime.SchemaFile) (map[string]json.RawMessage, error) {
	if err := a.readSchemaFile(ctx, &file); err != nil {
		return nil, err
	}
	if file.IsJSONSchema() && file.Mapping == "" && len(file.References) == 0 {
		return map[string]json.RawMessage{file.EventType: file.Text}, nil
	}
	return runtime.PayloadSchemas(ctx, file)
}

func printImpact(p *printer, impact runtime.Impact) {
	if len(impact.Checked) == 0 {
		p.linef("No installed plugin reads these event types.")
	}
	for _, plugin := range impact.Checked {
		verdict, messages := good("fits  "), []string(nil)
		for _, b := range impact.Breaks {
			if b.Plugin == plugin {
				verdict, messages = bad("breaks"), append(messages, b.Message)
			}
		}
		p.linef("%s  %s", verdict, bold(plugin))
		for _, message := range messages {
			p.text("        ", message)
		}
	}
}
