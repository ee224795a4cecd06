package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/owner"
)

func init() { register("plugin", newPluginSkip) }

func newPluginSkip(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "skip NAME [OFFSET]",
		Short: "Let a halted projection go on without an event",
		Long: `Let a projection go on without the event at OFFSET, by default the one that halts it.
The event stays in the log, and the projection's answers count it as a dead letter.`,
		Args: arguments(1, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.settleDeadLetter(cmd.Context(), owner.Memory.Skip, args)
		},
	}
}

// settleDeadLetter skips or retries, and shows how the projection stands after.
func (a *app) settleDeadLetter(
	ctx context.Context,
	method func(owner.Memory, context.Context, runtime.DeadLetterRequest) (runtime.ProjectionStatus, error), args []string,
) error {
	offset, err := offsetArgument(args)
	if err != nil {
		return err
	}
	status, err := call(ctx, a, method, runtime.DeadLetterRequest{Tenant: a.tenant, Plugin: args[0], Offset: offset})
	if err != nil {
		return err
	}
	return a.print(status, func(p *printer) { printProjections(p, status) })
}
