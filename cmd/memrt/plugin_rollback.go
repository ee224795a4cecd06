package main

import (
	"github.com/spf13/cobra"

	"github.com/memrt/memrt/runtime/owner"
)

func init() { register("plugin", newPluginRollback) }

func newPluginRollback(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "rollback NAME",
		Short: "Return to the version before the last upgrade",
		Args:  arguments(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			installed, err := call(cmd.Context(), a, owner.Memory.Rollback, args[0])
			if err != nil {
				return err
			}
			return a.printInstalled("Rolled back to", installed)
		},
	}
}
