package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/owner"
)

func newSourceTry(a *app) *cobra.Command {
	var (
		request runtime.SampleRequest
		schemas bool
	)
	cmd := &cobra.Command{
		Use:   "try kafka://BROKERS/TOPIC[?MAPPING]",
		Short: "Show the events that a topic's records would become, and store nothing",
		Long: `Read a topic's newest records, and print the events that a mapping makes of them.
Nothing is stored. Exits 1 if any record would be a dead letter.

memrt's envelopes and CloudEvents need no mapping. For bare JSON, give settings
in the URL's query, or in a TOML file named by mapping=FILE:

  type, entity, tenant, id, timestamp, metadata.NAME
                     text, with {key}, {header.NAME} or {value.PATH} in it
  timestamp_unit     s, ms, us or ns, for a timestamp that is a number
  payload            {value.PATH}, if the payload is only a part of the value
  format             debezium, for its change events
  filter             keep only records like {value.status}=paid; may be repeated
  text               what recall searches, such as {value.title}
  tombstone          the type of a tombstone's event, or skip
  registry           the URL of a schema registry, for Avro and Protobuf
  key_format         integer, for keys that are binary integers
  start              earliest, latest or a time
  tenants, projects, origins, sources
                     what the records may claim; repeat one for several

For TLS and SASL set MEMRT_SOURCE_TLS, _SASL, _USERNAME and _PASSWORD.`,
		Example: `  memrt source try kafka://localhost:9092/events
  memrt source try 'kafka://localhost:9092/orders?type=order.placed&entity=order:{value.id}'
  memrt source try 'kafka://localhost:9092/orders?mapping=orders.toml' --limit 1000`,
		RunE: func(cmd *cobra.Command, args []string) error {
			sources, err := parseSources(args[0])
			if err != nil {
				return err
			} else if len(sources) > 1 {
				return usagef("sample one topic at a time")
			}
			request.Source = sources[0]
			if schemas {
				if request.Schemas, err = list(cmd.Context(), a, owner.Memory.Schemas); err != nil {
					return err
				}
			}
			sampled, err := runtime.SampleSource(cmd.Context(), request)
			if err != nil {
				return err
			}
			return a.reportSample(sampled)
		},
	}
	cmd.Flags().Var(atLeast(1, &request.Limit), "limit", "read `N` records, spread over the partitions (default 20)")
	cmd.Flags().BoolVar(&schemas, "schemas", false, "also check the schemas that are registered in the store")
	return cmd
}

func (a *app) reportSample(sampled []runtime.SampledRecord) error {
	var admitted, refused int
	for _, r := range sampled {
		if r.Event != nil {
			admitted++
		} else if r.Reason != "" {
			refused++
		}
	}
	skipped := len(sampled) - admitted - refused
	err := a.print(map[string]any{"records": sampled, "admitted": admitted, "refused": refused, "skipped": skipped}, func(p *printer) {
		for _, r := range sampled {
			if r.Event != nil {
				_ = p.json(r.Event) // A failed write ends the command.
			} else if r.Reason != "" {
				a.notes.labelled(bad(fmt.Sprintf("%d:%d", r.Partition, r.Offset)), explainRefusal(r.Reason, r.Detail))
			}
		}
		a.notes.linef("Of %s, %d would be admitted, %d refused and %d skipped. Nothing was stored.", count(len(sampled), "record"), admitted, refused, skipped)
	})
	return errors.Join(err, failIf(refused > 0))
}
