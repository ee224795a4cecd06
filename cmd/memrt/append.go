package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/memrt/memrt/cmd/memrt/internal/appender"
	"github.com/memrt/memrt/runtime"
)

func newAppend(a *app) *cobra.Command {
	run := new(appender.Appender)
	cmd := &cobra.Command{
		Use:   "append [FILE]",
		Short: "Store events from a file or stdin",
		Long: `Store events from JSON Lines, pretty-printed objects or a JSON array.

A file of one tenant that fits one batch is stored whole or not at all. A longer
one is stored a batch at a time, and a failure says how to resume.`,
		Example: `  memrt append conversation.jsonl
  echo '{"event_type": "ticket.closed", "entity_id": "T-7", "payload": {"text": "Refunded"}}' | memrt append`,
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.appendFile(cmd.Context(), append(args, "-")[0], run)
		},
	}
	cmd.Flags().Var(atLeast(0, &run.Skip), "skip", "pass over the first `N` events, which an earlier run stored")
	cmd.Flags().BoolVar(&run.Redact, "redact", false, "remove <private> spans and credentials before anything is sent or stored")
	return cmd
}

func (a *app) appendFile(ctx context.Context, path string, run *appender.Appender) error {
	in, err := a.open(path)
	if err != nil {
		return err
	}
	defer in.Close()
	if run.Memory, err = a.memory(ctx); err != nil {
		return err
	}
	run.Tenant, run.Pipe = a.tenant, in.stream
	stop := a.showProgress(ctx, func(context.Context) ([]runtime.Work, error) {
		if stored := run.Stored(); stored > 0 && !in.terminal {
			return []runtime.Work{{Label: "events stored", Done: stored}}, nil
		}
		return nil, nil
	})
	outcome, err := run.Run(ctx, in)
	stop()
	if err == nil && outcome.Done < run.Skip {
		err = fmt.Errorf("--skip %d is past the end of the input, which has %s", run.Skip, count(outcome.Done, "event"))
	}
	if err != nil {
		// Not wrapped: an interrupted append must still say what it stored.
		return fmt.Errorf("%s: %s\n%s", in.name, err.Error(), howToResume(outcome))
	}
	total := outcome.Total
	return a.print(total, func(p *printer) {
		line := "Appended " + count(total.Appended, "event")
		if total.Duplicates > 0 {
			line += fmt.Sprintf(" (%d already stored)", total.Duplicates)
		}
		if total.LastOffset > 0 {
			line += fmt.Sprintf(", up to offset %d", total.LastOffset)
		}
		p.linef("%s.", line)
	})
}

// howToResume says, after a failure, what is stored and how to go on.
func howToResume(o appender.Outcome) string {
	if o.Total.Appended+o.Total.Duplicates == 0 && o.DoubtLines == nil {
		return "Nothing was stored by this run."
	}
	var lines []string
	if o.Done > 0 {
		lines = append(lines, fmt.Sprintf("Stored: the first %s, up to the one on line %d.", count(o.Done, "event"), o.DoneLine))
	}
	if o.Later > 0 {
		lines = append(lines, fmt.Sprintf("Also stored: %s of other tenants, whose ids make a second try harmless.", count(o.Later, "later event")))
	}
	if doubt := o.DoubtLines; doubt != nil {
		lines = append(lines, fmt.Sprintf("In doubt: the %s from line %d to line %d, all stored or none. Those with ids are safe to send again; look for the others with 'memrt events --reverse'.",
			count(len(doubt), "event"), doubt[0], doubt[len(doubt)-1]))
	}
	lines = append(lines, "Not stored: the rest.")
	if o.Done > 0 {
		lines = append(lines, fmt.Sprintf("To resume without duplicates, append the same input with --skip %d.", o.Done))
	}
	return strings.Join(lines, "\n")
}
