package main

import (
	"github.com/spf13/cobra"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/owner"
)

func newSource(a *app) *cobra.Command {
	return withChildren(&cobra.Command{
		Use:   "source",
		Short: "Look after the Kafka topics that the daemon follows",
		Long: `A source is a Kafka topic that others write, whose records the daemon admits as
events: memrt serve --source kafka://BROKERS/TOPIC. To see what its records
would become, run 'memrt source try' first.`,
	}, newSourceList(a), newSourceTry(a), newSourceRetry(a), newSourceDismiss(a), newSourceReread(a),
		command("dead-letters NAME [PARTITION:OFFSET]", "List the records that a source has not admitted", a.showSourceDeadLetters),
	)
}

func parseSources(texts ...string) (sources []runtime.SourceOptions, _ error) {
	for _, text := range texts {
		some, err := runtime.ParseSources(text)
		if err != nil {
			return nil, usagef("%v", err)
		}
		sources = append(sources, some...)
	}
	return sources, nil
}

func newSourceList(a *app) *cobra.Command {
	var partitions bool
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List the sources, with their lag and dead letters",
		RunE: func(cmd *cobra.Command, _ []string) error {
			sources, err := list(cmd.Context(), a, owner.Memory.Sources)
			if err != nil {
				return err
			}
			return a.print(map[string]any{"sources": sources}, func(p *printer) {
				if len(sources) == 0 {
					a.notes.linef("No topic is being followed. Only a running 'memrt serve --source' has sources.")
					return
				}
				printSources(p, sources, partitions)
			})
		},
	}
	cmd.Flags().BoolVar(&partitions, "partitions", false, "also show each partition's position")
	return cmd
}

func printSources(p *printer, sources []runtime.SourceStatus, partitions bool) {
	var rows, positions [][]any
	for _, s := range sources {
		rows = append(rows, []any{bold(s.Name), health(s.Status), len(s.Partitions), s.Lag, s.DeadLetters, s.Address})
		for _, part := range s.Partitions {
			positions = append(positions, []any{bold(s.Name), part.Partition, part.Next, part.End, part.Lag})
		}
	}
	p.table([]string{"SOURCE", "STATUS", "PARTITIONS", "LAG", "DEAD LETTERS", "TOPIC"}, rows)
	if partitions {
		p.linef("")
		p.table([]string{"SOURCE", "PARTITION", "NEXT", "END", "LAG"}, positions)
	}
	for _, s := range sources {
		if s.Error != "" {
			p.labelled(bad("!"), s.Name+": "+s.Error)
		} else if s.Reason != "" {
			p.labelled(caution("!"), s.Reason)
		}
	}
}
