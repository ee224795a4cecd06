package main

import (
	"errors"
	"fmt"
	"log/slog"
	"os"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/memrt/memrt/cmd/memrt/internal/hook"
	"github.com/memrt/memrt/cmd/memrt/internal/mcpstdio"
	"github.com/memrt/memrt/cmd/memrt/internal/repository"
	"github.com/memrt/memrt/cmd/memrt/internal/settings"
	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/mcpserver"
	"github.com/memrt/memrt/runtime/owner"
)

func serveMCP(_ *app, flags *pflag.FlagSet) func(*owner.ServeConfig) error {
	options := mcpOptions(flags)
	return func(config *owner.ServeConfig) error {
		options.Logger = config.Store.Logger
		config.Mounts = append(config.Mounts, mcpserver.Mount(*options))
		return nil
	}
}

func mcpOptions(flags *pflag.FlagSet) *mcpserver.Options {
	options := &mcpserver.Options{Version: version()}
	flags.StringArrayVar(&options.Plugins, "mcp-plugin", nil, "offer the queries of the plugin with this `NAME` as MCP tools; may be repeated")
	return options
}

func newMCP(a *app) *cobra.Command {
	var options *mcpserver.Options
	var allProjects bool
	level := slog.LevelWarn
	cmd := &cobra.Command{
		Use:   "mcp",
		Short: "Serve the memory to an agent, as MCP tools on stdio",
		Long: `Speak the Model Context Protocol on stdin and stdout. An agent's host runs
this: 'memrt connect' sets that up. Any number can share a data directory.

The tools write to the working directory's project, and read that and the
memories of no project. The daemon has the same tools at /mcp.`,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if options.Project == "" && !allProjects {
				dir, err := os.Getwd()
				if err != nil {
					return fmt.Errorf("cannot tell the project, so give --project: %w", err)
				}
				options.Project = hook.Project(repository.Holding(dir))
			}
			for _, setting := range a.settings {
				// The daemon's setting holds here too, since connect writes the command line.
				if setting.Key == settings.ServeTable+".mcp-plugin" && options.Plugins == nil {
					options.Plugins = setting.Values
				}
			}
			options.Logger = slog.New(slog.NewTextHandler(a.stderr, &slog.HandlerOptions{Level: level}))
			options.Tenant, options.ResolveProject = a.tenant, a.projectNamed
			config, err := a.ownerConfig(runtime.Options{Logger: options.Logger})
			if err != nil {
				return err
			}
			config.Waiting = func(reason string) { options.Logger.Warn(reason) }
			return mcpstdio.Serve(cmd.Context(), a.stdin, a.stdout, config, *options)
		},
	}
	flags := cmd.Flags()
	options = mcpOptions(flags)
	flags.Var(nonEmpty(&options.Project), "project", "work in this `PROJECT` (default: the working directory's)")
	flags.Var(toolSet(&options.Core), "tools", "offer this `SET` of tools: core, five that search, read, save, correct and retract, or all (default all)")
	flags.BoolVar(&allProjects, "all-projects", false, "read every project, and write to none")
	flags.Var(logLevel(&level), "log-level", "write messages to stderr from this `LEVEL` up: debug, which has each call, info, warn or error (default warn)")
	cmd.MarkFlagsMutuallyExclusive("project", "all-projects")
	return cmd
}

func toolSet(core *bool) parsed {
	return func(text string) error {
		if text != "core" && text != "all" {
			return errors.New("give core or all")
		}
		*core = text == "core"
		return nil
	}
}
