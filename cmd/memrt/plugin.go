package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/owner"
	"github.com/memrt/memrt/sdk/abi"
)

func newPlugin(a *app) *cobra.Command {
	return withChildren(&cobra.Command{Use: "plugin", Short: "Write, install and look after plugins"},
		newPluginNew(a), newPluginBuild(a), newPluginDev(a), newPluginInstall(a), newPluginInspect(a),
		newPluginDiff(a), newPluginSkip(a), newPluginRetry(a), newPluginDismiss(a),
		command("list", "List the installed plugins", a.listPlugins),
		command("logs NAME", "Show the end of what a plugin has printed", a.showPluginLog),
		command("dead-letters NAME [OFFSET]", "List the events that a plugin could not fold, or explain one", a.showDeadLetters),
		command("rebuild NAME", "Throw a plugin's state away and fold the log again", func(ctx context.Context, args []string) error {
			return install(ctx, a, owner.Memory.Rebuild, args[0], "Rebuilt")
		}),
		command("rollback NAME", "Return to the version before, and further back each time", func(ctx context.Context, args []string) error {
			return install(ctx, a, owner.Memory.Rollback, args[0], "Rolled back to")
		}),
		command("remove NAME", "Remove a plugin and its state; the events stay", func(ctx context.Context, args []string) error {
			return show(ctx, a, owner.Memory.Remove, args[0], func(p *printer, plugin runtime.Plugin) {
				p.linef("Removed %s %s.", bold(plugin.Name), plugin.Version)
			})
		}),
	)
}

func (a *app) listPlugins(ctx context.Context, _ []string) error {
	plugins, err := list(ctx, a, owner.Memory.Plugins)
	if err != nil {
		return err
	}
	return a.print(append([]runtime.Plugin{}, plugins...), func(p *printer) {
		var rows [][]any
		for _, plugin := range plugins {
			rows = append(rows, []any{bold(plugin.Name), plugin.Version, origin(plugin), joinOr(plugin.Tenants, "all"), roleWords(plugin.Roles), joinOr(plugin.Queries, "none")})
		}
		p.table([]string{"NAME", "VERSION", "INSTALLED", "TENANTS", "ROLES", "QUERIES"}, rows)
	})
}

func roleWords(roles []abi.Role) string { return joinOr(convert([]string{}, roles), "none") }

func origin(plugin runtime.Plugin) string {
	if plugin.Builtin {
		return "built in"
	}
	return moment(plugin.InstalledAt)
}

func (a *app) showPluginLog(ctx context.Context, args []string) error {
	request := runtime.ProjectionRequest{Tenant: a.tenant, Plugin: args[0]}
	return show(ctx, a, owner.Memory.PluginLog, request, func(p *printer, log runtime.PluginLog) {
		p.text("", log.Text)
		if log.Text == "" {
			a.notes.linef("%s has printed nothing.", args[0])
		}
	})
}
