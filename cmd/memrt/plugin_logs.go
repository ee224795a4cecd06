package main

import (
	"github.com/spf13/cobra"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/owner"
)

func init() { register("plugin", newPluginLogs) }

func newPluginLogs(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "logs NAME",
		Short: "Show the end of what a plugin has printed",
		Args:  arguments(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			log, err := call(cmd.Context(), a, owner.Memory.PluginLog, runtime.ProjectionRequest{Tenant: a.tenant, Plugin: args[0]})
			if err != nil {
				return err
			}
			return a.print(log, func(p *printer) {
				if p.text("", log.Text); log.Text == "" {
					a.notes.linef("%s has printed nothing.", args[0])
				}
			})
		},
	}
}
