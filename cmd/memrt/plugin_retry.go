package main

import (
	"github.com/spf13/cobra"

	"github.com/memrt/memrt/runtime/owner"
)

func init() { register("plugin", newPluginRetry) }

func newPluginRetry(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "retry NAME [OFFSET]",
		Short: "Give a projection its dead letters again",
		Long:  "Give a projection the dead letter at OFFSET again, or by default all of them, and show how it stands after.",
		Args:  arguments(1, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.settleDeadLetter(cmd.Context(), owner.Memory.Retry, args)
		},
	}
}
