package main

import (
	"github.com/spf13/cobra"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/owner"
)

func init() { register("plugin", newPluginList) }

func newPluginList(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "list",
		Short: "List the installed plugins",
		Args:  arguments(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			plugins, err := list(cmd.Context(), a, owner.Memory.Plugins)
			if err != nil {
				return err
			}
			return a.print(append([]runtime.Plugin{}, plugins...), func(p *printer) {
				var rows [][]any
				for _, plugin := range plugins {
					rows = append(rows, []any{bold(plugin.Name), plugin.Version, origin(plugin), joinOr(plugin.Tenants, "all"), joinOr(plugin.Queries, "none")})
				}
				p.table([]string{"NAME", "VERSION", "INSTALLED", "TENANTS", "QUERIES"}, rows)
			})
		},
	}
}

func origin(plugin runtime.Plugin) string {
	if plugin.Builtin {
		return "built in"
	}
	return moment(plugin.InstalledAt)
}
