package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/owner"
)

func (a *app) showDeadLetters(ctx context.Context, args []string) error {
	offset, err := offsetArgument(args)
	if err != nil {
		return err
	}
	letters, err := call(ctx, a, owner.Memory.DeadLetters, runtime.ProjectionRequest{Tenant: a.tenant, Plugin: args[0]})
	switch {
	case err != nil:
		return err
	case offset != 0:
		return a.explainDeadLetter(ctx, args[0], letters, offset)
	}
	return a.print(letters, func(*printer) { a.printDeadLetters(args[0], letters) })
}

func (a *app) printDeadLetters(plugin string, letters runtime.DeadLetters) {
	if letters.Total == 0 {
		a.notes.linef("%s has no dead letters.", plugin)
		return
	}
	var rows [][]any
	for _, letter := range letters.Letters {
		reason, _, _ := strings.Cut(letter.Reason, "\n")
		rows = append(rows, []any{letter.Offset, clip(letter.EventID, 40), clip(letter.EventType, 40), letterKind(letter), clip(reason, 100)})
	}
	a.out.table([]string{"OFFSET", "EVENT", "TYPE", "KIND", "REASON"}, rows)
	if uint64(len(rows)) < letters.Total {
		a.notes.linef("These are the latest %d of %d.", len(rows), letters.Total)
	}
	a.notes.linef("To explain one: memrt plugin dead-letters %s OFFSET", plugin)
}

func letterKind(letter runtime.DeadLetter) styled {
	if letter.Halts {
		return bad(letter.Kind + ", halts")
	}
	if letter.Dismissed {
		return dim(letter.Kind + ", dismissed")
	}
	return caution(letter.Kind)
}

func (a *app) explainDeadLetter(ctx context.Context, plugin string, letters runtime.DeadLetters, offset uint64) error {
	i := slices.IndexFunc(letters.Letters, func(letter runtime.DeadLetter) bool { return letter.Offset == offset })
	if i < 0 {
		return fmt.Errorf("offset %d is not among the dead letters that 'memrt plugin dead-letters %s' lists", offset, plugin)
	}
	memory, err := a.memory(ctx)
	if err != nil {
		return err
	}
	explained := struct {
		runtime.DeadLetter
		Event event.Event `json:"event"`
	}{DeadLetter: letters.Letters[i]}
	if explained.Event, err = memory.Event(ctx, a.tenant, explained.EventID); err != nil {
		return err
	}
	if a.json {
		return a.out.json(explained)
	}
	a.out.linef("%s could not fold the event at offset %d (%s).\n", bold(plugin), offset, letterKind(explained.DeadLetter))
	for _, part := range [][2]string{{"Field", explained.Field}, {"Reason", explained.Reason}, {"Remedy", explained.Remedy}} {
		if part[1] != "" {
			a.out.labelled(dim(part[0]+":"), part[1])
		}
	}
	a.out.linef("")
	return a.out.indentedJSON(explained.Event)
}

func newPluginSkip(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "skip NAME [OFFSET]",
		Short: "Let a halted projection go on without an event",
		Long: `Let a projection go on without the event at OFFSET, by default the one that halts it.
The event stays in the log, and the projection's answers count it as a dead letter
until 'memrt plugin dismiss' accepts its loss.`,
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.skipOrRetry(cmd.Context(), owner.Memory.Skip, args)
		},
	}
}

// skipOrRetry shows how the projection stands after.
func (a *app) skipOrRetry(ctx context.Context, m method[runtime.DeadLetterRequest, runtime.ProjectionStatus], args []string) error {
	offset, err := offsetArgument(args)
	if err != nil {
		return err
	}
	request := runtime.DeadLetterRequest{Tenant: a.tenant, Plugin: args[0], Offset: offset}
	return show(ctx, a, m, request, func(p *printer, status runtime.ProjectionStatus) { printProjections(p, status) })
}

func newPluginRetry(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "retry NAME [OFFSET]",
		Short: "Give a projection its dead letters again",
		Long:  "Give a projection the dead letter at OFFSET again, or by default all of them, and show how it stands after.",
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.skipOrRetry(cmd.Context(), owner.Memory.Retry, args)
		},
	}
}

func newPluginDismiss(a *app) *cobra.Command {
	var all bool
	cmd := &cobra.Command{
		Use:   "dismiss NAME (OFFSET | --all)",
		Short: "Accept dead letters and drift, so that answers no longer report them",
		Long: `Accept the loss of the dead letter at OFFSET, for this version of the plugin.
Answers are ok again once none is left. Later dead letters are reported as ever.`,
		Args: arguments(1, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			if all == (len(args) == 2) {
				return usagef("give either the OFFSET of one dead letter, or --all")
			}
			return a.skipOrRetry(cmd.Context(), owner.Memory.Dismiss, args)
		},
	}
	cmd.Flags().BoolVar(&all, "all", false, "every dead letter that there is now, and the drift that 'memrt status' shows")
	return cmd
}
