package main

import (
	"github.com/spf13/cobra"

	"github.com/memrt/memrt/runtime/owner"
)

func init() { register("plugin", newPluginRebuild) }

func newPluginRebuild(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "rebuild NAME",
		Short: "Throw a plugin's state away and fold the log again",
		Args:  arguments(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			installed, err := call(cmd.Context(), a, owner.Memory.Rebuild, args[0])
			if err != nil {
				return err
			}
			return a.printInstalled("Rebuilt", installed)
		},
	}
}
