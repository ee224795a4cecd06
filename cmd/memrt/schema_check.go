package main

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/spf13/cobra"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/owner"
)

func init() { register("schema", newSchemaCheck) }

func newSchemaCheck(a *app) *cobra.Command {
	var recording string
	cmd := &cobra.Command{
		Use:   "check [TYPE FILE]...",
		Short: "Ask which installed plugins a writer's change would break",
		Long: `Ask which installed plugins new schemas, or a recording of a writer, would break.
Nothing is changed. Exits 1 if any would.`,
		Example: `  memrt schema check ticket.opened ticket-opened.schema.json
  memrt schema check --events recording.jsonl`,
		Annotations: annotations(readsStore),
		Args: func(_ *cobra.Command, args []string) error {
			if len(args)%2 != 0 || len(args) == 0 && recording == "" {
				return errors.New("give a TYPE and a FILE for each schema, or a recording with --events")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			request, err := a.readChange(cmd.Context(), args, recording)
			if err != nil {
				return err
			}
			impact, err := call(cmd.Context(), a, owner.Memory.Impact, request)
			if err != nil {
				return err
			}
			if err = a.print(impact, func(p *printer) { printImpact(p, impact) }); len(impact.Breaks) > 0 {
				return errors.New("the change would break installed plugins")
			}
			return err
		},
	}
	cmd.Flags().Var(nonEmpty(&recording), "events", "check the events in `FILE`, such as a recording of the writer")
	return cmd
}

func (a *app) readChange(ctx context.Context, pairs []string, recording string) (request runtime.ImpactRequest, err error) {
	request.Schemas = map[string]json.RawMessage{}
	for ; len(pairs) > 0; pairs = pairs[2:] {
		if request.Schemas[pairs[0]] != nil {
			return request, usagef("the type %q is given twice", pairs[0])
		}
		if request.Schemas[pairs[0]], err = a.readSchema(ctx, pairs[1]); err != nil {
			return request, err
		}
	}
	if recording != "" {
		request.Events, err = a.readBatch(ctx, recording)
	}
	return request, err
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
