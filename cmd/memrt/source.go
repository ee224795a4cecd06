package main

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/owner"
)

func init() {
	register("", newSource)
	register("source", newSourceList)
}

func newSource(*app) *cobra.Command {
	return &cobra.Command{
		Use:   "source",
		Short: "Look after the Kafka topics that the daemon follows",
		Long: `A source is a Kafka topic that others write, whose records the daemon admits as
events: memrt serve --source kafka://BROKERS/TOPIC. To see what its records
would become, run 'memrt source try' first.`,
		GroupID: groupOperate,
	}
}

func serveSources(_ *app, flags *pflag.FlagSet) func(*owner.ServeConfig) error {
	texts := flags.StringArray("source", nil, "admit the records of the topic at `kafka://BROKERS/TOPIC[?MAPPING]`; may be repeated; see 'memrt source try --help'")
	return func(config *owner.ServeConfig) (err error) {
		config.Store.Sources, err = parseSources(*texts...)
		return err
	}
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

// parseSource is for the commands that read one topic.
func parseSource(text string) (runtime.SourceOptions, error) {
	sources, err := parseSources(text)
	if err != nil {
		return runtime.SourceOptions{}, err
	} else if len(sources) > 1 {
		return runtime.SourceOptions{}, usagef("sample one topic at a time")
	}
	return sources[0], nil
}

func sourceRows(status runtime.Status) (rows [][]any) {
	for _, s := range status.Sources {
		rows = append(rows, []any{dim("Source"), cmp.Or(s.Reason, fmt.Sprintf("%s: up to date, with a lag of %d", s.Name, s.Lag))})
	}
	return rows
}

func newSourceList(a *app) *cobra.Command {
	var partitions bool
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List the sources, with their lag and dead letters",
		Args:  arguments(0, 0),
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
