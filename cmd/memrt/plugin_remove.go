package main

import (
	"github.com/spf13/cobra"

	"github.com/memrt/memrt/runtime/owner"
)

func init() { register("plugin", newPluginRemove) }

func newPluginRemove(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "remove NAME",
		Short: "Remove a plugin and its state; the events stay",
		Args:  arguments(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			plugin, err := call(cmd.Context(), a, owner.Memory.Remove, args[0])
			if err != nil {
				return err
			}
			return a.print(plugin, func(p *printer) { p.linef("Removed %s %s.", bold(plugin.Name), plugin.Version) })
		},
	}
}
